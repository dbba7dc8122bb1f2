// The logs and checks of an operator's host side. The first argument is a name or a context.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

// Programs count on the vendor's header to bring these.
#include <cinttypes>
#include <cmath>
#include <sstream>
#include <string>
#include <type_traits>
#include <vector>

#include "cubekit/ascendc/base/err_msg.h"
#include "cubekit/ascendc/exe_graph/runtime/infer_shape_context.h"
#include "cubekit/ascendc/exe_graph/runtime/tiling_context.h"
#include "cubekit/ascendc/graph/utils/type_utils.h"
#include "cubekit/ascendc/op_common/op_host/util/opbase_export.h"

constexpr int32_t OP_MODULE_ID = OP;

namespace Ops::Base {

inline uint64_t GetTid() { return static_cast<uint64_t>(syscall(SYS_gettid)); }
inline const char* GetSafeStr(const char* text) { return text != nullptr ? text : "nil"; }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetOpInfo(const char* name) { return GetSafeStr(name); }
inline const std::string& GetOpInfo(const std::string& name) { return name; }

template <class Context>
auto GetOpInfo(const Context& context) -> decltype(std::string(context->GetNodeName())) {
    return GetSafeStr(context != nullptr ? context->GetNodeName() : nullptr);
}

inline std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
inline std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

inline std::string ToString(const gert::Shape& shape) {
    std::string text;
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text.append(axis == 0 ? "" : ", ").append(std::to_string(shape[axis]));
    }
    return "[" + text + "]";
}

inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text;
    for (const gert::Shape* shape : shapes) {
        text.append(text.empty() ? "" : ", ").append(ToString(*shape));
    }
    return "[" + text + "]";
}

enum ViewErrorCode {
    INVALID_INFER_SHAPE = 14001,
    INVALID_INPUT_SHAPE = 35000,
    INVALID_ATTR_VALUE,
    INVALID_ATTR_SIZE,
    OTHER_ERROR,
    CUBE_INNER_ERROR_PLUGIN = 59999,
    CUBE_INNER_ERROR = 69999,
    VECTOR_INNER_ERROR = 89999
};

}  // namespace Ops::Base

namespace cubekit::detail::op {

/// Texts and numbers, joined.
template <class... Parts>
std::string Joined(const Parts&... parts) {
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

}  // namespace cubekit::detail::op

#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif
#ifndef likely
#define likely(x) __builtin_expect(static_cast<bool>(x), 1)
#define unlikely(x) __builtin_expect(static_cast<bool>(x), 0)
#endif

#define CUBEKIT_OP_LOG(level, name, ...) \
    CUBEKIT_LOG(level, ::cubekit::detail::op::Joined(::Ops::Base::GetOpInfo(name), ": ", __VA_ARGS__))
#define OpLogSub(module, level, name, ...) CUBEKIT_OP_LOG(level, name, ::cubekit::detail::op::Printed("" __VA_ARGS__))
#define OpLogErrSub OpLogSub
#define D_OP_LOGD(name, ...) OpLogSub(OP_MODULE_ID, DLOG_DEBUG, name, __VA_ARGS__)
#define OP_LOGD(name, ...) D_OP_LOGD(name, __VA_ARGS__)
#define D_OP_LOGI(name, ...) OpLogSub(OP_MODULE_ID, DLOG_INFO, name, __VA_ARGS__)
#define OP_LOGI(name, ...) D_OP_LOGI(name, __VA_ARGS__)
#define D_OP_LOGW(name, ...) OpLogSub(OP_MODULE_ID, DLOG_WARN, name, __VA_ARGS__)
#define OP_LOGW(name, ...) D_OP_LOGW(name, __VA_ARGS__)
#define D_OP_LOGE(name, ...) OpLogSub(OP_MODULE_ID, DLOG_ERROR, name, __VA_ARGS__)
#define OP_LOGE(name, ...) D_OP_LOGE(name, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT D_OP_LOGE
#define OP_LOGE_LIBOPAPI_REPORT D_OP_LOGE

#define OP_CHECK_IF(condition, log, action) \
    do {                                    \
        if (condition) {                    \
            log;                            \
            action;                         \
        }                                   \
    } while (false)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#define CUBEKIT_LOG_WRONG(what, link, name, parameter, value, expected) \
    CUBEKIT_OP_LOG(DLOG_ERROR, name, "the " what " of ", parameter, " cannot be ", value, "; " link " ", expected)
#define OP_LOGE_FOR_INVALID_SHAPE(...) CUBEKIT_LOG_WRONG("shape", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(...) CUBEKIT_LOG_WRONG("shape", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPEDIM(...) CUBEKIT_LOG_WRONG("rank", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(...) CUBEKIT_LOG_WRONG("rank", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON
#define OP_LOGE_FOR_INVALID_SHAPESIZE(...) CUBEKIT_LOG_WRONG("size", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(...) CUBEKIT_LOG_WRONG("size", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON
#define OP_LOGE_FOR_INVALID_FORMAT(...) CUBEKIT_LOG_WRONG("format", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(...) CUBEKIT_LOG_WRONG("format", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON
#define OP_LOGE_FOR_INVALID_DTYPE(...) CUBEKIT_LOG_WRONG("type", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(...) CUBEKIT_LOG_WRONG("type", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON
#define OP_LOGE_FOR_INVALID_TENSORNUM(...) CUBEKIT_LOG_WRONG("number of tensors", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON(...) \
    CUBEKIT_LOG_WRONG("number of tensors", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON OP_LOGE_FOR_INVALID_TENSORNUM_WITH_REASON
#define OP_LOGE_FOR_INVALID_VALUE(...) CUBEKIT_LOG_WRONG("value", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(...) CUBEKIT_LOG_WRONG("value", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON OP_LOGE_FOR_INVALID_VALUE_WITH_REASON
#define OP_LOGE_FOR_INVALID_LISTSIZE(...) CUBEKIT_LOG_WRONG("length", "it should be", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(...) CUBEKIT_LOG_WRONG("length", "the reason:", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(...) CUBEKIT_LOG_WRONG("stride", "it should be", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPE OP_LOGE_FOR_INVALID_SHAPE
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE OP_LOGE_FOR_INVALID_SHAPESIZE
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT OP_LOGE_FOR_INVALID_FORMAT
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE OP_LOGE_FOR_INVALID_DTYPE
#define OP_LOGE_WITH_INVALID_ATTR OP_LOGE_FOR_INVALID_VALUE
#define OP_LOGE_WITH_INVALID_ATTR_SIZE OP_LOGE_FOR_INVALID_LISTSIZE
#define OP_LOGE_WITH_INVALID_INPUT(name, parameter) CUBEKIT_OP_LOG(DLOG_ERROR, name, parameter, " is missing")
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(name, parameter, reason) \
    CUBEKIT_OP_LOG(DLOG_ERROR, name, parameter, ": ", reason)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(name, reason) CUBEKIT_OP_LOG(DLOG_ERROR, name, reason)
#define OP_LOGE_FOR_FILE_PATH OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON
#define OP_LOGE_FOR_FILE_OPEN OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON
#define OP_LOGE_FOR_FILE_PARSE OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON
#define OP_LOGE_FOR_INVALID_CONFIG(name, file, item, value, expected) \
    OP_LOGE_FOR_INVALID_VALUE(name, ::cubekit::detail::op::Joined(item, " in ", file), value, expected)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(name, file, item, value, reason) \
    OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(name, ::cubekit::detail::op::Joined(item, " in ", file), value, reason)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON
