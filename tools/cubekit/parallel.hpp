// A loop whose turns are shared among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

namespace cubekit::tool {

/// Calls `work(i)` for each i below `count`. After an exception no more turns start, and it is thrown here.
template <class Work>
void ForEachInParallel(size_t count, size_t threads, const Work& work) {
    std::atomic<size_t> next{0};
    const auto takeTurns = [&] {
        try {
            for (size_t i = next++; i < count; i = next++) {
                work(i);
            }
        } catch (...) {
            next = count;
            throw;
        }
    };
    std::vector<std::future<void>> helpers;
    for (size_t i = 1; i < std::min(threads, count); ++i) {
        helpers.push_back(std::async(std::launch::async, takeTurns));
    }
    takeTurns();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
}

}  // namespace cubekit::tool
