#include "tools/cubekit/tuner.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>

#include "tools/cubekit/parallel.hpp"
#include "tools/cubekit/search_axes.hpp"

namespace cubekit::tool {
namespace {

constexpr uint32_t kPasses = 2;
constexpr double kUsualTrials = 50;  ///< Of a full search.
constexpr double kQuickEffort = 300'000;
constexpr double kFewestTrials = 4;

class Tuner {
public:
    Tuner(const Problem& problem, const Fusion& fusion, const Options& given, const testing::Settings& settings,
          size_t workers, const SearchProgress& advance)
        : problem_(problem),
          fusion_(fusion),
          given_(given),
          settings_(settings),
          workers_(workers),
          advance_(advance) {}

    std::vector<Trial> Run() {
        const Job start = PlanJob(problem_, fusion_, given_, *settings_.chip);
        Time({{Pinned(start, given_), start, 0, true}});
        if (trials_.empty()) {
            throw TooManyInstructions();
        }
        const double budget = SearchEffort(start, given_.depth);
        if (budget < SearchEffort(start, SearchDepth::Full)) {
            FollowEstimate(budget);
        } else {
            Descend();
        }
        Report(1);
        return std::move(trials_);
    }

private:
    /// Along each axis in turn, it times every neighbour of the best plan so far.
    void Descend() {
        Time(Untried(OtherMethods()));
        const size_t turns = kPasses * Axes().size();
        for (size_t turn = 0; turn < turns; ++turn) {
            Time(Untried(Neighbours(turn % Axes().size())));
            Report(static_cast<double>(turn + 1) / static_cast<double>(turns));
        }
    }

    /// One at a time, it times the neighbour with the lowest estimate. The estimate cannot tell many plans apart, so an
    /// axis along which nothing was gained has to promise more before its next turn.
    void FollowEstimate(double budget) {
        constexpr double kHandicap = 1.03;
        constexpr double kHopeless = 1.25;
        std::vector<double> handicaps(Axes().size() + 1, 1);
        std::vector<std::vector<Trial>> open(handicaps.size());
        open.back() = Untried(OtherMethods());
        for (bool hasMoved = true; spent_ < budget;) {
            for (size_t axis = 0; hasMoved && axis < Axes().size(); ++axis) {
                open[axis] = Untried(Neighbours(axis));
            }
            const Trial* next = nullptr;
            size_t nextAxis = 0;
            double lowest = kHopeless * trials_[0].job.estimatedMicroseconds;
            for (size_t axis = 0; axis < open.size(); ++axis) {
                for (const Trial& trial : open[axis]) {
                    const double promise = trial.job.estimatedMicroseconds * handicaps[axis];
                    if (promise < lowest && tried_.count(IdentityOf(trial.job)) == 0) {
                        next = &trial;
                        nextAxis = axis;
                        lowest = promise;
                    }
                }
            }
            if (next == nullptr) {
                return;
            }
            const double before = trials_[0].microseconds;
            const Trial* centre = Centre();
            const double centreBefore = centre != nullptr ? centre->microseconds : 0;
            Time({*next});
            centre = Centre();
            hasMoved = centre != nullptr && centre->microseconds != centreBefore;
            handicaps[nextAxis] *= trials_[0].microseconds < before ? 1 : kHandicap;
            Report(spent_ / budget);
        }
    }

    /// The best whose tiling can be varied, or null.
    const Trial* Centre() const {
        const auto found = std::find_if(trials_.begin(), trials_.end(), [](const Trial& trial) {
            return trial.job.method != WeightMethod::SplitActivations;
        });
        return found != trials_.end() ? &*found : nullptr;
    }

    std::vector<Options> Neighbours(size_t axis) const {
        const Trial* centre = Centre();
        return centre != nullptr ? Axes()[axis](*centre, given_) : std::vector<Options>{};
    }

    std::vector<Options> OtherMethods() const {
        return HasQuantisedWeights(problem_) ? Methods(given_, *settings_.chip) : std::vector<Options>{};
    }

    /// Those that the chip can run and the choice's rules allow, each once.
    std::vector<Trial> Untried(const std::vector<Options>& tries) const {
        std::vector<Trial> untried;
        std::set<std::string> known = tried_;
        for (const Options& options : tries) {
            const std::optional<Job> job = PlanAlternative(problem_, fusion_, options, given_, *settings_.chip);
            if (job && known.insert(IdentityOf(*job)).second) {
                untried.push_back({Pinned(*job, options), *job, 0});
            }
        }
        return untried;
    }

    void Time(std::vector<Trial> batch) {
        ForEachInParallel(batch.size(), workers_, [&](size_t i) {
            batch[i].microseconds = ModelledTime(batch[i].job, batch[i].options, settings_).value_or(0);
        });
        for (Trial& trial : batch) {
            tried_.insert(IdentityOf(trial.job));
            spent_ += TimingEffort(trial.job);
            if (trial.microseconds != 0) {
                trials_.push_back(std::move(trial));
            }
        }
        std::stable_sort(trials_.begin(), trials_.end(),
                         [](const Trial& x, const Trial& y) { return x.microseconds < y.microseconds; });
    }

    void Report(double done) {
        done = std::min(done, 1.0);
        if (advance_) {
            advance_(done - reported_);
        }
        reported_ = done;
    }

    const Problem& problem_;
    const Fusion& fusion_;
    const Options& given_;
    const testing::Settings& settings_;
    size_t workers_;
    const SearchProgress& advance_;
    std::vector<Trial> trials_;
    std::set<std::string> tried_;
    double spent_ = 0;
    double reported_ = 0;
};

}  // namespace

std::vector<Trial> Search(const Problem& problem, const Fusion& fusion, const Options& options,
                          const testing::Settings& settings, size_t workers, const SearchProgress& advance) {
    return Tuner(problem, fusion, options, settings, workers, advance).Run();
}

double SearchEffort(const Job& start, SearchDepth depth) {
    const double each = TimingEffort(start);
    return depth == SearchDepth::Quick ? std::clamp(kQuickEffort, kFewestTrials * each, kUsualTrials * each)
                                       : kUsualTrials * each;
}

TunedKernel KernelOf(const Trial& trial) {
    const Job& job = trial.job;
    TunedKernel kernel{HasQuantisedWeights(job.stored) ? job.method : WeightMethod::Auto};
    if (job.method == WeightMethod::SplitActivations) {
        kernel.tiling.cores = trial.options.tiling.cores;  // Its plan follows from the request's, and not from its own.
        return kernel;
    }
    const Switches& switches = job.plan.switches;
    return {kernel.method,     job.Converted(),   job.team,          switches.kind,
            switches.unitFlag, switches.kReorder, job.plan.schedule, job.plan.tiling};
}

}  // namespace cubekit::tool
