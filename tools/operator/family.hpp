// How operators' definitions and folders name the chips of one kind.
#pragma once

#include <string_view>

namespace cubekit::folder {

struct Family {
    std::string_view name;        ///< As AddConfig has it.
    std::string_view formerName;  ///< Older operators have this one.
    std::string_view npuArch;     ///< As cubekit-cc takes it.
    std::string_view folders;     ///< Sources in any other folder such as arch20 are for other chips.
    bool isCoupled = false;       ///< Its kernels have the types from KERNEL_TYPE_AICORE on.
    bool hasSmallFloats = false;  ///< And the complex types.
    bool usesOpbase = false;      ///< Its operators may be made from opbase's templates.
};

inline constexpr Family kFamilies[] = {{"ascend910b", "", "dav-2201", "arch22 arch32"},
                                       {"ascend910_93", "", "dav-2201", "arch22 arch32"},
                                       {"ascend310p", "", "dav-2002", "arch20", true},
                                       {"ascend950", "ascend910_95", "dav-3510", "arch35", false, true, true}};

/// The first, for a name that none has.
constexpr const Family& FamilyNamed(std::string_view name) {
    for (const Family& family : kFamilies) {
        if (family.name == name || family.formerName == name) {
            return family;
        }
    }
    return kFamilies[0];
}

}  // namespace cubekit::folder
