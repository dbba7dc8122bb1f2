// What a caller of Gemm may say beyond the operands.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/host/matrix.hpp"
#include "cubekit/pipeline/widener.hpp"
#include "cubekit/tiler/tuning_table.hpp"

namespace cubekit {

struct GemmOptions {
    GemmOptions() = default;
    // NOLINTBEGIN(google-explicit-constructor)
    GemmOptions(const PlanRequest& plan, Nd2Nz converted = Nd2Nz::Auto) : request(plan), nd2nz(converted) {}
    GemmOptions(Nd2Nz converted) : nd2nz(converted) {}
    GemmOptions(const TuningTable& tuned) : table(&tuned) {}
    // NOLINTEND(google-explicit-constructor)

    PlanRequest request;
    Nd2Nz nd2nz = Nd2Nz::Auto;
    Groups groups{};
    WeightScale weights{};
    KernelChoice* choice = nullptr;                  ///< If given, it gets what was chosen.
    WeightMethod weightMethod = WeightMethod::Auto;  ///< Dequantise forbids the method that rounds A.
    const TuningTable* table = nullptr;  ///< Its entry for the product, if any, stands in for the automatic choice.
};

/// What a list of groups holds for each.
enum class GroupList : uint8_t { Sizes, Ends };

namespace detail {

template <class T>
GemmOptions GroupedAlong(Grouping kind, const MatrixView<T>& list, GroupList holds) {
    static_assert(std::is_same_v<std::remove_const_t<T>, int64_t>, "cubekit: a list of groups is of int64_t");
    GemmOptions options;
    options.groups = {kind, LengthOfList(list, "groups"), reinterpret_cast<uint64_t>(list.data),
                      holds == GroupList::Ends};
    return options;
}

}  // namespace detail

// Options for a grouped product. `list` is in device memory, and only the kernel reads it.

template <class T>
GemmOptions GroupedAlongM(const MatrixView<T>& list, GroupList holds = GroupList::Sizes) {
    return detail::GroupedAlong(Grouping::AlongM, list, holds);
}

template <class T>
GemmOptions GroupedAlongK(const MatrixView<T>& list, GroupList holds = GroupList::Sizes) {
    return detail::GroupedAlong(Grouping::AlongK, list, holds);
}

}  // namespace cubekit
