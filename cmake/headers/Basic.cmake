# The basic API.
cubekit_alias_headers(TO kernel_operator.h UNDER . basic_api NAMES kernel_operator_intf.h)
