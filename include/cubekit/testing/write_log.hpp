// Which core and which line wrote each byte of GM.
#pragma once

#include <algorithm>
#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/emu/control/observation.hpp"
#include "cubekit/emu/emulator.hpp"
#include "cubekit/emu/instructions/description.hpp"

namespace cubekit::testing {

struct Writer {
    std::string call;  ///< Such as "DataCopyPad".
    std::string file;  ///< The user's line, however deep in the library the instruction was issued.
    uint32_t line = 0;
    std::string core;  ///< Such as "AIV 3".
};

/// Such as "DataCopyPad at add.asc:9 on AIV 3".
inline std::string ToString(const Writer& writer) {
    return writer.call + " at " + writer.file + ":" + std::to_string(writer.line) + " on " + writer.core;
}

/// Notes every instruction that writes GM, from its construction until Close or its end. Logs may be nested. A store
/// through a raw pointer is an instruction only under `cubekit-cc --instrument`.
class WriteLog {
public:
    static constexpr size_t kMaxWrites = size_t{1} << 20;

    WriteLog() : watcher_([this](const auto& core, const auto& instruction) { Read(core, instruction); }) {
        outerWatcher_ = detail::emu::SwapWatcher(&watcher_);
        outer_ = std::exchange(Slot(), this);
    }

    WriteLog(const WriteLog&) = delete;
    WriteLog& operator=(const WriteLog&) = delete;
    ~WriteLog() { Close(); }  // NOLINT(bugprone-exception-escape): it throws only inside a kernel.

    /// The innermost that is open; null if there is none.
    static const WriteLog* Current() { return Slot(); }

    /// It notes no more, and still answers.
    void Close() {
        if (std::exchange(isOpen_, false)) {
            detail::emu::SwapWatcher(outerWatcher_);
            Slot() = outer_;
        }
    }

    /// False after more than kMaxWrites. The log then knows no writer.
    bool IsComplete() const { return isComplete_; }

    /// The last instruction that wrote any of these bytes.
    std::optional<Writer> WriterOf(const void* address, uint64_t bytes = 1) const {
        const auto begin = reinterpret_cast<uint64_t>(address);
        const auto last = std::find_if(writes_.rbegin(), writes_.rend(),
                                       [&](const Write& write) { return write.Meets(begin, begin + bytes); });
        if (last == writes_.rend()) {
            return std::nullopt;
        }
        return Writer{last->name, last->site.file, last->site.line, detail::emu::NameOf(last->core)};
    }

private:
    struct Write {
        bool Meets(uint64_t begin, uint64_t end) const {
            if (address + pattern.End() <= begin || address + pattern.Begin() >= end) {
                return false;
            }
            bool meets = false;
            pattern.ForEachRun([&](int64_t offset) {
                meets = meets || (address + offset < end && address + offset + pattern.run > begin);
            });
            return meets;
        }

        uint64_t address;
        detail::emu::Pattern pattern;
        const char* name;
        detail::emu::Site site;
        detail::emu::CoreIdentity core;
    };

    static WriteLog*& Slot() {
        static WriteLog* current = nullptr;
        return current;
    }

    void Read(const detail::emu::CoreIdentity& core, const detail::emu::Description& instruction) {
        if (outerWatcher_ != nullptr) {
            (*outerWatcher_)(core, instruction);
        }
        for (const detail::emu::Access& access : instruction.accesses) {
            if (access.operand.space != detail::emu::Space::Gm || access.use == detail::emu::Use::Read) {
                continue;
            }
            const std::lock_guard<std::mutex> lock(mutex_);
            isComplete_ = isComplete_ && writes_.size() < kMaxWrites;
            if (isComplete_) {
                writes_.push_back({access.operand.address, access.pattern, instruction.name,
                                   detail::emu::UsersLine(instruction.site), core});
            } else {
                std::vector<Write>().swap(writes_);
            }
        }
    }

    detail::emu::Watcher watcher_;
    const detail::emu::Watcher* outerWatcher_ = nullptr;
    WriteLog* outer_ = nullptr;
    bool isOpen_ = true;
    std::mutex mutex_;  ///< Cores write from several threads at once.
    std::vector<Write> writes_;
    bool isComplete_ = true;
};

}  // namespace cubekit::testing
