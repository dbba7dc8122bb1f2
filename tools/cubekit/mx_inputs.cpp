#include "tools/cubekit/mx_inputs.hpp"

#include <vector>

#include "tools/cubekit/random.hpp"

namespace cubekit::tool {
namespace {

/// The file's blocks along K: one for each 32 elements, or one more to complete the last pair, as on a card.
uint32_t BlocksIn(const SideInput& scales, bool isA, const Problem& problem, uint32_t count) {
    const uint32_t plain = detail::CeilDiv(problem.shape.k, kMxBlock);
    const uint32_t padded = detail::AlignUp(plain, 2);
    const std::optional<NpyHeader>& header = scales.File().Header();
    if (header) {
        const size_t rank = header->shape.size();
        return rank >= 2 && header->shape[rank - (isA ? 1 : 2)] == padded ? padded : plain;
    }
    // A size that fits both is read as plain.
    const auto fits = [&](uint32_t blocks) {
        const uint64_t one = uint64_t{blocks} * (isA ? problem.shape.m : problem.shape.n);
        return scales.Elements() == one || scales.Elements() == one * count;
    };
    return fits(padded) && !fits(plain) ? padded : plain;
}

}  // namespace

void MxInput::Settle(const std::string& path, Problem& problem) {
    const bool isA = side_ == detail::Side::A;
    const Storage& operand = StorageOf(side_, problem);
    bool isShared = operand.groupStride == 0;
    blocks_ = detail::CeilDiv(problem.shape.k, kMxBlock);
    if (!path.empty()) {
        const SideInput& scales = file_.emplace(isA ? "--a-scales" : "--b-scales", path, DataType::E8M0, false);
        if (scales.Type() != DataType::E8M0) {
            throw InputError("{}: it holds {}, and MX scales are the bits of e8m0 in uint8; 127 stands for 1",
                             scales.File().Label(), NameOf(scales.Type()));
        }
        const uint32_t count = HasOneForEachProduct(side_, problem.groups) ? problem.groups.count : 1;
        blocks_ = BlocksIn(scales, isA, problem, count);
        const MatrixShape shape = isA ? MatrixShape{problem.shape.m, blocks_} : MatrixShape{blocks_, problem.shape.n};
        isShared = scales.Expect(isA ? "a table of M by K / 32" : "a table of K / 32 by N", shape, count) == 0;
    }
    Storage& stored = isA ? problem.scalesA : problem.scalesB;
    stored = {DataType::E8M0, operand.transposed};
    stored.groupStride = isShared ? 0 : detail::ScaleMatrixOf(side_, problem).Elements();
}

void MxInput::Load(const Problem& problem, uint64_t seed, uint8_t* pairs) const {
    const bool isA = side_ == detail::Side::A;
    const uint32_t outers = isA ? problem.shape.m : problem.shape.n;
    const uint32_t matrices = detail::ScalesOf(side_, problem).groupStride != 0 ? problem.groups.count : 1;
    std::vector<uint8_t> plain(uint64_t{matrices} * blocks_ * outers);
    if (file_) {
        file_->ReadInto(DataType::E8M0, plain.data(), plain.size());
    } else {
        FillRandom(DataType::E8M0, plain.data(), plain.size(), SeedOf(isA ? Draw::ScalesA : Draw::ScalesB, seed));
    }
    // The scale that only completes a pair stays 0, so that a NaN there cannot spoil the sum.
    const uint32_t used = detail::CeilDiv(problem.shape.k, kMxBlock);
    for (uint32_t group = 0; group < matrices; ++group) {
        const uint8_t* table = plain.data() + uint64_t{group} * blocks_ * outers;
        for (uint32_t outer = 0; outer < outers; ++outer) {
            for (uint32_t block = 0; block < used; ++block) {
                const uint64_t from = isA ? uint64_t{outer} * blocks_ + block : uint64_t{block} * outers + outer;
                pairs[ScaleOffset(side_, problem, group, block, outer)] = table[from];
            }
        }
    }
}

}  // namespace cubekit::tool
