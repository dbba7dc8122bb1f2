// Why a kernel was chosen, in words.
#pragma once

#include <string>
#include <vector>

#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/host/format.hpp"
#include "cubekit/tiler/kernel_choice.hpp"

namespace cubekit {

/// Entries are counted from 1.
inline std::string ToString(const TableOutcome& table) {
    const uint32_t entry = table.entry + 1;
    switch (table.use) {
        case TableUse::NoTable: return "there is no tuning table";
        case TableUse::Used: return fmt::format("the kernel is that of the table's entry {}", entry);
        case TableUse::NotListed: return "the table has no entry for this product";
        case TableUse::Overridden:
            return fmt::format("the table's entry {} is not used, as it differs from what the caller fixed", entry);
        default: return fmt::format("the table's entry {} is not used: {}", entry, table.refusal);
    }
}

/// A sentence for each thing that the choice does beyond the basic kernel's, or one that says why it does none.
inline std::vector<std::string> Explain(const KernelChoice& choice, const Chip& chip) {
    if (!choice.status) {
        return {ToString(choice.status)};
    }
    const Plan& plan = choice.plan;
    const Tiling& t = plan.tiling;
    const uint64_t tiles = detail::MostTiles(plan.problem, t.single);
    const std::string cut =
        fmt::format("{}{} tiles of {}x{}", plan.problem.groups.kind == Grouping::AlongM ? "up to " : "", tiles,
                    t.single.m, t.single.n);
    std::vector<std::string> reasons;
    if (choice.table.use != TableUse::NoTable) {
        reasons.push_back(ToString(choice.table));
    }
    if (plan.schedule.split == KSplit::None) {
        reasons.push_back(fmt::format("K is whole: {} take {} round{} on {} cores", cut,
                                      detail::CeilDiv(tiles, t.cores), tiles > t.cores ? "s" : "", t.cores));
    } else if (plan.schedule.split == KSplit::Slices) {
        reasons.push_back(fmt::format("split-K: {}, each in {} slices, occupy {} of {} cores", cut,
                                      detail::StretchCount(plan.problem, t, KSplit::Slices), t.cores, chip.cubeCores));
    } else {
        reasons.push_back(fmt::format("stream-K: {} leave {} for the last round, which all {} cores share", cut,
                                      tiles % t.cores, t.cores));
    }
    if (choice.method == WeightMethod::SplitActivations) {
        reasons.push_back(
            fmt::format("B stays {}, and each row of A is split into {} terms of that type, in segments of {}",
                        NameOf(plan.problem.b.type), detail::TermsFor(plan.problem.b.type), t.base.k));
        return reasons;
    }
    if (choice.method == WeightMethod::Dequantise) {
        if (choice.stored.a.type != plan.problem.a.type && chip.architecture.abilities.groupPaths) {
            reasons.push_back(fmt::format("the vector cores first widen A from {} to {}", NameOf(choice.stored.a.type),
                                          NameOf(plan.problem.a.type)));
        }
        reasons.push_back(fmt::format("the vector cores dequantise B from {} to {}, in panels of {}x{}{}",
                                      NameOf(choice.stored.b.type), NameOf(plan.problem.b.type), t.base.k * t.stepKb,
                                      t.base.n,
                                      choice.team != 1 ? fmt::format(" that {} blocks share", choice.team)
                                      : chip.architecture.abilities.groupPaths ? " that go straight to L1"
                                                                               : ""));
        return reasons;
    }
    for (const detail::Side side : {detail::Side::A, detail::Side::B}) {
        const char name = side == detail::Side::A ? 'A' : 'B';
        const Storage& stored = StorageOf(side, choice.stored);
        const uint64_t pitch = BytesOf(stored.type, detail::MatrixOf(side, choice.stored.shape, stored).pitch);
        const bool converts = stored.format != StorageOf(side, plan.problem).format;
        if (stored.type != StorageOf(side, plan.problem).type) {
            reasons.push_back(fmt::format("the vector cores widen {} from {} to {}", name, NameOf(stored.type),
                                          NameOf(plan.problem.a.type)));
        } else if (ConvertsSlowly(side, choice.stored, detail::TimingOf(chip))) {
            reasons.push_back(
                fmt::format("{}'s rows of {} B are no multiple of 256 B, {}", name, pitch,
                            converts ? "so the vector cores convert it to NZ" : "but it is not converted first"));
        } else if (converts) {
            reasons.push_back(fmt::format("the vector cores convert {} to NZ before the product", name));
        }
        if (IsResident(side, plan)) {
            reasons.push_back(
                fmt::format("a task's part of {} fits L1, and stays there for the tasks that share it", name));
        }
    }
    if (plan.schedule.vectorStores) {
        reasons.emplace_back("the vector cores store C, and Fixpipe writes only aligned rows");
    }
    return reasons;
}

}  // namespace cubekit
