// The user's checkout of opbase, the vendor's library from whose atvoss templates many operators of the 950 are made.
#pragma once

#include <string>
#include <vector>

#include "tools/operator/build_cache.hpp"

namespace cubekit::folder {

/// The templates and their tilers come from the checkout. Any other header does only where cubekit has none of its
/// name, since cubekit's own bring an operator's logs into its refusals. Members throw OperatorError.
class Opbase {
public:
    /// No checkout.
    Opbase() = default;
    /// It is the `given` folder, or else CUBEKIT_OPBASE, or one that a flag -I leads into, or one where the build of
    /// the repository at `root` would look. There may be none.
    Opbase(const fs::path& given, const fs::path& root, const Words& flags);

    /// Empty if there is none.
    const fs::path& Folder() const { return folder_; }

    static bool IsTemplateHeader(const std::string& name);
    /// The file that an #include names; empty if the checkout lacks it.
    fs::path Header(const std::string& name) const;
    /// The sources of the templates' tilers.
    std::vector<fs::path> Sources() const;

    /// Says what to fetch, and where to put it.
    [[noreturn]] static void RefuseWithout(const fs::path& includer, const std::string& name, const fs::path& root);

private:
    fs::path folder_;
};

}  // namespace cubekit::folder
