// The packed words here are written out from the two formats' definitions.
#include "cubekit/host/repack.hpp"

#include <gmock/gmock.h>

namespace cubekit::test::repack {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<uint32_t>;

/// The signed weight of input k and output n.
int WeightAt(const RepackedLayer& layer, uint32_t k, uint32_t n) {
    const auto byte = static_cast<uint8_t>(layer.weights[n * layer.weightShape.columns + k / 2]);
    return ((byte >> k % 2 * 4 & 15) ^ 8) - 8;
}

TEST(Repack, GptqPacksAlongKAndStoresZerosLessOne) {
    Words qweight(8, 0x88888888);
    qweight[1] = 0xf0e12345;
    const RepackedLayer layer = Repack({Packing::Gptq, 4, 8, 8}, qweight, Words{0xf7777e07});
    std::vector<int> column;
    for (uint32_t k = 0; k < 8; ++k) {
        column.push_back(WeightAt(layer, k, 1));
        EXPECT_EQ(WeightAt(layer, k, 2), 0);
    }
    EXPECT_THAT(column, ElementsAre(-3, -4, -5, -6, -7, 6, -8, 7));
    EXPECT_THAT(layer.zeros, ElementsAre(0, -7, 7, 0, 0, 0, 0, -8));  // A zero point of 0 is stored as 15.
    EXPECT_THAT(Repack({Packing::GptqV2, 4, 8, 8}, qweight, Words{0xf7777e07}).zeros,
                ElementsAre(-1, -8, 6, -1, -1, -1, -1, 7));
    EXPECT_TRUE(layer.inputOrder.empty());
}

TEST(Repack, GptqTakesEightBits) {
    const RepackedLayer layer =
        Repack({Packing::Gptq, 8, 4, 4}, std::vector<int32_t>{0x00ff8180, 0, 0, -1}, Words{0x007f7f80});
    EXPECT_THAT(layer.weights,
                ElementsAre(0, 1, 127, -128, -128, -128, -128, -128, -128, -128, -128, -128, 127, 127, 127, 127));
    EXPECT_THAT(layer.zeros, ElementsAre(1, 0, 0, -127));
}

TEST(Repack, AwqPacksAlongNWithTheEvenColumnsFirst) {
    const RepackedLayer layer = Repack({Packing::Awq, 4, 2, 8}, Words{0x75316420, 0xfdb9eca8}, Words{0x75316420});
    for (uint32_t n = 0; n < 8; ++n) {
        EXPECT_EQ(WeightAt(layer, 0, n), static_cast<int>(n) - 8);
        EXPECT_EQ(WeightAt(layer, 1, n), static_cast<int>(n));
    }
    EXPECT_THAT(layer.zeros, ElementsAre(-8, -7, -6, -5, -4, -3, -2, -1));
}

TEST(Repack, ReorderedInputsAreSortedIntoTheirGroups) {
    const RepackedLayer layer =
        Repack({Packing::GptqV2, 4, 8, 8, 3, {2, 0, 1, 1, 0, 2, 0, 1}}, Words(8, 0xfedcba98), Words(3, 0));
    EXPECT_THAT(layer.inputOrder, ElementsAre(1, 4, 6, 2, 3, 7, 0, 5));
    EXPECT_EQ(layer.tableShape.rows, 3);
    for (uint32_t k = 0; k < 8; ++k) {
        EXPECT_EQ(WeightAt(layer, k, 5), layer.inputOrder[k]);
    }
}

TEST(Repack, WhatDoesNotSuitTheLayerIsRefusedByName) {
    const auto refuses = [](const PackedLayer& layer, size_t weights, size_t zeros, const char* text) {
        EXPECT_THAT([&] { return Repack(layer, Words(weights), Words(zeros)); },
                    ::testing::ThrowsMessage<std::invalid_argument>(HasSubstr(text)));
    };
    refuses({Packing::Gptq, 3, 32, 32}, 96, 3, "its weights have 3 bits");
    refuses({Packing::Awq, 8, 32, 32}, 256, 8, "its weights have 8 bits");
    refuses({Packing::Gptq, 4, 12, 8}, 12, 1, "K must be a multiple of 8");
    refuses({Packing::Gptq, 4, 16, 8}, 8, 1, "qweight has 8 words, and its shape needs 16");
    refuses({Packing::Awq, 4, 64, 8, 32}, 64, 1, "qzeros has 1 words, and its shape needs 2");
    refuses({Packing::Gptq, 4, 8, 8, 4, {0, 1}}, 8, 2, "g_idx has 2 entries");
    refuses({Packing::Gptq, 4, 8, 8, 4, {0, 0, 0, 1, 1, 1, 1, 1}}, 8, 2, "from group 0 on");
}

}  // namespace
}  // namespace cubekit::test::repack
