// The data paths of each architecture.
#pragma once

#include "cubekit/emu/instructions/datapath.hpp"

namespace cubekit::detail::emu {

struct Path {
    Space from;
    Space to;
    Pipe pipe;
    Unit unit;
    bool onSeparated;
    bool onCoupled;
};

inline constexpr Path kPaths[] = {
    {Space::Gm, Space::L1, Pipe::Mte2, Unit::Cube, true, true},
    {Space::L1, Space::L0A, Pipe::Mte1, Unit::Cube, true, true},
    {Space::L1, Space::L0B, Pipe::Mte1, Unit::Cube, true, true},
    {Space::Gm, Space::Ub, Pipe::Mte2, Unit::Vector, true, true},
    {Space::Ub, Space::Gm, Pipe::Mte3, Unit::Vector, true, true},
    {Space::Ub, Space::Ub, Pipe::V, Unit::Vector, true, true},
    {Space::Gm, Space::L0A, Pipe::Mte2, Unit::Cube, true, true},
    {Space::Gm, Space::L0B, Pipe::Mte2, Unit::Cube, true, true},
    {Space::L0C, Space::Gm, Pipe::Fix, Unit::Cube, true, false},
    {Space::L0C, Space::L1, Pipe::Fix, Unit::Cube, true, false},
    {Space::L1, Space::Gm, Pipe::Mte3, Unit::Cube, true, false},
    {Space::L1, Space::BiasTable, Pipe::Mte1, Unit::Cube, true, false},
    {Space::L1, Space::FixpipeBuffer, Pipe::Fix, Unit::Cube, true, false},
    {Space::L1, Space::SparseIndex, Pipe::Mte1, Unit::Cube, true, false},
    {Space::Ub, Space::L1, Pipe::Mte3, Unit::Cube, false, true},
    {Space::L1, Space::Ub, Pipe::Mte1, Unit::Cube, false, true},
    {Space::L0C, Space::Ub, Pipe::V, Unit::Cube, false, true},
    {Space::Ub, Space::L0C, Pipe::V, Unit::Cube, false, true},
};

/// Sets the instruction's name, pipe and unit, or stops the core if its chip has no such path.
inline void DescribePath(const char* name, Space from, Space to, const Datapath& core, Description& description) {
    const bool separated = core.state.architecture.isSeparated;
    const char* remedy = "";
    for (const Path& path : kPaths) {
        if (path.from == from && path.to == to) {
            if (separated ? path.onSeparated : path.onCoupled) {
                description.name = name;
                description.pipe = path.pipe;
                description.unit = path.unit;
                return;
            }
            remedy = separated ? ": its cube and vector cores exchange data through GM"
                               : ": on the coupled architecture, results and bias pass through UB";
        }
    }
    Fail(FindingKind::Unsupported, description.site, "{}: {} has no path from {} to {}{}",
         {name, core.settings.chip->name, NameOf(from), NameOf(to), remedy});
}

}  // namespace cubekit::detail::emu
