# The basic API and the utilities. The vendor's compiler searches several folders, and older releases had others, so
# each header has several paths.
set(public_folders . basic_api interface basic_api/interface include/basic_api ascendc/basic_api/interface)
set(internal_folders . impl impl/basic_api basic_api/impl ascendc/basic_api/impl)
set(utility_folders . utils include/utils)

# The parts of kernel_operator.h whose names are `pattern` with each of the other arguments in place of the %.
function(cubekit_alias_parts folders pattern)
    string(REPLACE % "\\0" replacement ${pattern})
    list(TRANSFORM ARGN REPLACE ".+" ${replacement} OUTPUT_VARIABLE names)
    cubekit_alias_headers(TO kernel_operator.h UNDER ${${folders}} NAMES ${names})
    set(cubekit_aliases ${cubekit_aliases} PARENT_SCOPE)
endfunction()

cubekit_alias_headers(TO kernel_operator.h UNDER basic_api include ascendc/basic_api NAMES kernel_operator.h)
cubekit_alias_parts(public_folders kernel_%.h
    base_types basic_intf common cube_intf prof_trace_intf tensor tpipe type vec_intf operator_intf)
cubekit_alias_parts(public_folders kernel_operator_%_intf.h
    atomic block_sync cache common conv2d data_copy determine_compute_sync dump_tensor fixpipe gemm limits mm_bitmode mm
    proposal scalar set_atomic swap_mem sys_var utils vec_bilinearinterpolation vec_binary vec_binary_scalar vec_brcb
    vec_cmpsel vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_scatter
    vec_ternary_scalar vec_transpose vec_unary vec_vconv vec_vpadding)
cubekit_alias_parts(public_folders kernel_struct_%.h
    aipp binary brcb conv2d data_copy fixpipe gather mm proposal transpose unary vdeq)
cubekit_alias_parts(public_folders core_mng/roc/kernel_operator_%_intf.h group_barrier)
cubekit_alias_parts(public_folders reg_compute/kernel_reg_compute_%_intf.h
    addrreg common copy datacopy gather_mask histograms maskreg membar pack struct vec_arange vec_binary
    vec_binary_scalar vec_cmpsel vec_duplicate vec_fused vec_reduce vec_ternary_scalar vec_unary vec_vconv)
cubekit_alias_parts(public_folders %.h
    reg_compute/kernel_reg_compute_intf reg_compute/kernel_reg_compute_utils micro_api/kernel_micro_intf)
cubekit_alias_headers(TO kernel_operator.h kernel_operator_list_tensor_intf.h UNDER ${public_folders}
    NAMES kernel_operator_list_tensor_intf.h)

# The vendor calls these internal, but shipped kernels include them.
cubekit_alias_parts(internal_folders kernel_%.h
    check check_util event log macros npu_debug operator_coord operator_data_copy_check operator_layout
    operator_mm_bitmode_struct operator_mm_check operator_tensor_trait pop_stack_buffer prof_trace reg scalar
    scalar_convert tensor_base tpipe_base type_conversion_utils utils utils_base)
cubekit_alias_parts(internal_folders utils/kernel_utils_%.h
    ceil_oom_que constants cube_group dump_constants macros mode mode_cpu struct_confusion_pad struct_dma_params
    struct_norm_sort struct_param)
cubekit_alias_parts(internal_folders dav_c220/kernel_operator_%_impl.h
    cache common cube_others data_copy determine_compute_sync dump_tensor fixpipe fixpipe_v2 list_tensor mm proposal
    reg_others scm_data_copy set_atomic set_spr sync sys_var vec_bilinearinterpolation vec_binary vec_binary_scalar
    vec_brcb vec_cmp vec_cmpsel vec_createvecindex vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_others
    vec_reduce vec_scatter vec_ternary_scalar vec_transpose vec_unary vec_vconv vec_vpadding)
# Headers of the vendor's CPU mode, which declare the builtins.
cubekit_alias_headers(TO kernel_operator.h UNDER . NAMES stub_def.h stub_fun.h kernel_fp16.h kernel_bf16.h)

cubekit_alias_parts(utility_folders %.h
    base/sys_constants base/sys_macros debug/asc_assert debug/asc_dump debug/asc_printf debug/asc_time)
cubekit_alias_headers(TO kernel_operator.h UNDER ${utility_folders} lib adv_api
    NAMES std/algorithm.h std/cmath.h std/tuple.h std/type_traits.h std/utility.h)
cubekit_alias_headers(TO kernel_operator.h UNDER utils include/utils NAMES common_types.h)

cubekit_alias_headers(TO c_api/asc_simd.h UNDER c_api include/c_api
    NAMES asc_simd.h utils_intf.h utils/enum.h utils/union.h atomic/atomic.h cache_ctrl/cache_ctrl.h misc/misc.h
        cube_compute/cube_compute.h cube_datamove/cube_datamove.h scalar_compute/scalar_compute.h sync/sync.h
        sys_var/sys_var.h vector_compute/vector_compute.h vector_datamove/vector_datamove.h)

cubekit_refuse_headers(UNDER ${public_folders} NAMES core_mng/roc/kernel_operator_cube_group_intf.h
    BECAUSE "groups of cube cores need the vendor's message queues; use the Matmul object")
cubekit_refuse_headers(UNDER lib adv_api NAMES cube_group/cube_group_intf.h
    BECAUSE "groups of cube cores need the vendor's message queues; use the Matmul object")
cubekit_refuse_headers(UNDER . basic_api NAMES op_frame/elemwise_frame.h
    BECAUSE "the reference does not describe this framework; use TPipe and TQue")
cubekit_refuse_headers(UNDER . include NAMES tensor_api/tensor.h
    BECAUSE "it is the Tensor API; use the basic API's DataCopy, LoadData, Mmad and Fixpipe")
cubekit_refuse_headers(UNDER simt_api include/simt_api
    NAMES asc_simt.h asc_bf16.h asc_fp16.h asc_fp8.h common_functions.h cooperative_groups.h device_atomic_functions.h
        device_functions.h device_sync_functions.h device_types.h device_warp_functions.h math_constants.h math_functions.h
        vector_functions.h cpp/kernel_simt_intf.h
    BECAUSE "it belongs to SIMT, and cubekit runs only the SIMD mode of the vector core")
cubekit_refuse_headers(UNDER ${utility_folders} NAMES context/context_builder.h
    BECAUSE "cubekit op and LaunchOperator build an operator's contexts")
cubekit_refuse_headers(UNDER . NAMES aicpu_api.h aicpu_api/aicpu_api.h BECAUSE "the AI CPU is another processor")
