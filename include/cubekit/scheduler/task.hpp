// What a scheduler is. It has a `kConfig`, a constructor from the Plan, `TaskCount()` and `TaskAt(index)`. Task i is
// for block i % blocks, and may be empty. docs/kernels.md says what each ability adds to that.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/config/work.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit {

/// A part of the result, and the range of K that is summed for it.
struct Task {
    GemmCoord origin;
    GemmCoord extent;
    uint32_t group = 0;
    /// If K is split: how many slots of the workspace hold the task's sums, and the first of them.
    uint32_t slots = 0;
    uint64_t slot = 0;
    bool addsBias = true;
    uint32_t section = 0;  ///< Of the product's columns. TaskWalk sets it.
};

/// What of a plan a scheduler follows. A kernel refuses a plan that asks for more.
struct SchedulerAbilities {
    bool groups = false;
    bool sections = false;  ///< Its tasks cover ResultShape(problem).
    bool split = false;     ///< It also has PartSlotCount, SplitTileCount and SplitTileAt.
    bool resident = false;

    constexpr bool Follow(const Plan& plan) const {
        return (groups || plan.problem.groups.kind == Grouping::None) && (sections || SectionsOf(plan.problem) == 1) &&
               (split || plan.schedule.split == KSplit::None) && (resident || plan.schedule.resident == Resident::None);
    }
};

/// A scheduler's `kAbilities`, if it states any.
template <class Scheduler, class = void>
inline constexpr SchedulerAbilities kAbilitiesOf{};

template <class Scheduler>
inline constexpr SchedulerAbilities kAbilitiesOf<Scheduler, std::void_t<decltype(Scheduler::kAbilities)>> =
    Scheduler::kAbilities;

/// The tasks of this core's block, which a cube core and its vector cores all see alike. It leaves out empty tasks,
/// gives each of the others once for each of `sections`, and looks one ahead.
template <class Scheduler>
class TaskWalk {
public:
    CUBEKIT_DEVICE explicit TaskWalk(Scheduler& scheduler, uint32_t sections = 1)
        : scheduler_(scheduler), sections_(sections) {
        Advance();
        Advance();
    }

    CUBEKIT_DEVICE bool IsDone() const { return current_.extent.m == 0; }
    CUBEKIT_DEVICE const Task& Current() const { return current_; }
    /// Empty after the last.
    CUBEKIT_DEVICE const Task& Next() const { return next_; }

    CUBEKIT_DEVICE void Advance() {
        current_ = next_;
        if (next_.extent.m != 0 && ++next_.section < sections_) {
            return;
        }
        for (next_ = {}; next_.extent.m == 0 && index_ < scheduler_.TaskCount();
             index_ += static_cast<uint64_t>(AscendC::GetBlockNum())) {
            next_ = scheduler_.TaskAt(index_);
        }
    }

private:
    Scheduler& scheduler_;
    uint32_t sections_;
    uint64_t index_ = detail::BlockIndex();
    Task current_{};
    Task next_{};
};

}  // namespace cubekit
