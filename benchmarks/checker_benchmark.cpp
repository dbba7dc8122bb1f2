// What the checker costs: beside an earlier version of itself, with --instrument, among many allocations,
// and in vector registers.
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "benchmarks/speed_table.hpp"
#include "cubekit/testing/emulation.hpp"
#include "kernel_operator.h"

namespace cubekit::speed {
namespace {

struct Kind {
    const char* argument;
    const char* description;
};

constexpr Kind kKinds[] = {{"product", "two 2048^3 half products"},
                           {"tiles", "a vector kernel in tiles of 1 KiB"},
                           {"raw", "262,144 loads and stores through raw pointers"}};

/// A source of this folder, as that command builds it. Empty if it does not.
std::string ProgramOf(const std::string& compiler, const char* source = "checked_work.asc") {
    static std::map<std::string, std::string> programs;
    const auto [at, isNew] = programs.try_emplace(compiler);
    const std::string path = fmt::format("{}/checked_work_{}", CUBEKIT_BINARY_DIR, programs.size());
    const std::string build =
        fmt::format("{} -O2 '{}/benchmarks/{}' -o '{}'", compiler, CUBEKIT_SOURCE_DIR, source, path);
    if (isNew && std::system(build.c_str()) == 0) {
        at->second = path;
    }
    return at->second;
}

std::function<void()> RunnerOf(benchmark::State& state, const std::string& program, const char* argument) {
    return [&state, command = fmt::format("CUBEKIT_THREADS=1 '{}' {}", program, argument)] {
        if (std::system(command.c_str()) != 0) {
            state.SkipWithError("the program did not build, or failed");
        }
    };
}

void ComparePrograms(benchmark::State& state, const std::string& ours, const std::string& peer, const char* how,
                     const char* peerName, Target target) {
    const Kind& kind = kKinds[state.range(0)];
    Compare(state, fmt::format("{}, {}", kind.description, how), peerName, target,
            RunnerOf(state, ProgramOf(ours), kind.argument), RunnerOf(state, ProgramOf(peer), kind.argument));
}

void EarlierChecks(benchmark::State& state) {
    const char* earlier = std::getenv("CUBEKIT_EARLIER_CC");
    if (earlier == nullptr) {
        state.SkipWithError("CUBEKIT_EARLIER_CC names no cubekit-cc to compare with");
        return;
    }
    ComparePrograms(state, "'" CUBEKIT_CC_PATH "'", earlier, "checks on", "the earlier cubekit", TimeOf(1.05));
}

void Instrumented(benchmark::State& state) {
    ComparePrograms(state, "'" CUBEKIT_CC_PATH "' --instrument", "'" CUBEKIT_CC_PATH "' --prefer-clang",
                    "with --instrument", "without", kNoTarget);
}

void Registers(benchmark::State& state) {
    const std::string program = ProgramOf("'" CUBEKIT_CC_PATH "' --npu-arch=dav-3510", "register_gelu.asc");
    Compare(state, "a GELU in the 950's registers, checks on", "the same in tensor calls", TimeOf(3),
            RunnerOf(state, program, "registers"), RunnerOf(state, program, "tensors"));
}

BENCHMARK(Registers)->Apply(InTurns<7>);
BENCHMARK(EarlierChecks)->DenseRange(0, 1)->Apply(InTurns<31>);
BENCHMARK(Instrumented)->DenseRange(0, 2)->Apply(InTurns<7>);

/// The launches' own time, while `count` allocations of 256 bytes live.
double LaunchSecondsAmong(size_t count) {
    std::vector<void*> blocks(count);
    for (void*& block : blocks) {
        aclrtMalloc(&block, 256, ACL_MEM_MALLOC_HUGE_FIRST);
    }
    const auto kernel = [&] {
        AscendC::GlobalTensor<float> gm;
        gm.SetGlobalBuffer(static_cast<float*>(blocks[count - 1 - AscendC::GetBlockIdx()]));
        const AscendC::LocalTensor<float> ub(AscendC::TPosition::VECCALC, 0, 64);
        AscendC::Duplicate(ub, 1.0F, 64);
        AscendC::PipeBarrier<PIPE_ALL>();
        AscendC::DataCopy(gm, ub, 64);
    };
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < 1000; ++i) {
        LaunchKernel({KernelType::AivOnly, 8}, kernel);
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    for (void* block : blocks) {
        aclrtFree(block);
    }
    return seconds.count();
}

void ManyAllocations(benchmark::State& state) {
    const testing::Emulation emulation;
    double many = 0;
    double few = 0;
    for ([[maybe_unused]] auto turn : state) {
        const double seconds = LaunchSecondsAmong(100'000);
        state.SetIterationTime(seconds);
        many += seconds;
        few += LaunchSecondsAmong(100);
    }
    const auto turns = static_cast<double>(state.iterations());
    AddRow("a small launch among 100,000 allocations", "among 100", many / turns, few / turns, "ms", many / few,
           TimeOf(2));
}

BENCHMARK(ManyAllocations)->Apply(InTurns<5>);

}  // namespace
}  // namespace cubekit::speed
