// Kernels that `cubekit tune` found for given products, and the rule by which one stands in for the automatic choice.
// Plain host code. host/tuning_file.hpp reads a table from its file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "cubekit/tiler/kernel_choice.hpp"

namespace cubekit {

/// The input of which several products have only one.
enum class SharedInput : uint8_t { Neither, A, B };

/// What an entry is found by. It leaves out the pitches, the sizes of groups, and what a graph computes.
struct TunedProduct {
    GemmCoord shape{};
    DataType a = DataType::None;
    DataType b = DataType::None;
    DataType c = DataType::None;  ///< None if a graph takes the product.
    bool transposesA = false;
    bool transposesB = false;
    Format formatB = Format::Nd;
    bool hasBias = false;
    bool isGated = false;
    bool isMx = false;
    uint32_t groupSize = 0;  ///< Of the scales of integer weights.
    Grouping grouping = Grouping::None;
    uint32_t products = 1;
    SharedInput shared = SharedInput::Neither;

    bool operator<(const TunedProduct& other) const { return Key() < other.Key(); }

private:
    std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint64_t> Key() const {
        uint64_t kinds = 0;
        [&kinds](auto... parts) {
            ((kinds = kinds << 6 | static_cast<uint64_t>(parts)), ...);
        }(a, b, c, transposesA, transposesB, formatB, hasBias, isGated, 2 * static_cast<int>(grouping) + isMx, shared);
        return {shape.m, shape.n, shape.k, groupSize, products, kinds};
    }
};

/// All that a choice settles. Split activations have a loop of their own, and take only the cores from it.
struct TunedKernel {
    WeightMethod method = WeightMethod::Auto;  ///< It stays Auto unless B is quantised.
    Nd2Nz converted = Nd2Nz::None;
    uint32_t team = 1;
    MatmulTemplate kind = MatmulTemplate::Mdl;
    bool unitFlag = false;
    bool kReorder = false;
    Schedule schedule{};
    Tiling tiling{};
};

struct TuningEntry {
    std::string name;
    TunedProduct product{};
    TunedKernel kernel{};
    double microseconds = 0;           ///< Modelled, when it was tuned.
    double automaticMicroseconds = 0;  ///< The same, of the plan that the search started from.
};

class TuningTable {
public:
    explicit TuningTable(const Chip& chip) : soc_(chip.name) {}

    const std::string& Soc() const { return soc_; }
    const std::vector<TuningEntry>& Entries() const { return entries_; }

    /// The index of the product's entry.
    std::optional<uint32_t> Find(const TunedProduct& product) const {
        const auto found = indices_.find(product);
        return found != indices_.end() ? std::optional(found->second) : std::nullopt;
    }

    /// False if the product has an entry already, which then stays.
    bool Add(TuningEntry entry) {
        const bool isNew = indices_.emplace(entry.product, static_cast<uint32_t>(entries_.size())).second;
        if (isNew) {
            entries_.push_back(std::move(entry));
        }
        return isNew;
    }

