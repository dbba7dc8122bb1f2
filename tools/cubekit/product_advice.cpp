#include "tools/cubekit/product_advice.hpp"

#include <algorithm>
#include <set>

#include "cubekit/config/weight_tiling.hpp"
#include "tools/cubekit/tiling_flags.hpp"

namespace cubekit::tool {
namespace {

struct Remedy {
    std::string cause;
    Options options;
};

/// Lists what might help, the likeliest first. Nothing here needs to be right, since each remedy is timed.
class Diagnosis {
public:
    Diagnosis(const Job& job, const Profile& profile, const Options& given, const Chip& chip)
        : job_(job),
          plan_(job.plan),
          profile_(profile),
          given_(given),
          pinned_(given.isTuned ? given : Pinned(job, given)),
          chip_(chip),
          waitsForMemory_(2 * profile.PipeMicroseconds(detail::emu::Column::Mte2) >
                          profile.microseconds - profile.launchMicroseconds) {}

    std::vector<Remedy> Remedies() {
        LookAtRequest();
        if (job_.method != WeightMethod::SplitActivations) {  // No other flag changes its tiling.
            LookAtRows();
            LookAtCores();
            LookAtSwitches();
            LookAtL2();
        }
        return std::move(remedies_);
    }

private:
    Options& Try(std::string cause, const Options& start) {
        return remedies_.emplace_back(Remedy{std::move(cause), start}).options;
    }

    void LookAtRequest() {
        if (given_.tiling.cores != 0 && given_.tiling.cores < chip_.cubeCores) {
            Try(fmt::format("the launch may use only {} of {} cube cores", given_.tiling.cores, chip_.cubeCores),
                given_)
                .tiling.cores = 0;
        }
        Options& automatic = Try("the automatic choice is faster", WithoutTilingFlags(given_));
        automatic.tiling.cores = given_.tiling.cores;
        if (given_.weights.method == WeightMethod::Dequantise) {  // That forbids rounding A.
            automatic.weights.method = WeightMethod::Dequantise;
        } else if (job_.method == WeightMethod::SplitActivations) {
            Try("the vector cores have the time to dequantise B", given_).weights.method = WeightMethod::Dequantise;
        } else if (HasIntegerWeights(job_.stored) && !given_.isTuned && job_.stored.shape.m <= detail::kMostTermRows) {
            Try("dequantising B takes longer than splitting A, which rounds it", given_).weights.method =
                WeightMethod::SplitActivations;
        }
    }

    void LookAtRows() {
        const auto isSlow = [&](detail::Side side) {
            return ConvertsSlowly(side, plan_.problem, detail::TimingOf(chip_));
        };
        const bool isSlowA = isSlow(detail::Side::A);
        const bool isSlowB = isSlow(detail::Side::B);
        if (waitsForMemory_ && (isSlowA || isSlowB)) {
            const char* whose = isSlowA && isSlowB ? "A's and B's" : isSlowA ? "A's" : "B's";
            Options& options = Try(fmt::format("{} rows are not 256 B aligned", whose), given_);
            const bool convertsA = isSlowA || job_.Converts(Nd2Nz::A);
            const bool convertsB = isSlowB || job_.Converts(Nd2Nz::B);
            if (given_.kernel == KernelName::Basic && given_.nd2nz == Nd2Nz::Auto) {
                options.kernel = KernelName::Nd2Nz;
            } else {
                options.nd2nz = convertsA && convertsB ? Nd2Nz::Both : convertsA ? Nd2Nz::A : Nd2Nz::B;
            }
        }
        const bool hasRaggedRows = BytesOf(job_.stored.c.type, job_.stored.shape.n) % kBlockBytes != 0;
        if (hasRaggedRows && !job_.usesGraph && !plan_.schedule.vectorStores) {
            Try("C's rows are not 32 B aligned", pinned_).schedule.vectorStores = true;
        }
    }

