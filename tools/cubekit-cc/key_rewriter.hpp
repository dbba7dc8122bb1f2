// Makes the tiling key a constant expression, as it is where an operator is compiled once for each key.
#pragma once

#include <string>
#include <string_view>

namespace cubekit::cc {

/// For a key that is chosen at the launch. A kernel that needs a constant gets a copy of its body for each key that it
/// tests. Elsewhere an `if constexpr` on the key becomes a plain `if`. Throws SyntaxError.
std::string RewriteKeyTests(std::string_view source);

/// For a build of one key, spelled `key`. Each `if` that tests nothing else becomes an `if constexpr`, so the other
/// keys' code is not compiled, and does not count towards the kernel's type.
std::string DiscardOtherKeys(std::string_view source, std::string_view key);

}  // namespace cubekit::cc
