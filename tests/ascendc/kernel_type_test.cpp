#include <mutex>
#include <set>

#include "tests/support/kernel_test.hpp"
#include "tikicpulib.h"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// The block indices seen, for each value of g_coreType.
struct Roll {
    std::mutex mutex;
    std::multiset<int64_t> seen[3];
    std::set<int64_t> blockCounts;
};

void Answer(Roll* roll) {
    const std::lock_guard<std::mutex> lock(roll->mutex);
    roll->seen[g_coreType].insert(GetBlockIdx());
    roll->blockCounts.insert(GetBlockNum());
}

// The macro stands in every kind of place, some of which are never reached.
// clang-format off
void AivFirst(Roll* r) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); Answer(r); }
void AicLast(Roll* r) { Answer(r); KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); }
void Aiv10InBranch(Roll* r) { Answer(r); if (r == nullptr) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); } }
void Aic10AfterReturn(Roll* r) { Answer(r); return; KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_0); }
void Mix11InLoop(Roll* r) { Answer(r); for (int i = 0; i < 2; ++i) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); } }
template <class T, int kUnused>
void Mix12Template(T* r) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); Answer(r); }
void AiCoresOnly(Roll* r) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AICORE); Answer(r); }
void WithVectorCores(Roll* r) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_VECTOR_CORE); Answer(r); }
namespace north { void Twin(Roll* r) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); Answer(r); } }
namespace south { void Twin(Roll* r) { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); Answer(r); } }
// clang-format on

void KeyedWithDefault(Roll* roll) {
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_2);
    Answer(roll);
}

void KeyLeftOut(Roll* roll) {
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);
    if (TILING_KEY_IS(1) || TILING_KEY_IS(2)) {
        Answer(roll);
    }
}

void OneKeyOnly(Roll* roll) {
    KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);
    Answer(roll);
}

void TwoDefaults(Roll* roll) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    Answer(roll);
}

constexpr const char* kSeparatedChip = "Ascend910B1";
constexpr const char* kCoupledChip = "Ascend310P3";

/// What a launch started, as "2 AIC 4 AIV", or else its first finding.
template <class Launcher>
std::string CallRoll(const char* chip, uint32_t blocks, const Launcher& launch) {
    testing::Emulation emulation(OnChip(chip));
    Roll roll;
    const int32_t error = launch(&roll);
    aclrtSynchronizeStream(nullptr);
    std::string text;
    for (const auto& [kind, name] : {std::pair{AIC, " AIC"}, {AIV, " AIV"}, {MIX, " coupled"}}) {
        int64_t next = 0;
        for (const int64_t index : roll.seen[kind]) {
            EXPECT_EQ(index, next++) << name;
        }
        text += next == 0 ? "" : (text.empty() ? "" : " ") + std::to_string(next) + name;
    }
    EXPECT_THAT(roll.blockCounts, Each(blocks));
    const std::vector<Finding> findings = emulation.TakeFindings();
    EXPECT_EQ(error == 0, findings.empty());
    EXPECT_EQ(text.empty(), !findings.empty());
    return findings.empty() ? text : ToString(findings[0]);
}

template <class Kernel>
std::string Started(const char* chip, uint32_t blocks, const Kernel& kernel) {
    return CallRoll(chip, blocks, [&](Roll* roll) { return LaunchKernel(blocks, kernel, roll); });
}

#define STARTED_BY_KEY(kernel, key)                      \
    CallRoll(kSeparatedChip, 3, [](Roll* roll) {         \
        ICPU_SET_TILING_KEY(key);                        \
        const auto error = ICPU_RUN_KF(kernel, 3, roll); \
        ICPU_SET_TILING_KEY(0);                          \
        return error;                                    \
    })

TEST(KernelTypes, SeparatedTypesStartTheirCoresAndOnlyOnSeparatedChips) {
    const auto check = [](const auto& kernel, const std::string& type, const char* cores) {
        EXPECT_EQ(Started(kSeparatedChip, 10, kernel), cores);
        EXPECT_THAT(Started(kCoupledChip, 2, kernel), AllOf(HasSubstr(type), HasSubstr("needs the separated")));
    };
    check(CUBEKIT_KERNEL(AivFirst), "AIV_ONLY", "10 AIV");
    check(CUBEKIT_KERNEL(AicLast), "AIC_ONLY", "10 AIC");
    check(CUBEKIT_KERNEL(Aiv10InBranch), "MIX_AIV_1_0", "10 AIV");
    check(CUBEKIT_KERNEL(Aic10AfterReturn), "MIX_AIC_1_0", "10 AIC");
    check(CUBEKIT_KERNEL(Mix11InLoop), "MIX_AIC_1_1", "10 AIC 10 AIV");
    check(CUBEKIT_KERNEL(Mix12Template<Roll, 1>), "MIX_AIC_1_2", "10 AIC 20 AIV");
}

