// What a stream capture has kept.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <vector>

#include "cubekit/emu/isa/capture.hpp"
#include "cubekit/emu/launch/process.hpp"

namespace cubekit::detail::emu {

struct CapturedModel {
    struct Task {
        const char* name;
        void* stream;
        std::function<Error(void* executingStream)> run;
        Site site;
    };

    /// For each stream, how many of its tasks come before a point.
    using Progress = std::map<void*, size_t>;

    void Add(Task task) {
        ++streams[task.stream][task.stream];
        tasks.push_back(std::move(task));
    }

    /// In the order of the calls. A wait comes after its record, so this order satisfies every event.
    std::vector<Task> tasks;
    void* origin = nullptr;  ///< The stream on which the capture began.
    CaptureMode mode = CaptureMode::Global;
    const ThreadView* thread = nullptr;
    bool isInvalidated = false;
    // Both are empty once the capture has ended.
    std::map<void*, Progress> streams;
    std::map<void*, Progress> events;
};

}  // namespace cubekit::detail::emu
