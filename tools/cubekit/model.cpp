#include "tools/cubekit/model.hpp"

#include <algorithm>

#include "cubekit/emu/timing/recording.hpp"

namespace cubekit::tool {

using detail::emu::Column;

std::optional<Modelled> Model(const Job& job, const Options& options, const testing::Settings& settings) {
    const auto blocks = [&](uint32_t GemmCoord::*axis) {
        return static_cast<double>(detail::CeilDiv(std::max(job.stored.shape.*axis, 1U), job.plan.tiling.base.*axis));
    };
    const double products = job.stored.groups.kind == Grouping::Batch ? job.stored.groups.count : 1;
    constexpr double kLeastStepsOfAnMmad = 8;
    if (products * blocks(&GemmCoord::m) * blocks(&GemmCoord::n) * blocks(&GemmCoord::k) * kLeastStepsOfAnMmad >
        detail::emu::Recording::kMaxSteps) {
        return std::nullopt;
    }
    const auto launch = [&](const Device& device) {
        return RunJob(device, job, Reserve(job.stored, job.fusion, *settings.chip, job.workspaceBytes));
    };
    return ModelLaunch(launch, options, settings);
}

std::vector<std::string> Advise(const Job& job, const Profile& profile, const Chip& chip) {
    const Plan& plan = job.plan;
    const double running = profile.microseconds - profile.launchMicroseconds;
    const bool waitsForMemory = profile.Bottleneck() == Column::Mte2;
    std::vector<std::string> advice;
    if (running < profile.launchMicroseconds) {
        return {"most of the time is the launch's: join this product with other work"};
    }
    if (job.method == WeightMethod::SplitActivations) {
        return {};  // No flag changes its tiling.
    }
    const Abilities& abilities = chip.architecture.abilities;
    const bool mayConvert = detail::HasNarrowNd2Nz(abilities) && !HasQuantisedWeights(job.stored);
    for (const detail::Side side : {detail::Side::A, detail::Side::B}) {
        if (waitsForMemory && mayConvert && ConvertsSlowly(side, plan.problem, detail::TimingOf(chip))) {
            advice.push_back(fmt::format("{}'s rows are not 256 B aligned: try --kernel nd2nz",
                                         side == detail::Side::A ? 'A' : 'B'));
        }
    }
    if (waitsForMemory && plan.switches.kind == MatmulTemplate::Norm) {
        advice.emplace_back("L1 is filled one base block at a time: try --template mdl");
    }
    const GemmCoord shape = job.stored.shape;
    const uint64_t working = std::min<uint64_t>(plan.tiling.cores, detail::MostTiles(job.stored, plan.tiling.single));
    if (plan.schedule.split == KSplit::None &&
        working < std::min<uint64_t>(chip.cubeCores, detail::MostTiles(job.stored, {kFractalRows, kFractalRows}))) {
        advice.push_back(fmt::format("{} of {} cube cores are idle: try a smaller --single, or more --cores",
                                     chip.cubeCores - working, chip.cubeCores));
    }
    const uint64_t pitch = BytesOf(job.stored.c.type, shape.n);
    if (profile.Bottleneck() == Column::Fixpipe && pitch % kBlockBytes != 0 && !job.usesGraph &&
        !plan.schedule.vectorStores) {
        advice.emplace_back("C's rows are not 32 B aligned: try --vector-stores");
    }
    if (!plan.switches.unitFlag && plan.tiling.dbL0C == 1 && profile.PipeMicroseconds(Column::Fixpipe) > running / 20) {
        advice.emplace_back("the cube unit waits while each tile is stored: try --unit-flag");
    }
    const double once = OperandBytes(job.stored, job.fusion) + static_cast<double>(job.workspaceBytes);
    if (waitsForMemory && static_cast<double>(profile.Bytes(detail::emu::Level::Hbm)) > 3 * once) {
        advice.emplace_back("the operands drop out of L2, and come from HBM again: try another --swizzle");
    }
    return advice;
}

}  // namespace cubekit::tool