    void LookAtCores() {
        const uint64_t cores = detail::FirstSet(given_.tiling.cores, chip_.cubeCores);
        const uint64_t tiles = std::max<uint64_t>(detail::MostTiles(job_.stored, plan_.tiling.single), 1);
        const uint64_t idle = detail::AlignUp(tiles, cores) - tiles;
        const auto tryKernel = [&](const std::string& cause, KernelName kernel) {
            Options& options = Try(cause, given_);
            options.kernel = kernel;
            options.nd2nz = job_.Converted() != Nd2Nz::None ? job_.Converted() : given_.nd2nz;
            options.schedule.isAtomic = given_.schedule.isAtomic && kernel != KernelName::Basic;
            options.tiling.single.k = 0;
        };
        if (plan_.schedule.split != KSplit::None) {
            tryKernel("the parts of split tiles have to be added up", KernelName::Basic);
            return;
        }
        if (10 * idle < tiles) {
            return;
        }
        const std::string cause =
            fmt::format("{} of {} cube cores are idle{}", idle, cores, tiles > cores ? " in the last round" : "");
        tryKernel(cause, KernelName::StreamK);
        if (2 * tiles <= cores) {
            tryKernel(cause, KernelName::SplitK);
        }
        if (given_.isTuned) {
            Tiling& tiling = Try(cause, given_).tiling = {given_.tiling.cores};
            tiling.swizzle = given_.tiling.swizzle;
        }
    }

    void LookAtSwitches() {
        const Switches& switches = plan_.switches;
        const double running = profile_.microseconds - profile_.launchMicroseconds;
        if (switches.kind == MatmulTemplate::Norm) {
            Try("L1 is filled one base block at a time", pinned_).switches.kind = MatmulTemplate::Mdl;
        }
        if (!switches.unitFlag && plan_.tiling.dbL0C == 1 &&
            profile_.PipeMicroseconds(detail::emu::Column::Fixpipe) > running / 50) {
            Try("the cube unit waits while each tile is stored", pinned_).switches.unitFlag = true;
        }
        if (given_.isTuned && !plan_.schedule.prefetches) {
            Try("each tile waits for its first panels", given_).schedule.prefetches = true;
        }
        if (given_.isTuned && waitsForMemory_ && !switches.kReorder) {
            Try("the cores ask for the same lines of L2 at once", given_).switches.kReorder = true;
        }
    }

    void LookAtL2() {
        const double once = OperandBytes(job_.stored, job_.fusion) + static_cast<double>(job_.workspaceBytes);
        if (static_cast<double>(profile_.Bytes(detail::emu::Level::Hbm)) < 2 * once) {
            return;
        }
        const uint32_t offset = std::max(2 * plan_.tiling.swizzle.offset, 8U);
        for (const SwizzleDirection direction : {SwizzleDirection::Rows, SwizzleDirection::Columns}) {
            Try("the operands drop out of L2, and come from HBM again", given_).tiling.swizzle = {offset, direction};
        }
    }

    const Job& job_;
    const Plan& plan_;
    const Profile& profile_;
    const Options& given_;
    Options pinned_;  ///< One flag of the config turns the others off, so an automatic plan has to be spelt out.
    const Chip& chip_;
    bool waitsForMemory_;
    std::vector<Remedy> remedies_;
};

}  // namespace

Advice Advise(const Job& job, const Profile& profile, const Options& options, const testing::Settings& settings) {
    constexpr double kBudget = 200'000;  // No further remedy is tried past it.
    Advice advice(profile.microseconds, TilingFlagsOf(options));
    if (profile.microseconds < 2 * profile.launchMicroseconds) {
        advice.notes.emplace_back("most of the time is the launch's, which products in one launch would share");
    }
    std::set<std::string> tried{IdentityOf(job)};
    double spent = 0;
    for (const Remedy& remedy : Diagnosis(job, profile, options, *settings.chip).Remedies()) {
        const std::optional<Job> other =
            PlanAlternative(job.stored, job.fusion, remedy.options, options, *settings.chip);
        if (other && spent < kBudget && tried.insert(IdentityOf(*other)).second) {
            spent += TimingEffort(*other);
            if (const std::optional<double> time = ModelledTime(*other, remedy.options, settings)) {
                advice.Weigh(remedy.cause, TilingFlagsOf(remedy.options), *time);
            }
        }
    }
    return advice;
}

}  // namespace cubekit::tool
