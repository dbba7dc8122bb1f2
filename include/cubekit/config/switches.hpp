// The policies of the main loop. A config fixes them; under CFG_DYNAMIC they are read from the plan.
#pragma once

#include <cstdint>

#include "cubekit/base/macros.hpp"
#include "cubekit/config/matmul_config.hpp"
#include "cubekit/config/switch_list.hpp"

namespace cubekit {

enum class MatmulTemplate : uint8_t {
    Norm,        ///< Fills an L1 panel one base block at a time, so that the first Mmad starts early.
    Mdl,         ///< Fills an L1 panel in one transfer, and fetches the next while this one is used.
    SpecialMdl,  ///< MDL that computes two tiles along N together, so that each block of A serves both.
    IbShare,     ///< Norm with one operand whole in L1, kept for the next product that names it.
};

/// The template, and a member for each row of switch_list.hpp. docs/config.md describes them.
struct Switches {
    MatmulTemplate kind = MatmulTemplate::Mdl;
#define CUBEKIT_MEMBER(Type, member, initial, field, setter) Type member = initial;
    CUBEKIT_SWITCHES(CUBEKIT_MEMBER, CUBEKIT_MEMBER)
#undef CUBEKIT_MEMBER

    CUBEKIT_HOST_DEVICE constexpr bool operator==(const Switches& other) const {
        bool isEqual = kind == other.kind;
#define CUBEKIT_COMPARE(Type, member, initial, field, setter) isEqual = isEqual && (member) == other.member;
        CUBEKIT_SWITCHES(CUBEKIT_COMPARE, CUBEKIT_COMPARE)
#undef CUBEKIT_COMPARE
        return isEqual;
    }

    CUBEKIT_HOST_DEVICE constexpr bool LoadsPanels() const {
        return kind == MatmulTemplate::Mdl || kind == MatmulTemplate::SpecialMdl;
    }
};

namespace detail {

/// The switches that a config other than CFG_DYNAMIC fixes.
CUBEKIT_HOST_DEVICE constexpr Switches SwitchesOf(const MatmulConfig& config) {
    Switches switches;
    switches.kind = config.doMultiDataLoad ? MatmulTemplate::Mdl
                    : config.doSpecialMDL  ? MatmulTemplate::SpecialMdl
                    : config.doIBShareNorm ? MatmulTemplate::IbShare
                                           : MatmulTemplate::Norm;
#define CUBEKIT_READ(Type, member, initial, field, setter) switches.member = static_cast<Type>(config.field);
    CUBEKIT_SWITCHES(CUBEKIT_READ, CUBEKIT_READ)
#undef CUBEKIT_READ
    // The Norm preset sets the unit flag, and the chip cannot use it while it splits channels.
    switches.unitFlag = switches.unitFlag && !switches.channelSplit;
    return switches;
}

}  // namespace detail
}  // namespace cubekit
