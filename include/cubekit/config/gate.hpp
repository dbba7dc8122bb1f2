// A gated product, such as SwiGLU's, makes each column of its result from two columns of A B. So the columns of A B are
// cut into equal "sections", each as wide as the result. Only this file and epilogue/gate_node.hpp know why: all other
// code handles any number of sections, and a plain product has one.
#pragma once

#include <cstdint>

#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"

namespace cubekit {

inline constexpr uint32_t kMaxSections = 2;

CUBEKIT_HOST_DEVICE constexpr uint32_t SectionsOf(const Problem& problem) { return problem.isGated ? 2 : 1; }

CUBEKIT_HOST_DEVICE constexpr GemmCoord ResultShape(const Problem& problem) {
    return {problem.shape.m, problem.shape.n / SectionsOf(problem), problem.shape.k};
}

namespace detail {

constexpr Problem InSections(Problem problem, uint32_t sections) {
    problem.isGated = sections == 2;
    return problem;
}

/// A section starts at a multiple of `alignment` columns.
constexpr Status ValidateSections(const Problem& problem, uint32_t alignment) {
    const uint32_t multiple = SectionsOf(problem) * alignment;
    return problem.isGated && problem.shape.n % multiple != 0 ? Status{Rule::GatedColumns, {problem.shape.n, multiple}}
                                                              : Status{};
}

/// The vector cores need the same tile of each section together, and a task's tiles come a section at a time.
constexpr Status ValidateSectionTasks(const Plan& plan, const Architecture& architecture) {
    const Tiling& t = plan.tiling;
    const GemmCoord shape = ResultShape(plan.problem);
    const bool isOneTile = Min(t.single.m, shape.m) <= t.base.m && Min(t.single.n, shape.n) <= t.base.n;
    if (plan.problem.isGated && !isOneTile) {
        return {Rule::GatedTask};
    }
    // Where tiles go straight to UB, the two vector cores keep as many bytes for them as L0C has.
    const bool fitsUb = uint64_t{kMaxSections} * t.base.m * t.base.n * kAccumulatorBytes <= architecture.capacity.l0c;
    const bool isTooLarge = plan.problem.isGated && architecture.abilities.groupPaths && !fitsUb;
    return isTooLarge ? Status{Rule::GatedTile, {t.base.m, t.base.n}} : Status{};
}

/// Whether the columns from `first` to `end`, of `all`, keep each block whole.
constexpr Status CheckWholeBlocks(uint32_t first, uint32_t end, uint32_t all, uint32_t block) {
    const uint32_t cut = first % block != 0 || end >= all ? first : end;
    return cut % block != 0 && first < Min(end, all) ? Status{Rule::CutBlock, {cut, block}} : Status{};
}

/// `block` is the epilogue's.
constexpr Status ValidateColumnBlocks(const Plan& plan, uint32_t block) {
    const Tiling& t = plan.tiling;
    const uint32_t all = ResultShape(plan.problem).n;
    return FirstRefusal(
        {CheckWholeBlocks(0, t.base.n, Min(all, t.single.n), block), CheckWholeBlocks(0, t.single.n, all, block)});
}

/// `expected` is the epilogue's count.
constexpr Status ExpectSections(const Problem& problem, uint32_t expected) {
    return SectionsOf(problem) == expected ? Status{} : Status{Rule::GateDisagrees};
}

}  // namespace detail
}  // namespace cubekit
