# ACL, and the lower runtime behind it.
cubekit_alias_headers(TO acl/acl.h UNDER acl external/acl
    NAMES acl.h acl_base.h acl_base_rt.h acl_rt.h acl_rt_api.h error_codes/rt_error_codes.h)
cubekit_alias_headers(TO runtime/rt_ffts.h UNDER runtime runtime/runtime experiment/runtime/runtime NAMES rt_ffts.h rt.h)

cubekit_refuse_headers(UNDER acl NAMES acl_base_mdl.h acl_mdl.h acl_op.h acl_op_compiler.h error_codes/ge_error_codes.h
    BECAUSE "models and single operators need the vendor's graph engine")
cubekit_refuse_headers(UNDER acl NAMES acl_dump.h acl_prof.h
    BECAUSE "it drives the vendor's tools; set CUBEKIT_PROFILE or CUBEKIT_TRACE instead")
cubekit_refuse_headers(UNDER acl NAMES acl_rt_compile.h BECAUSE "kernels are compiled ahead of time, by cubekit-cc")
cubekit_refuse_headers(UNDER acl NAMES acl_platform.h acl_rt_allocator.h acl_rt_memory_soma.h acl_tdt.h acl_tdt_queue.h
    BECAUSE "it is a service of the driver, which no kernel needs")