    /// The flags of the model under which the entries were timed, such as "--l2 cold". Only reports read it.
    std::string timedWith;

private:
    std::string soc_;
    std::vector<TuningEntry> entries_;
    std::map<TunedProduct, uint32_t> indices_;
};

namespace detail {

/// Empty for a product of a kind that `cubekit tune` does not run.
inline std::optional<TunedProduct> TunedProductOf(const Problem& stored, const WeightScales& weights, bool hasGraph) {
    const bool hasPlainResult = hasGraph || (stored.c.format == Format::Nd && !stored.c.transposed);
    const bool widensToIntegers =
        IsWidened(stored.b.type, stored.a.type) && !IsFloating(stored.a.type) && !weights.scales.IsGiven();
    if (stored.a.format != Format::Nd || !hasPlainResult || widensToIntegers) {
        return std::nullopt;
    }
    const Groups& groups = stored.groups;
    const bool isSingle = groups.kind == Grouping::Batch && groups.count == 1;
    const bool isBatch = groups.kind == Grouping::Batch && groups.count > 1;
    const bool mayStackB = isBatch || (groups.kind == Grouping::AlongM && groups.count > 1);
    TunedProduct product{stored.shape, stored.a.type, stored.b.type, hasGraph ? DataType::None : stored.c.type};
    product.transposesA = stored.a.transposed;
    product.transposesB = stored.b.transposed;
    product.formatB = stored.b.format;
    product.hasBias = stored.bias != DataType::None;
    product.isGated = stored.isGated;
    product.isMx = stored.IsScaled() || IsFp4(stored.b.type);
    product.groupSize = product.isMx ? 0 : weights.groupSize;
    product.grouping = isSingle ? Grouping::None : groups.kind;
    product.products = groups.count;
    product.shared = isBatch && stored.a.groupStride == 0     ? SharedInput::A
                     : mayStackB && stored.b.groupStride == 0 ? SharedInput::B
                                                              : SharedInput::Neither;
    return product;
}

/// The request that leaves the choice nothing but that kernel. `switches` has those that a table does not hold.
inline KernelRequest Pinning(const TunedKernel& kernel, KernelRequest request = {}, Switches switches = {}) {
    if (kernel.method == WeightMethod::SplitActivations) {
        request.plan.tiling.cores = kernel.tiling.cores;
        return request;
    }
    switches.kind = kernel.kind;
    switches.unitFlag = kernel.unitFlag;
    switches.kReorder = kernel.kReorder;
    request.plan = {kernel.tiling, switches, false, kernel.schedule, kernel.team};
    request.nd2nz = kernel.converted;
    return request;
}

/// Whether the kernel has all that the config and the request fix.
inline bool Agrees(const TunedKernel& kernel, const MatmulConfig& config, const KernelRequest& request,
                   WeightMethod method) {
    const PlanRequest& asked = request.plan;
    const Tiling given = WithFixedSizes(asked.tiling, config);
    const Tiling& t = kernel.tiling;
    const auto fits = [](uint32_t fixed, uint32_t tuned) { return fixed == 0 || fixed == tuned; };
#define CUBEKIT_FITS(name, member) &&fits(given.member, t.member)
    const bool hasSizes = fits(given.cores, t.cores) CUBEKIT_TILING_SIZES(CUBEKIT_FITS);
#undef CUBEKIT_FITS
    const ScaleSpans spans = given.scaleSpans;
    const bool hasSpans = fits(spans.ka, t.scaleSpans.ka) && fits(spans.kb, t.scaleSpans.kb) &&
                          fits(spans.m, t.scaleSpans.m) && fits(spans.n, t.scaleSpans.n);
    const bool hasOrder = given.iterateOrder == IterateOrder::UNDEF &&
                          (given.swizzle.offset == 0 || (given.swizzle.offset == t.swizzle.offset &&
                                                         given.swizzle.direction == t.swizzle.direction));
    const bool isSplitting = kernel.method == WeightMethod::SplitActivations;
    const Switches switches = asked.switches.value_or(SwitchesOf(config));
    const bool hasSwitches = (config.isDynamic && !asked.switches) ||
                             (!isSplitting && switches.kind == kernel.kind && switches.unitFlag == kernel.unitFlag &&
                              switches.kReorder == kernel.kReorder);
    const auto partsOf = [](const Schedule& s) {
        return std::tuple(s.split, s.isAtomic, s.resident, s.prefetches, s.vectorStores);
    };
    // Switches and tasks that are given ask for no schedule and no conversion but those that are named.
    const bool isOpen = IsUntuned(config, asked);
    const bool hasSchedule = (isOpen && !asked.schedule) ||
                             (!isSplitting && partsOf(asked.schedule.value_or(Schedule{})) == partsOf(kernel.schedule));
    const bool hasConversion = request.nd2nz == Nd2Nz::Auto
                                   ? kernel.converted == Nd2Nz::None || (isOpen && !asked.schedule)
                                   : request.nd2nz == kernel.converted;
    return hasSizes && hasSpans && hasOrder && hasSwitches && hasSchedule && hasConversion && !asked.sharesA &&
           fits(asked.team, kernel.team) && (method == WeightMethod::Auto || method == kernel.method);
}

/// Looks the product up. If its entry is to be used, `request` and `method` then ask for that kernel.
template <int = 0>
TableOutcome Consult(const TuningTable& table, const MatmulConfig& config, const Problem& stored,
                     const WeightScales& weights, KernelRequest& request, WeightMethod& method) {
    std::optional<TunedProduct> product = TunedProductOf(stored, weights, request.hasGraph);
    std::optional<uint32_t> index = product ? table.Find(*product) : std::nullopt;
    if (product && !index &&
        request.hasGraph) {  // Gemm's graphs add their own bias, and the tool's get it from the cube.
        product->hasBias = true;
        index = table.Find(*product);
    }
    if (!index) {
        return {TableUse::NotListed};
    }
    const TunedKernel& kernel = table.Entries()[*index].kernel;
    if (!Agrees(kernel, config, request, method)) {
        return {TableUse::Overridden, *index};
    }
    if (kernel.schedule.split != KSplit::None && !weights.scales.IsGiven() && !MaySplit(stored)) {
        return {TableUse::Refused, *index, {Rule::UnsafeSplit}};
    }
    request =
        Pinning(kernel, request, request.plan.switches.value_or(config.isDynamic ? Switches{} : SwitchesOf(config)));
    method = kernel.method;
    return {TableUse::Used, *index};
}
CUBEKIT_BUILT_ONCE(Consult);

}  // namespace detail
}  // namespace cubekit
