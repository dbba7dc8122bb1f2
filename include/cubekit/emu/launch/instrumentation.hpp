// Defines the calls that `cubekit-cc --instrument` adds to a kernel. Only the compiled backend has them. Outside a
// kernel, and with the checks off, they change nothing but that variables start as zeros.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "cubekit/emu/launch/crash_guard.hpp"
#include "cubekit/emu/launch/issue.hpp"

namespace cubekit::detail::emu {

/// One such call, on a core whose checks are on.
class Probe {
public:
    /// `point` is null in a helper from a system header, whose work counts as that of the user's call.
    explicit Probe(const Point* point) : core_(cubekit_emu_thread()->core), isUsers_(point != nullptr) {
        if (core_ == nullptr || core_->checker == nullptr) {
            core_ = nullptr;
        } else if (point != nullptr) {
            core_->point = point;
        }
    }

    explicit operator bool() const { return core_ != nullptr && core_->point != nullptr; }

    const Point& At() const { return *core_->point; }
    StackLabels& Labels() const { return core_->labels; }
    bool IsOnStack(uint64_t address, uint64_t bytes) const { return Labels().Holds(address, bytes); }
    uint8_t* Buffer() const { return core_->loaded; }

    /// On the chip a local one is a small offset, so kernels keep it in fewer bits. Of one in GM they keep the low bits
    /// for its alignment, or for a distance.
    bool IsAddress(uint64_t value) const {
        return IsInBuffers(value) || core_->Launch().globalMemory.OwnerOf(value).bytes != 0;
    }

    void Report(Label label, const char* use) const {
        if (label != 0) {
            Labels().Report(label, SiteOf(At()), use, core_->state.identity, core_->Launch().findings);
        }
    }

    /// Does the access as an instruction if it is to GM, UB or SSBuffer. False if it is to any other memory.
    bool Access(uint64_t address, Label addressLabel, uint64_t bytes, void* into, const void* from,
                bool isVolatile) const {
        const Site site = SiteOf(At());
        Operand operand = OperandAt(Space::Ub, address);
        const uint64_t shared =
            address - reinterpret_cast<uint64_t>(core_->MemoryOf({Space::SsBuffer}).Values(Space::SsBuffer));
        if (shared < LocalMemory::kSlotBytes) {
            operand = {Space::SsBuffer, shared};
        } else if (operand.address == address || core_->Memory().Capacity(Space::Ub) == 0) {
            if (address < kNullBytes) {
                Report(addressLabel, "a pointer");
                core_->Report(Severity::Error, FindingKind::Crash, site,
                              fmt::format("{} crashes at {}", core_->Launch().KernelName(),
                                          DescribeWildAddress(*core_, address)));
                core_->Stop();
            }
            if (core_->Launch().globalMemory.OwnerOf(address).bytes == 0) {
                CheckHostAddress(address);
                return false;
            }
            operand = {Space::Gm, address};
        }
        Report(addressLabel, "a pointer");
        Issue(ScalarAccess{"a raw pointer", operand, static_cast<uint32_t>(bytes), into, from, false, true, true,
                           isVolatile},
              site);
        return true;
    }

private:
    /// A kernel that a card could launch has nothing on the host but its variables and its constants.
    void CheckHostAddress(uint64_t address) const {
        const LaunchRequest& request = core_->Launch().request;
        const auto holds = [&](const Segment& segment) { return address - segment.begin < segment.bytes; };
        std::vector<Segment>& known = core_->segments;
        if (!isUsers_ || !request.isPortable || request.kernel == nullptr || HasSanitizer() || IsInBuffers(address) ||
            std::any_of(known.begin(), known.end(), holds)) {
            return;
        }
        if (const Segment segment = SegmentAt(address); segment.bytes != 0) {
            known.push_back(segment);
        } else {
            Warn(FindingKind::Bounds, SiteOf(At()),
                 "a raw pointer leads to the host's memory, where the chip faults; copy the data to memory from "
                 "aclrtMalloc");
        }
    }

    bool IsInBuffers(uint64_t value) const {
        return value - reinterpret_cast<uint64_t>(core_->Memory().Values(Space{0})) <
               LocalMemory::kSlotBytes * kSpaceCount;
    }

