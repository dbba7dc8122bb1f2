// The edges and the shrinking of cubekit::testing's sweeps, so that both languages find the same smallest shape.
#include "cubekit/testing/sweep.hpp"
#include "tools/python/extension/binding.hpp"

namespace cubekit::python {
namespace {

/// Its name, its lowest and highest size, and its step.
using Range = std::tuple<std::string, int64_t, int64_t, int64_t>;
using detail::Sizes;

std::vector<testing::Dimension> DimensionsOf(const std::vector<Range>& ranges) {
    std::vector<testing::Dimension> dimensions;
    dimensions.reserve(ranges.size());
    for (const auto& [name, low, high, step] : ranges) {
        dimensions.push_back({name, low, high, step});
    }
    return dimensions;
}

void Shrink(const std::vector<Range>& ranges, const std::vector<std::string>& names, const Sizes& tiles, size_t chip,
            const Sizes& sizes, const nb::callable& fails) {
    std::vector<const Chip*> chips;
    chips.reserve(names.size());
    for (const std::string& name : names) {
        chips.push_back(&testing::ChipNamed(name));
    }
    const auto test = [&](const testing::Point& point) { return nb::cast<bool>(fails(point.chip, point.sizes)); };
    detail::Shrinker(DimensionsOf(ranges), chips, tiles, test).Shrink({chip, sizes});
}

nb::object NamedCase(const std::vector<Range>& ranges, const std::string& usual) {
    const std::vector<testing::Dimension> dimensions = DimensionsOf(ranges);
    const std::optional<testing::Case> named = detail::CaseFromEnvironment(dimensions, testing::ChipNamed(usual));
    if (!named) {
        return nb::none();
    }
    nb::list sizes;
    for (const testing::Dimension& dimension : dimensions) {
        sizes.append(named->SizeOf(dimension.name));
    }
    return nb::make_tuple(named->GetChip().name, sizes);
}

}  // namespace

void BindSweeps(nb::module_& module) {
    module.def("check_ranges", [](const std::vector<Range>& ranges, const Sizes& tiles) {
        detail::CheckRanges(DimensionsOf(ranges), tiles);
    });
    module.def("edges",
               [](const Range& range, const std::string& chip, const Sizes& tiles, double volume, double most) {
                   const testing::Dimension within = detail::Within(DimensionsOf({range})[0], volume, most);
                   return std::pair(within.high, detail::EdgesOf(within, testing::ChipNamed(chip), tiles));
               });
    module.def("shrink", Shrink);
    module.def("named_case", NamedCase);
}

}  // namespace cubekit::python
