// The vendor's logs and error reports. They go to standard error, or to the run of an operator that collects them.
#pragma once

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4

enum { DLOG_TYPE_DEBUG, DLOG_TYPE_RUN };
enum { OP = 63, ASCENDCKERNEL = 69 };  // NOLINT(readability-identifier-naming)

namespace cubekit::detail::op {

/// While this is not null, errors are kept there.
inline std::vector<std::string>*& ErrorSink() {
    static std::vector<std::string>* sink = nullptr;
    return sink;
}

inline bool IsLogged(int32_t level) {
    const char* least = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    return level >= DLOG_ERROR || (least != nullptr && *least >= '0' && level >= *least - '0');
}

inline std::string Printed(const char* format, ...) {
    char text[2048];
    va_list values;
    va_start(values, format);
    std::vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return text;
}

inline int32_t Log(int32_t level, const char* file, int line, const std::string& text) {
    constexpr const char* kLevels[] = {"debug", "info", "warning", "error"};
    const std::string entry = Printed("%s:%d: %s: ", file, line, kLevels[level & 3]) + text;
    if (level >= DLOG_ERROR && ErrorSink() != nullptr) {
        ErrorSink()->push_back(entry);
    } else if (IsLogged(level)) {
        std::fprintf(stderr, "%s\n", entry.c_str());
    }
    return 0;
}

/// A report of a numbered error, with the values that its text would hold.
template <class Text = const char*>
std::string Reported(const std::string& code, const std::vector<Text>& keys = {},
                     const std::vector<Text>& values = {}) {
    std::string text = code;
    for (size_t i = 0; i < keys.size() && i < values.size(); ++i) {
        text.append(i == 0 ? ": " : ", ").append(keys[i]).append(" = ").append(values[i]);
    }
    return text;
}

}  // namespace cubekit::detail::op

// A module's number only sorts the vendor's log files.
inline int32_t CheckLogLevel(int32_t /*module*/, int32_t level) { return cubekit::detail::op::IsLogged(level) ? 1 : 0; }
inline int32_t AlogCheckDebugLevel(uint32_t /*module*/, int32_t level) { return CheckLogLevel(0, level); }

#define CUBEKIT_LOG(level, text)                                \
    static_cast<void>(::cubekit::detail::op::IsLogged(level) && \
                      ::cubekit::detail::op::Log(level, __FILE__, __LINE__, text))
#define CUBEKIT_LOG_PRINTED(level, ...) CUBEKIT_LOG(level, ::cubekit::detail::op::Printed(__VA_ARGS__))

#define Dlog(module, ...) CUBEKIT_LOG_PRINTED(__VA_ARGS__)
#define DlogRecord(module, ...) CUBEKIT_LOG_PRINTED(__VA_ARGS__)
#define DlogSub(module, part, ...) CUBEKIT_LOG_PRINTED(__VA_ARGS__)
#define AlogRecord(module, type, ...) CUBEKIT_LOG_PRINTED(__VA_ARGS__)
#define dlog_debug(module, ...) CUBEKIT_LOG_PRINTED(DLOG_DEBUG, __VA_ARGS__)
#define dlog_info(module, ...) CUBEKIT_LOG_PRINTED(DLOG_INFO, __VA_ARGS__)
#define dlog_warn(module, ...) CUBEKIT_LOG_PRINTED(DLOG_WARN, __VA_ARGS__)
#define dlog_error(module, ...) CUBEKIT_LOG_PRINTED(DLOG_ERROR, __VA_ARGS__)

#define REPORT_INNER_ERR_MSG(code, ...) CUBEKIT_LOG_PRINTED(DLOG_ERROR, __VA_ARGS__)
#define REPORT_USER_DEFINED_ERR_MSG REPORT_INNER_ERR_MSG
#define REPORT_INNER_ERROR REPORT_INNER_ERR_MSG
#define REPORT_CALL_ERROR REPORT_INNER_ERR_MSG
#define REPORT_PREDEFINED_ERR_MSG(...) CUBEKIT_LOG(DLOG_ERROR, ::cubekit::detail::op::Reported(__VA_ARGS__))
#define REPORT_INPUT_ERROR(...) CUBEKIT_LOG(DLOG_ERROR, ::cubekit::detail::op::Reported<std::string>(__VA_ARGS__))
#define REPORT_ENV_ERROR REPORT_INPUT_ERROR
