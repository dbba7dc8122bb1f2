#include "tests/support/kernel_test.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace cubekit::test {
namespace {

using platform_ascendc::CoreMemType;
using platform_ascendc::PlatformAscendC;
using platform_ascendc::PlatformAscendCManager;

std::vector<uint32_t> CoreCountsOf(const PlatformAscendC& chip) {
    return {chip.GetCoreNum(), chip.GetCoreNumAic(), chip.GetCoreNumAiv(), chip.GetCoreNumVector()};
}

uint64_t MemoryOf(const PlatformAscendC& chip, CoreMemType type) {
    uint64_t bytes = 0;
    chip.GetCoreMemSize(type, bytes);
    return bytes;
}

TEST(PlatformInfo, DescribesASeparatedChip) {
    PlatformAscendC chip = *PlatformAscendCManager::GetInstance("Ascend910B1");
    EXPECT_THAT(CoreCountsOf(chip), ElementsAre(48, 24, 48, 0));
    EXPECT_EQ(chip.GetSocVersion(), platform_ascendc::SocVersion::ASCEND910B);
    EXPECT_EQ(chip.GetCurNpuArch(), NpuArch::DAV_2201);
    EXPECT_EQ(chip.GetLibApiWorkSpaceSize(), 16U << 20);
    EXPECT_EQ(chip.GetResGroupBarrierWorkSpaceSize(), 1U << 20);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::L1), 524032U);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::L0_C), 128U << 10);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::HBM), uint64_t{64} << 30);
    chip.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_32K);
    chip.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::UB), 196352U - 16384);
}

TEST(PlatformInfo, DescribesThe950) {
    const PlatformAscendC chip = *PlatformAscendCManager::GetInstance("Ascend950DT_9592");
    EXPECT_THAT(CoreCountsOf(chip), ElementsAre(72, 36, 72, 0));
    EXPECT_EQ(chip.GetSocVersion(), platform_ascendc::SocVersion::ASCEND950);
    EXPECT_EQ(chip.GetCurNpuArch(), NpuArch::DAV_3510);
    EXPECT_EQ(chip.GetVecRegLen(), 256U);
    EXPECT_EQ(PlatformAscendCManager::GetInstance("Ascend910B1")->GetVecRegLen(), 0U);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::UB), 253952U);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::L1), 524288U);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::BT), 4096U);

    // Shipped matmul tilers tell this chip by what its bias table takes.
    const fe::PlatFormInfos info{FindChip("950PR_9589")};
    std::string types;
    EXPECT_TRUE(info.GetPlatformRes("AICoreintrinsicDtypeMap", "Intrinsic_data_move_l12bt", types));
    EXPECT_NE(types.find("bf16"), std::string::npos);
    EXPECT_EQ(info.ShortName(), "Ascend950");
}

TEST(PlatformInfo, DescribesTheEmulatedChipByDefault) {
    const testing::Emulation emulation(OnChip("Ascend310P3"));
    const PlatformAscendC chip(nullptr);
    EXPECT_THAT(CoreCountsOf(chip), ElementsAre(8, 8, 8, 7));
    EXPECT_EQ(chip.GetSocVersion(), platform_ascendc::SocVersion::ASCEND310P);
    EXPECT_EQ(chip.GetLibApiWorkSpaceSize(), 2U << 20);
    EXPECT_EQ(chip.GetResGroupBarrierWorkSpaceSize(), UINT32_MAX);
    EXPECT_EQ(MemoryOf(chip, CoreMemType::UB), 256U << 10);
    EXPECT_EQ(PlatformAscendCManager::GetInstance()->GetCurNpuArch(), NpuArch::DAV_2002);
    EXPECT_EQ(PlatformAscendCManager::GetInstance("NoSuchChip"), nullptr);
}

TEST(PlatformInfo, TurnsSlicesIntoBlocks) {
    const PlatformAscendC chip(nullptr);
    EXPECT_EQ(chip.CalcTschNumBlocks(47, 24, 48), 24U);
    EXPECT_EQ(chip.CalcTschNumBlocks(49, 24, 48), 0U);
    EXPECT_EQ(chip.CalcTschNumBlocks(5, 4, 0), 5U);
    EXPECT_EQ(chip.CalcTschBlockDim(5, 0, 4), 5U);
}

}  // namespace
}  // namespace cubekit::test
