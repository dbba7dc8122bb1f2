// A progress bar on standard error, for a terminal.
#pragma once

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <utility>

#include "cubekit/host/format.hpp"

namespace cubekit::tool {

/// Stays hidden in short runs, and erases itself when finished.
class ProgressBar {
public:
    explicit ProgressBar(double total) : total_(total) {}

    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { Finish(); }

    /// May be called from several threads.
    void Advance(uint64_t amount) {
        const uint64_t done = done_.fetch_add(amount) + amount;
        const std::unique_lock<std::mutex> lock(drawing_, std::try_to_lock);
        const Clock::time_point now = Clock::now();
        if (!isOnTerminal_ || !lock.owns_lock() || now < nextDrawing_) {
            return;
        }
        nextDrawing_ = now + kPeriod;
        isShown_ = true;
        const double share = std::clamp(static_cast<double>(done) / total_, 1e-6, 1.0);
        const double left = std::chrono::duration<double>(now - start_).count() * (1 - share) / share;
        fmt::print(stderr, "\r[{:<{}}] {:3.0f}%, {:.0f} s left\033[K",
                   std::string(static_cast<size_t>(share * kWidth), '#'), kWidth, 100 * share, left);
    }

    void Finish() {
        if (std::exchange(isShown_, false)) {
            std::fputs("\r\033[K", stderr);
        }
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr int kWidth = 40;
    static constexpr std::chrono::milliseconds kDelay{500};
    static constexpr std::chrono::milliseconds kPeriod{100};

    double total_;
    bool isOnTerminal_ = isatty(STDERR_FILENO) != 0;
    std::atomic<uint64_t> done_{0};
    std::mutex drawing_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point nextDrawing_ = start_ + kDelay;
    bool isShown_ = false;
};

}  // namespace cubekit::tool
