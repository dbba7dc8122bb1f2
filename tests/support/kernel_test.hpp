// What tests of kernels share: global memory that the host can read, and launches that return their findings.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>
#include <vector>

#include "cubekit/host/matrix.hpp"
#include "cubekit/testing/matchers.hpp"
#include "kernel_operator.h"

namespace cubekit::test {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::ElementsAreArray;
using testing::Finding;
using testing::FindingKind;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// An allocation of exactly `size` elements. On the host backend the host may touch it directly.
template <class T>
class Gm {
public:
    explicit Gm(const std::vector<T>& values) : memory_({1, static_cast<uint32_t>(values.size())}) {
        const size_t bytes = values.size() * sizeof(T);
        aclrtMemcpy(memory_.data, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    explicit Gm(size_t size, T value = T{}) : Gm(std::vector<T>(size, value)) {}

    /// U may be int4b_t for an allocation of bytes.
    template <class U = T>
    AscendC::GlobalTensor<U> Tensor() const {
        AscendC::GlobalTensor<U> tensor;
        tensor.SetGlobalBuffer(reinterpret_cast<U*>(memory_.data));
        return tensor;
    }

    T* Data() const { return memory_.data; }
    GM_ADDR Address() const { return AddressOf(memory_); }
    T& operator[](size_t index) const { return memory_.data[index]; }

    template <class U = T>
    std::vector<U> Values() const {
        return {memory_.data, memory_.data + memory_.shape.columns};
    }

private:
    Matrix<T> memory_;
};

/// The program of the library's tests sets this, in tests/project/strict_level_test.cpp.
inline bool& IsStrictProgram() {
    static bool isStrict = false;
    return isStrict;
}

/// What a test's settings start from.
inline testing::Settings UsualSettings() {
    testing::Settings settings;
    settings.strict = IsStrictProgram();
    if (CUBEKIT_FOR_950) {
        settings.chip = &testing::ChipNamed("950PR_9589");
    }
    return settings;
}

inline testing::Settings OnChip(const char* name) {
    testing::Settings settings = UsualSettings();
    settings.chip = &testing::ChipNamed(name);
    return settings;
}

inline testing::Settings WithoutAutoSync(testing::Settings settings = UsualSettings()) {
    settings.autoSync = false;
    return settings;
}

inline testing::Settings Strict(testing::Settings settings = UsualSettings()) {
    settings.strict = true;
    return settings;
}

/// For a test that is about a warning.
inline testing::Settings AtDefaultLevel(testing::Settings settings = UsualSettings()) {
    settings.strict = false;
    return settings;
}

/// Runs `body` on every core of a launch.
template <class Body>
[[nodiscard]] std::vector<Finding> RunKernel(KernelType type, uint32_t blocks, const Body& body,
                                             const testing::Settings& settings = UsualSettings()) {
    testing::Emulation emulation(settings);
    LaunchKernel({type, blocks}, body);
    aclrtSynchronizeStream(nullptr);
    return emulation.TakeFindings();
}

template <class Body>
[[nodiscard]] std::vector<Finding> RunOnCube(const Body& body, const testing::Settings& settings = UsualSettings()) {
    return RunKernel(KernelType::AicOnly, 1, body, settings);
}

template <class Body>
[[nodiscard]] std::vector<Finding> RunOnVector(const Body& body, const testing::Settings& settings = UsualSettings()) {
    return RunKernel(KernelType::AivOnly, 1, body, settings);
}

template <class Body>
[[nodiscard]] std::vector<Finding> RunOnCoupled(const Body& body) {
    return RunKernel(KernelType::AiCore, 1, body, OnChip("Ascend310P3"));
}

/// Orders everything before it on this core against everything after it.
inline void Fence(CUBEKIT_CALLER) { AscendC::PipeBarrier<PIPE_ALL>(site); }

/// Matches the findings of a launch that reported exactly one thing.
inline auto Reports(FindingKind kind, const std::string& text) { return testing::HasOnlyFinding(kind, text); }

}  // namespace cubekit::test