TEST(KernelTypes, CoupledTypesStartTheirCoresAndOnlyOnCoupledChips) {
    EXPECT_EQ(Started(kCoupledChip, 5, CUBEKIT_KERNEL(AiCoresOnly)), "5 coupled");
    EXPECT_EQ(Started(kCoupledChip, 10, CUBEKIT_KERNEL(WithVectorCores)), "10 coupled");
    EXPECT_THAT(Started(kSeparatedChip, 5, CUBEKIT_KERNEL(AiCoresOnly)), HasSubstr("needs the coupled"));
    EXPECT_THAT(Started(kSeparatedChip, 5, CUBEKIT_KERNEL(WithVectorCores)), HasSubstr("needs the coupled"));
}

TEST(KernelTypes, VectorCoresStartOnlyAfterEveryAiCore) {
    const auto vectorCores = [](KernelType type, uint32_t blocks) {
        const auto note = [](Roll* roll) {
            if (emu::State().identity.kind == emu::CoreKind::Vector) {
                Answer(roll);
            }
        };
        Roll roll;
        EXPECT_THAT(RunKernel(
                        type, blocks, [&] { note(&roll); }, OnChip(kCoupledChip)),
                    IsEmpty());
        return roll.seen[MIX];
    };
    EXPECT_THAT(vectorCores(KernelType::MixVectorCore, 8), IsEmpty());
    EXPECT_THAT(vectorCores(KernelType::MixVectorCore, 10), ElementsAre(8, 9));
    EXPECT_THAT(vectorCores(KernelType::AiCore, 10), IsEmpty());
}

TEST(KernelTypes, ReservedTypesStartNowhere) {
    for (const char* chip : {kSeparatedChip, kCoupledChip}) {
        for (const KernelType type : {KernelType::VectorCore, KernelType::MixAiCore}) {
            EXPECT_THAT(RunKernel(
                            type, 1, [] {}, OnChip(chip)),
                        Reports(FindingKind::Launch, "reserved"));
        }
    }
}

TEST(KernelTypes, NamespacesTellKernelsApart) {
    EXPECT_EQ(Started(kSeparatedChip, 2, CUBEKIT_KERNEL(north::Twin)), "2 AIC");
    EXPECT_EQ(Started(kSeparatedChip, 2, CUBEKIT_KERNEL(::cubekit::test::south::Twin)), "2 AIV");
    using south::Twin;
    EXPECT_THAT(Started(kSeparatedChip, 2, CUBEKIT_KERNEL(Twin)), HasSubstr("share the name"));
}

TEST(KernelTypes, TheTypeOfAKeyBeatsTheDefault) {
    EXPECT_EQ(STARTED_BY_KEY(KeyedWithDefault, 1), "3 AIC");
    EXPECT_EQ(STARTED_BY_KEY(KeyedWithDefault, 2), "3 AIC 6 AIV");
    EXPECT_EQ(STARTED_BY_KEY(KeyedWithDefault, 3), "3 AIV");
}

TEST(KernelTypes, WithNoDefaultEveryKeyNeedsAType) {
    EXPECT_THAT(STARTED_BY_KEY(KeyLeftOut, 1), HasSubstr("tiling key 2 has no kernel type"));
    EXPECT_EQ(STARTED_BY_KEY(OneKeyOnly, 1), "3 AIC");
    EXPECT_THAT(STARTED_BY_KEY(OneKeyOnly, 4), HasSubstr("tiling key 4 has no kernel type"));
}

TEST(KernelTypes, UnusableDeclarationsAreRefused) {
    EXPECT_THAT(Started(kSeparatedChip, 1, CUBEKIT_KERNEL(KeyedWithDefault)), HasSubstr("needs a tiling key"));
    EXPECT_THAT(Started(kSeparatedChip, 1, CUBEKIT_KERNEL(TwoDefaults)),
                AllOf(HasSubstr("kernel_type_test.cpp:"), HasSubstr("declared both")));
}

TEST(KernelTypes, TheWorkMustSuitTheType) {
    const auto vectorWork = [] { Duplicate(LocalTensor<float>(TPosition::VECCALC, 0, 8), 1.0F, 8); };
    const auto cubeWork = [] {
        MmadParams params;
        params.m = params.n = params.k = 16;
        Mmad(LocalTensor<float>(TPosition::CO1, 0, 256), LocalTensor<half>(TPosition::A2, 0, 256),
             LocalTensor<half>(TPosition::B2, 0, 256), params);
    };
    const auto names = [](const char* type) {
        return ElementsAre(::testing::Field(&Finding::message, HasSubstr(type)));
    };
    EXPECT_THAT(RunKernel(KernelType::AicOnly, 1, vectorWork), names("AIC_ONLY"));
    EXPECT_THAT(RunKernel(KernelType::MixAic1To0, 1, vectorWork), names("MIX_AIC_1_0"));
    EXPECT_THAT(RunKernel(KernelType::AivOnly, 1, cubeWork), names("AIV_ONLY"));
    EXPECT_THAT(RunKernel(KernelType::MixAiv1To0, 1, cubeWork), names("MIX_AIV_1_0"));
    EXPECT_THAT(RunKernel(KernelType::MixVectorCore, 1, cubeWork, OnChip(kCoupledChip)), names("MIX_VECTOR_CORE"));
}

}  // namespace
}  // namespace cubekit::test
