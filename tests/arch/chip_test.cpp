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

}  // namespace
}  // namespace cubekit
