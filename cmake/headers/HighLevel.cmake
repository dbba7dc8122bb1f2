# The high-level API, but for Matmul. The vendor has several headers for each call, in a folder for each family.
set(advanced_roots . lib adv_api)

# The names of the kernel's headers and of the host's, for each of the arguments.
macro(cubekit_name_advanced_headers folder)
    set(kernel_names "")
    set(host_names "")
    foreach(call ${ARGN})
        list(APPEND kernel_names ${call}.h kernel_operator_${call}_intf.h)
        list(APPEND host_names ${call}_tiling.h ${call}_tiling_intf.h)
    endforeach()
    list(TRANSFORM advanced_roots APPEND /${folder} OUTPUT_VARIABLE folders)
endmacro()

macro(cubekit_alias_family folder)
    cubekit_name_advanced_headers(${folder} ${ARGN})
    cubekit_alias_headers(TO kernel_operator.h advanced/advanced.hpp UNDER ${folders} NAMES ${kernel_names})
    cubekit_alias_headers(TO tiling/tiling_api.h UNDER ${folders} tiling/${folder} NAMES ${host_names})
endmacro()

# A host may serve several chips, so only the kernel's headers are refused in a build for another.
macro(cubekit_alias_family_of_950 folder)
    cubekit_name_advanced_headers(${folder} ${ARGN})
    foreach(call ${ARGN})
        list(APPEND kernel_names ${call}_utils.h)
    endforeach()
    cubekit_alias_headers(TO kernel_operator.h advanced/advanced.hpp UNDER ${folders} NAMES ${kernel_names}
        ONLY_950_BECAUSE "A2, A3 and the 310P do not have this call")
    cubekit_alias_headers(TO tiling/tiling_api.h UNDER ${folders} NAMES ${host_names})
endmacro()

cubekit_alias_family(activation geglu gelu logsoftmax reglu sigmoid silu simple_softmax simplesoftmax softmax softmax_flash
    softmax_flashv2 softmax_grad softmaxflash softmaxflashv2 softmaxflashv3 softmaxgrad swiglu swish)
cubekit_alias_family(filter dropout)
cubekit_alias_family(index arithprogression)
cubekit_alias_family(math acos acosh asin asinh atan atanh axpy ceil clamp cos cosh cumsum digamma erf erfc exp floor fmod
    frac lgamma log power round sign sin sinh tan tanh trunc xor)
cubekit_alias_family(normalization batchnorm deepnorm groupnorm layernorm layernorm_grad layernorm_grad_beta layernormgrad
    layernormgradbeta normalize rmsnorm welfordfinalize)
cubekit_alias_family(pad broadcast pad)
cubekit_alias_family(quantization ascend_antiquant ascend_dequant ascend_quant)
cubekit_alias_family(reduce mean reduce reduce_xor_sum sum)
cubekit_alias_family(select selectwithbytesmask)
cubekit_alias_family(sort sort topk)
cubekit_alias_family(transpose confusion_transpose transdata)
cubekit_alias_headers(TO kernel_operator.h advanced/advanced.hpp UNDER ${advanced_roots}
    NAMES kernel_api.h utils/init_global_memory.h
    math/atan_utils.h math/clamp_utils.h math/cos_utils.h math/erf_utils.h math/fmod_utils.h math/power_utils.h
    math/sin_utils.h math/tanh_utils.h
    activation/softmax_utils.h math/cumsum_utils.h normalization/layernorm_utils.h normalization/layernormgrad_utils.h
    normalization/normalize_utils.h normalization/welfordfinalize_utils.h pad/broadcast_utils.h
    quantization/ascend_antiquant_utils.h quantization/ascend_dequant_utils.h quantization/ascend_quant_utils.h
    reduce/mean_utils.h reduce/reduce_common.h reduce/sum_utils.h sort/sort_utils.h sort/sort_utils_constants.h
    sort/topk_utils.h sort/topk_utils_constants.h transpose/transdata_common.h)
cubekit_alias_headers(TO tiling/tiling_api.h UNDER ${advanced_roots} NAMES tiling_api.h
    activation/logsoftmax_tilingdata.h activation/softmax_tilingdata.h normalization/batchnorm_tilingdata.h
    normalization/deepnorm_tilingdata.h normalization/groupnorm_tilingdata.h
    normalization/layernorm_grad_beta_tilingdata.h normalization/layernorm_grad_tilingdata.h
    normalization/layernorm_tilingdata.h normalization/rmsnorm_tilingdata.h pad/pad_tilingdata.h sort/topk_tilingdata.h
    transpose/confusion_transpose_tilingdata.h)

cubekit_alias_family_of_950(math bitwise_and bitwise_not bitwise_or bitwise_xor fma hypot is_finite is_inf is_nan logical_and
    logical_ands logical_not logical_or logical_ors logical_xor philox rint sincos where)
cubekit_alias_family_of_950(quantization antiquantize dequantize quantize)
cubekit_refuse_headers(UNDER ${advanced_roots} BECAUSE "convolutions are not emulated"
    NAMES conv/conv3d/conv3d_api.h conv/conv3d/conv3d_tiling.h conv_backprop/conv3d_bp_filter_api.h
    conv_backprop/conv3d_bp_filter_tiling.h conv_backprop/conv3d_bp_input_api.h conv_backprop/conv3d_bp_input_tiling.h)
cubekit_refuse_headers(UNDER ${advanced_roots} BECAUSE "it joins several cards, and the emulator is one"
    NAMES hccl/hccl.h hccl/hccl_tiling.h hcomm/hcomm.h)
