// The logs of tiling code that may also run on the AI CPU.
#pragma once

#include "cubekit/ascendc/base/err_msg.h"

#define ASC_CPU_LOG_DEBUG(...) dlog_debug(0, __VA_ARGS__)
#define ASC_CPU_LOG_INFO(...) dlog_info(0, __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) dlog_warn(0, __VA_ARGS__)
#define ASC_CPU_LOG_ERROR(...) dlog_error(0, __VA_ARGS__)
