// How the parts of an operator's run refuse.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "cubekit_operator_folder.h"

namespace cubekit::folder {

template <class... Arguments>
[[noreturn]] void Refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw testing::OperatorError(fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace cubekit::folder
