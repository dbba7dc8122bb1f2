// Looks a transfer up among the data paths of the chip.
#pragma once

#include "cubekit/emu/instructions/datapath.hpp"

namespace cubekit::detail::emu {

/// Sets the instruction's name, pipe and unit, or stops the core if its chip has no such path.
inline void DescribePath(const char* name, Space from, Space to, const Datapath& core, Description& description) {
    const isa::DataPath* path = core.state.instructions->paths.Find(from, to);
    if (path == nullptr) {
        const bool existsElsewhere =
            isa::LargestOfAny([&](const Isa& set) { return set.paths.Find(from, to) != nullptr; }) != 0;
        const isa::Detour* detour = core.state.instructions->detours.Find(from, to);
        Fail(FindingKind::Unsupported, description.site, "{}: {} has no path from {} to {}{}{}",
             {name, core.settings.chip->name, NameOf(from), NameOf(to), existsElsewhere ? ": " : "",
              detour != nullptr ? detour->advice
              : existsElsewhere ? core.state.instructions->detour
                                : ""});
    }
    description.name = name;
    description.pipe = path->pipe;
    description.unit = path->unit;
}

}  // namespace cubekit::detail::emu
