# The operator framework, and the helpers of the vendor's operator library.
set(runtime_roots exe_graph/runtime runtime)
cubekit_alias_headers(TO exe_graph/runtime/tiling_context.h UNDER ${runtime_roots}
    NAMES tiling_context.h tiling_parse_context.h tiling_data.h)
cubekit_alias_headers(TO exe_graph/runtime/infer_shape_context.h UNDER ${runtime_roots}
    NAMES infer_shape_context.h infer_datatype_context.h infer_shape_range_context.h extended_kernel_context.h
        compute_node_info.h continuous_vector.h runtime_attrs.h runtime_tensor.h tensor.h shape.h storage_shape.h
        storage_format.h range.h kernel_context.h)
cubekit_alias_headers(TO graph/types.h UNDER . NAMES graph/ge_error_codes.h graph/error_codes.h graph/compiler_def.h
    register/register_types.h ge_common/ge_api_error_codes.h)
cubekit_alias_headers(TO graph/operator.h UNDER graph NAMES operator_reg.h)
cubekit_alias_headers(TO register/op_impl_registry.h UNDER register NAMES device_op_impl_registry.h)
cubekit_alias_headers(TO register/op_def_registry.h UNDER register NAMES op_def.h op_def_factory.h op_config_registry.h)
cubekit_alias_headers(TO tiling/platform/platform_ascendc.h UNDER platform utils/tiling/platform NAMES platform_ascendc.h)
cubekit_alias_headers(TO platform/platform_info.h UNDER platform NAMES platform_info_def.h)
cubekit_alias_headers(TO ascendc/host_api/tiling/template_argument.h UNDER tiling utils/tiling NAMES template_argument.h)
cubekit_alias_headers(TO base/err_msg.h UNDER . base toolchain NAMES alog_pub.h dlog_pub.h slog.h log_types.h err_msg.h)
cubekit_alias_headers(TO base/err_msg.h UNDER error_manager common/util/error_manager NAMES error_manager.h)
cubekit_alias_headers(TO op_common/log/log.h UNDER log op_common/log NAMES log.h error_code.h)

set(util_roots util op_host/util op_common/op_host/util)
cubekit_alias_headers(TO op_common/op_host/util/math_util.h UNDER ${util_roots} NAMES math_util.h)
cubekit_alias_headers(TO op_common/op_host/util/platform_util.h UNDER ${util_roots} NAMES platform_util.h)
cubekit_alias_headers(TO op_common/op_host/util/shape_util.h UNDER ${util_roots} NAMES shape_util.h const_util.h)
cubekit_alias_headers(TO op_common/op_host/util/opbase_export.h UNDER ${util_roots} NAMES opbase_export.h)
cubekit_alias_headers(TO op_common/op_host/util/fp16.h UNDER ${util_roots} NAMES fp16.h)
cubekit_alias_headers(TO op_common/op_host/util/bfloat16.h UNDER ${util_roots} NAMES bfloat16.h)
cubekit_alias_headers(TO op_common/op_host/tiling_base_util.h UNDER op_host NAMES tiling_base_util.h)
cubekit_alias_headers(TO op_common/op_host/infershape_util.h UNDER . op_host op_common/op_host
    NAMES infershape_elewise_util.h infershape_broadcast_util.h infershape_reduce_util.h)
cubekit_alias_headers(TO op_common/op_kernel/math_util.h UNDER op_kernel op_common/op_kernel NAMES math_util.h platform_util.h)

# Sources that serve several chips include the tilers of the 950's templates. For the 950 itself, `cubekit op` takes those
# from a checkout of opbase.
cubekit_alias_headers(TO op_common/op_host/infershape_util.h op_common/op_host/util/math_util.h
        op_common/op_host/util/platform_util.h tiling/tiling_api.h UNDER atvoss op_common/atvoss
    NAMES broadcast/broadcast_tiling.h elewise/elewise_tiling.h reduce/reduce_tiling.h)

cubekit_refuse_headers(BECAUSE "it serves graphs and hand-written aclnn layers" UNDER .
    NAMES exe_graph/runtime/op_execute_context.h register/register.h graph/graph.h opdev/op_executor.h
        opdev/make_op_executor.h)
cubekit_refuse_headers(BECAUSE "collective communication needs several cards" UNDER hccl NAMES hcom.h)
