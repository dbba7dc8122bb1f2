// Reads the sizes of groups from GM, one group after another.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/element.hpp"

namespace cubekit {

/// It stops the kernel at a size that is negative, or reaches past the problem.
class GroupWalk {
public:
    CUBEKIT_DEVICE explicit GroupWalk(const Problem& problem)
        : groups_(problem.groups), extent_(groups_.kind == Grouping::AlongM ? problem.shape.m : problem.shape.k) {
        Read();
    }

    CUBEKIT_DEVICE bool IsDone() const { return group_ >= groups_.count; }
    CUBEKIT_DEVICE uint32_t Group() const { return group_; }
    CUBEKIT_DEVICE uint32_t Start() const { return start_; }
    CUBEKIT_DEVICE uint32_t Size() const { return size_; }

    CUBEKIT_DEVICE void Advance() {
        ++group_;
        start_ += size_;
        Read();
    }

private:
    CUBEKIT_DEVICE void Read() {
        if (!groups_.HasSizes() || IsDone()) {
            return;
        }
        CUBEKIT_WORKS_ON("group list");
        const int64_t value = detail::TensorAt<int64_t>(groups_.sizes).GetValue(group_);
        const int64_t least = groups_.isCumulative ? start_ : 0;
        const int64_t most = least + (extent_ - start_);
        if (value < least || value > most) {
            AscendC::printf("cubekit: the %s of group %u is %lld, outside %lld to %lld\n",
                            groups_.isCumulative ? "end" : "size", group_, value, least, most);
            AscendC::Trap();
        }
        size_ = static_cast<uint32_t>(value - least);
    }

    Groups groups_;
    uint32_t extent_;
    uint32_t group_ = 0;
    uint32_t start_ = 0;
    uint32_t size_ = 0;
};

/// The problem's shape, less the rows or the part of K that lie past the last group.
CUBEKIT_DEVICE GemmCoord UsedShape(const Problem& problem) {
    GemmCoord shape = problem.shape;
    if (problem.groups.HasSizes()) {
        GroupWalk walk(problem);
        while (!walk.IsDone()) {
            walk.Advance();
        }
        (problem.groups.kind == Grouping::AlongM ? shape.m : shape.k) = walk.Start();
    }
    return shape;
}

}  // namespace cubekit
