// fmt, in its header-only mode, and the messages of isa/fault.hpp.
#pragma once

#include "cubekit/base/macros.hpp"

#if !defined(FMT_HEADER_ONLY) && !defined(CUBEKIT_PRECOMPILED)
#define FMT_HEADER_ONLY 1
#endif
#include <fmt/format.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "cubekit/emu/isa/fault.hpp"

namespace cubekit::detail::emu {

inline std::string FormatMessage(std::string_view format, std::initializer_list<Detail> details) {
    std::string message;
    for (const Detail& detail : details) {
        const size_t field = format.find("{}");
        message.append(format.substr(0, field));
        message += detail.text != nullptr ? std::string(detail.text) : std::to_string(detail.number);
        format.remove_prefix(field == std::string_view::npos ? format.size() : field + 2);
    }
    return message.append(format);
}

}  // namespace cubekit::detail::emu
