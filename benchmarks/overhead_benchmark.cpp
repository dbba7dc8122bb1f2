// What a user pays before any arithmetic: a launch, and the compiler.
#include <fmt/format.h>

#include <cstdlib>
#include <thread>
#include <vector>

#include "benchmarks/speed_table.hpp"
#include "cubekit/testing/emulation.hpp"
#include "kernel_operator.h"

namespace cubekit::speed {
namespace {

void EmptyLaunch(benchmark::State& state) {
    constexpr int kRepeats = 20;
    constexpr uint32_t kBlocks = 24;
    const testing::Emulation emulation;
    const auto launch = [] {
        for (int i = 0; i < kRepeats; ++i) {
            LaunchKernel({KernelType::MixAic1To2, kBlocks}, [] {});
        }
    };
    const auto startThreads = [] {
        for (int i = 0; i < kRepeats; ++i) {
            std::vector<std::thread> threads(size_t{3} * kBlocks);
            for (std::thread& thread : threads) {
                thread = std::thread([] {});
            }
            for (std::thread& thread : threads) {
                thread.join();
            }
        }
    };
    Compare(state, "20 empty launches on 72 cores, checks on", "starting 72 threads as often", TimeOf(0.5), launch,
            startThreads);
}

BENCHMARK(EmptyLaunch)->Apply(InTurns<15>);

void CompileFirstExample(benchmark::State& state) {
    const auto run = [&](const std::string& command) {
        if (std::system(command.c_str()) != 0) {
            state.SkipWithError("the compiler failed");
        }
    };
    const std::string compile = fmt::format("'{}' -std=c++17 -O2 -c -o /dev/null", CUBEKIT_CXX_COMPILER);
    Compare(
        state, "compiling the first example at -O2", "a file with one GoogleTest test", TimeOf(3),
        [&] {
            run(fmt::format(
                "{0} {2} '-I{1}/include' '-I{1}/include/cubekit/ascendc' '{1}/examples/01_first_matmul.cpp'", compile,
                CUBEKIT_SOURCE_DIR, CUBEKIT_COMPILED_FLAGS));
        },
        [&] {
            run("printf '#include <gtest/gtest.h>\\nTEST(A, B) { EXPECT_EQ(1 + 1, 2); }\\n' | " + compile +
                " -x c++ -");
        });
}

BENCHMARK(CompileFirstExample)->Apply(InTurns<5>);

}  // namespace
}  // namespace cubekit::speed