    Core* core_;
    bool isUsers_;
};

struct Loaded {
    uint64_t address;  ///< From which the kernel is to load.
    uint64_t label;
};

// NOLINTBEGIN(misc-definitions-in-headers, readability-identifier-naming): the plugin calls them by these names.
extern "C" {

/// `bytes` is at most 16.
Loaded cubekit_load(const Point* point, uint64_t address, Label addressLabel, uint64_t bytes, uint32_t isVolatile) {
    const Probe probe(point);
    if (!probe) {
        return {address, 0};
    }
    if (probe.IsOnStack(address, bytes)) {
        return {address, probe.Labels().Load(probe.At(), address, bytes)};
    }
    const bool isDone = probe.Access(address, addressLabel, bytes, probe.Buffer(), nullptr, isVolatile != 0);
    return {isDone ? reinterpret_cast<uint64_t>(probe.Buffer()) : address, 0};
}

/// Returns the address to which the kernel is to store. `value` holds the bytes if there are at most 8.
uint64_t cubekit_store(const Point* point, uint64_t address, Label addressLabel, uint64_t bytes, uint64_t value,
                       Label label) {
    const Probe probe(point);
    if (probe && probe.IsOnStack(address, bytes)) {
        probe.Labels().Set(address, bytes, label);
    } else if (probe && bytes <= sizeof value && probe.Access(address, addressLabel, bytes, nullptr, &value, false)) {
        return reinterpret_cast<uint64_t>(probe.Buffer());
    }
    return address;
}

void cubekit_copy_labels(uint64_t to, uint64_t from, uint64_t bytes) {
    if (const Probe probe(nullptr); probe && probe.IsOnStack(to, bytes)) {
        if (probe.IsOnStack(from, bytes)) {
            probe.Labels().Of(std::min(to, from), 0);  // So that the labels do not move between the next two calls.
            std::memmove(probe.Labels().Of(to, bytes), probe.Labels().Of(from, bytes), bytes * sizeof(Label));
        } else {
            probe.Labels().Set(to, bytes, 0);
        }
    }
}

/// Takes the place of memcpy and memmove.
void cubekit_copy(const Point* point, uint64_t to, uint64_t from, Label addressLabel, uint64_t bytes) {
    const Probe probe(point);
    const void* source = reinterpret_cast<const void*>(from);
    if (probe && bytes != 0) {
        cubekit_copy_labels(to, from, bytes);
        if (!probe.IsOnStack(from, bytes)) {
            probe.Access(from, addressLabel, bytes, nullptr, nullptr, false);
        }
        if (!probe.IsOnStack(to, bytes) && probe.Access(to, addressLabel, bytes, nullptr, source, false)) {
            return;
        }
    }
    std::memmove(reinterpret_cast<void*>(to), source, bytes);
}

/// Comes after memset.
void cubekit_filled(const Point* point, uint64_t address, Label addressLabel, uint64_t bytes) {
    if (const Probe probe(point); probe && probe.IsOnStack(address, bytes)) {
        probe.Labels().Set(address, bytes, 0);
    } else if (probe && bytes != 0) {
        probe.Access(address, addressLabel, bytes, nullptr, reinterpret_cast<const void*>(address), false);
    }
}

/// A variable of the user's begins its life.
void cubekit_declare(const Point* point, uint64_t address, uint64_t bytes) {
    std::memset(reinterpret_cast<void*>(address), 0, bytes);
    if (const Probe probe(point); probe && probe.IsOnStack(address, bytes)) {
        probe.Labels().Set(address, bytes, StackLabels::kUntouched);
        if (const uint64_t live = probe.Labels().AddArrays(address, point->detail); live > kChipStackBytes) {
            Warn(FindingKind::Capacity, SiteOf(*point),
                 "with {}, the kernel's arrays have {} bytes, and the chip's stack has {}; put large ones in UB",
                 {point->name, live, kChipStackBytes});
        }
    }
}

/// A variable ends its life, or code that has no instrumentation may write it.
void cubekit_forget(uint64_t address, uint64_t bytes) {
    if (const Probe probe(nullptr); probe && probe.IsOnStack(address, bytes)) {
        probe.Labels().DropArrays(address);
        probe.Labels().Set(address, bytes, 0);
    }
}

/// Such code is given a plain pointer, and may now or later write any amount through it.
void cubekit_escape(uint64_t address) {
    constexpr uint64_t kReach = 1024;
    const Probe probe(nullptr);
    for (uint64_t at = address; probe && at < address + kReach && probe.IsOnStack(at, 1); ++at) {
        Label& label = *probe.Labels().Of(at, 1);
        label = label == StackLabels::kUntouched ? 0 : label;
    }
}

void cubekit_enter(const Point* point) { const Probe probe(point); }

/// The label of a variable that lives in a register, before it is set.
Label cubekit_unset(const Point* point) {
    const Probe probe(point);
    return probe ? probe.Labels().Unset(*point) : 0;
}

/// The label of `exact` in point->detail bits. A value that fits them as either signed or unsigned has lost nothing.
Label cubekit_narrow(const Point* point, Overflow how, int64_t exact, Label label) {
    const int64_t half = int64_t{1} << (point->detail - 1);
    if (exact >= -half && exact < (how == Overflow::SignedWrap ? half : 2 * half)) {
        return label;
    }
    const Probe probe(point);
    const bool isFirst = probe && label <= kUnsetLabels && !probe.IsAddress(static_cast<uint64_t>(exact));
    return isFirst ? std::max(label, probe.Labels().Overflowed(*point, how, exact)) : label;
}

/// A value reaches a branch, or a parameter of the API.
void cubekit_use(const Point* point, Label label) {
    if ((label & point->detail) != 0) {
        if (const Probe probe(point); probe) {
            probe.Report(label & point->detail, point->name);
        }
    }
}

/// The same for a parameter that is passed by reference. If that is one constant number, `number` names it.
void cubekit_use_object(const Point* point, uint64_t address, uint64_t bytes, const Point* number) {
    if (const Probe probe(point); probe && probe.IsOnStack(address, bytes)) {
        const Label label = number != nullptr ? probe.Labels().Load(*number, address, bytes)
                                              : probe.Labels().Greatest(address, bytes, point->detail);
        probe.Report(label & point->detail, point->name);
    }
}

}  // extern "C"
// NOLINTEND(misc-definitions-in-headers, readability-identifier-naming)

}  // namespace cubekit::detail::emu
