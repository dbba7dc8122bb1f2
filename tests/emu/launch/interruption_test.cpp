// Another thread ends a launch that would not end.
#include <atomic>
#include <chrono>
#include <thread>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test::interruption {
namespace {

/// Runs `step` for ever on the first cores of many, and interrupts it.
template <class Step>
std::vector<Finding> Interrupted(const Step& step, bool byForce) {
    std::atomic<int> spinning{0};
    std::atomic<bool> isOver{false};
    std::thread other([&] {
        while (!isOver) {
            std::this_thread::sleep_for(std::chrono::milliseconds(2));
            if (spinning == 2) {
                detail::emu::InterruptLaunch(byForce);
            }
        }
    });
    testing::Settings settings;
    settings.threads = 2;
    const auto kernel = [&] {
        for (++spinning; !isOver;) {
            step();
        }
    };
    std::vector<Finding> findings = RunKernel(KernelType::AivOnly, 1000, kernel, settings);
    isOver = true;
    other.join();
    return findings;
}

TEST(Interruption, StopsEachCoreAtItsNextInstruction) {
    EXPECT_THAT(Interrupted([] { Fence(); }, false), Reports(FindingKind::Launch, "interrupted"));
    EXPECT_THAT(RunOnVector([] { Fence(); }), IsEmpty());
}

TEST(Interruption, ByForceStopsALoopThatIssuesNothing) {
    EXPECT_THAT(Interrupted([] {}, true), Reports(FindingKind::Launch, "interrupted"));
    EXPECT_THAT(RunOnVector([] { Fence(); }), IsEmpty());
}

}  // namespace
}  // namespace cubekit::test::interruption
