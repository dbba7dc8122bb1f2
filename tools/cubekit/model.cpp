#include "tools/cubekit/model.hpp"

#include <chrono>
#include <mutex>

#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/replay.hpp"
#include "cubekit/emu/timing/trace.hpp"

namespace cubekit::tool {

using detail::emu::Column;
using detail::emu::Recording;

std::optional<Modelled> Model(const Job& job, const Options& options, const testing::Settings& settings) {
    const auto blocks = [&](uint32_t GemmCoord::*axis) {
        return static_cast<double>(detail::CeilDiv(std::max(job.stored.shape.*axis, 1U), job.plan.tiling.base.*axis));
    };
    constexpr double kLeastStepsOfAnMmad = 8;
    if (blocks(&GemmCoord::m) * blocks(&GemmCoord::n) * blocks(&GemmCoord::k) * kLeastStepsOfAnMmad >
        Recording::kMaxSteps) {
        return std::nullopt;
    }
    Recording recording;
    std::chrono::duration<double> elapsed{};
    {
        static std::mutex machine;
        const std::lock_guard<std::mutex> lock(machine);
        detail::emu::DryRun run(settings);
        const Device device;
        const Operands operands = Reserve(job.stored, job.fusion, *settings.chip, job.workspaceBytes);
        const auto start = std::chrono::steady_clock::now();
        if (const Status status = RunJob(device, job, operands); !status) {
            throw InputError("{}", status);
        }
        elapsed = std::chrono::steady_clock::now() - start;
        recording = std::move(run.recordings.at(0));
    }
    if (!recording.isComplete) {
        return std::nullopt;
    }
    return Modelled{ProfileOf(recording, !options.isCold, options.trace.empty() ? 0 : detail::emu::kMaxTraceSlices),
                    elapsed.count()};
}

InputError TooManyInstructions() {
    return InputError(
        "the kernel has more than the {} instructions that can be timed; use a smaller shape or a larger --base",
        Recording::kMaxSteps);
}

std::vector<std::string> Advise(const Job& job, const Profile& profile, const Chip& chip) {
    const Plan& plan = job.plan;
    const double running = profile.microseconds - profile.launchMicroseconds;
    const bool waitsForMemory = profile.Bottleneck() == Column::Mte2;
    std::vector<std::string> advice;
    if (running < profile.launchMicroseconds) {
        return {"most of the time is the launch's: join this product with other work"};
    }
    for (const detail::Side side : {detail::Side::A, detail::Side::B}) {
        if (waitsForMemory && chip.architecture.abilities.nd2nz && detail::HasSlowRows(side, plan.problem)) {
            advice.push_back(fmt::format("{}'s rows are not 256 B aligned: try --kernel nd2nz",
                                         side == detail::Side::A ? 'A' : 'B'));
        }
    }
    if (waitsForMemory && plan.switches.kind == MatmulTemplate::Norm) {
        advice.emplace_back("L1 is filled one base block at a time: try --template mdl");
    }
    const GemmCoord shape = job.stored.shape;
    const uint64_t working = std::min<uint64_t>(plan.tiling.cores, TilesIn(shape, plan.tiling.single));
    if (plan.schedule.split == KSplit::None &&
        working < std::min<uint64_t>(chip.cubeCores, TilesIn(shape, {kFractalRows, kFractalRows}))) {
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
    const uint64_t once = BytesOf(job.stored.a.type, (uint64_t{shape.m} + shape.n) * shape.k) +
                          BytesOf(job.stored.c.type, uint64_t{shape.m} * shape.n) + job.workspaceBytes;
    if (waitsForMemory && profile.Bytes(detail::emu::Level::Hbm) > 3 * once) {
        advice.emplace_back("the operands drop out of L2, and come from HBM again: try another --swizzle");
    }
    return advice;
}

}  // namespace cubekit::tool
