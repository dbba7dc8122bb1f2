// What the high-level vector calls share: their temporary space, and the rule against overlaps.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/pipe.hpp"

namespace cubekit::detail::emu {

/// The temporary space of a call that was given none.
inline AscendC::LocalTensor<uint8_t> FreeUb(Site site) {
    AscendC::LocalTensor<uint8_t> rest;
    AscendC::PopStackBuffer<uint8_t, AscendC::TPosition::LCM>(rest, site);
    return rest;
}

/// What stands for the registers of a chip whose calls loop over them.
inline AscendC::TBuffAddr RegisterSpace() {
    AscendC::TBuffAddr space;
    space.logicPos = static_cast<uint8_t>(AscendC::TPosition::VECCALC);
    space.bufferAddr = kRegisterSpace;
    space.dataLen = kRegisterSpaceBytes;
    return space;
}

/// Lives through a call that is made of basic ones, and says where it may keep values: in registers if the chip has
/// them, and otherwise in `given` or, without that, in the free UB.
class WorkSpace {
public:
    WorkSpace(const AscendC::LocalTensor<uint8_t>* given, Site site) : wasInCall_(State().isInHighLevelCall) {
        if (ChipIsa().tensorCallsLoop) {
            State().isInHighLevelCall = true;
            bytes_.address_ = RegisterSpace();
        } else {
            bytes_ = given != nullptr ? *given : FreeUb(site);
        }
    }
    WorkSpace(const WorkSpace&) = delete;
    WorkSpace& operator=(const WorkSpace&) = delete;
    ~WorkSpace() { State().isInHighLevelCall = wasInCall_; }

    const AscendC::LocalTensor<uint8_t>& Bytes() const { return bytes_; }

private:
    bool wasInCall_;
    AscendC::LocalTensor<uint8_t> bytes_;
};

/// The part of a tensor in UB that a call touches.
struct UbSpan {
    UbSpan(const char* name, uint64_t address, uint64_t bytes) : role(name), begin(address), end(address + bytes) {}

    template <class T>
    UbSpan(const char* name, const AscendC::LocalTensor<T>& tensor, uint64_t elements)
        : UbSpan(name, tensor.address_.bufferAddr, elements * sizeof(T)) {}

    const char* role;
    uint64_t begin;
    uint64_t end;
};

/// What the reference and shipped kernels say of a high-level call whose dst starts where a source does.
enum class InPlace : uint8_t {
    Allowed,
    Tolerated,  ///< The call's page forbids it, but shipped kernels do it.
    Forbidden,
};

/// Any other overlap of the two is forbidden.
inline void ExpectApart(Site site, const char* call, const UbSpan& dst, const UbSpan& src, InPlace inPlace) {
    const InPlace verdict = dst.begin == src.begin ? inPlace : InPlace::Forbidden;
    if (Max(dst.begin, src.begin) < Min(dst.end, src.end) && verdict != InPlace::Allowed) {
        (verdict == InPlace::Tolerated ? ReportIfStrict : Warn)(
            FindingKind::Parameter, site,
            "{}: {} at bytes {} to {} overlaps {} at bytes {} to {}; this call needs them {}",
            {call, dst.role, dst.begin, dst.end, src.role, src.begin, src.end,
             inPlace == InPlace::Allowed ? "the same or apart" : "apart"});
    }
}

inline void RequireApart(Site site, const char* call, const UbSpan& a, const UbSpan& b) {
    if (Max(a.begin, b.begin) < Min(a.end, b.end)) {
        Fail(FindingKind::Parameter, site, "{}: {} at bytes {} to {} must not overlap {} at bytes {} to {}",
             {call, a.role, a.begin, a.end, b.role, b.begin, b.end});
    }
}

/// The first `elements` of the temporary space, which must stay clear of the call's operands.
template <class T>
AscendC::LocalTensor<T> TakeTemporary(Site site, const char* call, const AscendC::LocalTensor<uint8_t>& tmp,
                                      uint32_t elements, const UbSpan& dst, const UbSpan& src) {
    const uint64_t bytes = uint64_t{elements} * sizeof(T);
    if (tmp.GetLength() < bytes) {
        Fail(FindingKind::Capacity, site, "{}: the temporary space has {} bytes, and needs at least {}",
             {call, tmp.GetLength(), bytes});
    }
    const UbSpan used("the temporary space", tmp, bytes);
    RequireApart(site, call, used, dst);
    RequireApart(site, call, used, src);
    return tmp.ReinterpretCast<T>();
}

}  // namespace cubekit::detail::emu
