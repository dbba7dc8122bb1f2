#include "cubekit/arch/chip.hpp"

#include <gmock/gmock.h>

namespace cubekit {
namespace {

TEST(FindChip, AcceptsAnyCaseWithOrWithoutThePrefix) {
    EXPECT_STREQ(FindChip("ascend910b4")->name, "Ascend910B4");
    EXPECT_STREQ(FindChip("910B4-1")->name, "Ascend910B4-1");
    EXPECT_EQ(FindChip("910_9372")->cubeCores, 20U);
}

TEST(FindChip, RefusesAPartOfAName) {
    for (const char* name : {"", "Ascend", "910B", "910B11"}) {
        EXPECT_EQ(FindChip(name), nullptr) << name;
    }
}

TEST(Chips, HaveTheFiguresOfThePlatformFiles) {
    const auto figuresOf = [](const char* name) {
        const Chip* chip = FindChip(name);
        return chip == nullptr ? std::vector<uint64_t>{}
                               : std::vector<uint64_t>{chip->architecture.npuArch,  chip->cubeCores,
                                                       chip->vectorCores,           chip->megahertz,
                                                       uint64_t{chip->l2MiB} << 20, chip->memoryBytes};
    };
    using ::testing::ElementsAre;
    EXPECT_THAT(figuresOf("310P1"), ElementsAre(2002, 10, 8, 1060, 16777216, 24000000000));
    EXPECT_THAT(figuresOf("310P3"), ElementsAre(2002, 8, 7, 1060, 16777216, 24000000000));
    EXPECT_THAT(figuresOf("310P5"), ElementsAre(2002, 8, 7, 800, 16777216, 24000000000));
    EXPECT_THAT(figuresOf("310P7"), ElementsAre(2002, 8, 7, 550, 16777216, 24000000000));
    EXPECT_THAT(figuresOf("910_9362"), ElementsAre(2201, 20, 40, 1500, 176160768, 68719476736));
    EXPECT_THAT(figuresOf("910_9363"), ElementsAre(2201, 20, 40, 1500, 176160768, 34359738368));
}

}  // namespace
}  // namespace cubekit
