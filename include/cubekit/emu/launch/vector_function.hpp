// A vector function while it runs: its scope, its way to UB, and the one instruction that it becomes at its end.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/emu/check/barrier_audit.hpp"
#include "cubekit/emu/instructions/carries.hpp"
#include "cubekit/emu/instructions/register_costs.hpp"
#include "cubekit/emu/launch/issue.hpp"

// NOLINTBEGIN(misc-definitions-in-headers): in the compiled form only backend.cpp includes this.
namespace cubekit::detail::emu {

/// Each core has one, which serves all of its functions in turn.
class VectorFunction final : public FunctionHook {
public:
    using Value = LaneFlow::Value;

    explicit VectorFunction(Core& running)
        : core(running),
          hasUnit(running.state.identity.kind != CoreKind::Cube),
          computes(hasUnit && running.Launch().computes),
          isChecked(computes && running.checker != nullptr),
          ub(running.Memory().Values(Space::Ub)),
          ubBytes(running.state.instructions->capacity.ub + running.state.instructions->reservedUbBytes) {}

    static VectorFunction& OfRunningCore() {
        Core& running = RunningCore();
        if (running.function == nullptr) {
            running.function = std::make_unique<VectorFunction>(running);
        }
        return static_cast<VectorFunction&>(*running.function);
    }

    /// Starts a call. Outside any scope it opens a function, which lasts until the core's next instruction.
    static VectorFunction& Enter(const char* name, Site site, RegisterId first = {}, RegisterId second = {}) {
        VectorFunction& function = OfRunningCore();
        if (!function.core.isInFunction) {
            function.Start(nullptr, site);
        }
        function.site_ = function.site_.line != 0 ? function.site_ : site;
        function.callName = name;
        function.callSite = site;
        function.registers_[0] = first;
        function.registers_[1] = second;
        return function;
    }

    /// asc_vf_call knows neither a name nor a line, so the function's own scope supplies them.
    void Open(const char* name, Site site) {
        if (depth_++ == 0) {
            End();
            Start(name, site);
        } else if (site_.line == 0) {
            name_ = name;
            site_ = site;
        }
    }

    void Close() {
        if (--depth_ == 0) {
            End();
        }
    }

    void End() override {
        if (!std::exchange(core.isInFunction, false) || !hasUnit) {
            return;
        }
        Description& whole = description_;
        whole.Reset(core.Locate(site_.line != 0 ? site_ : core.Launch().site));
        DescribeVector(name_ != nullptr ? name_ : "a vector function", DataType::None, ports.Cycles(), whole);
        whole.rate = Rate::Cycles;
        ++core.state.issued;
        core.isAfterBarrier = false;
        core.isTakingEffect = true;
        if (isChecked) {
            Judge();
            log_.Describe(whole);
            CheckReservedBytes(whole);
            core.checker->Issue(whole, false);
            core.checker->Begin(whole);
        }
        Retire(core, whole);
        core.isTakingEffect = false;
    }

    bool Takes(const Description& instruction) override {
        const bool isScalar = instruction.pipe == Pipe::S && instruction.sync.kind == Sync::Kind::None;
        if (depth_ == 0) {
            End();
        } else if (!isScalar) {
            Fail(FindingKind::Unsupported, instruction.site,
                 "{} stands inside a vector function, which can only work on registers; call it before or after",
                 {instruction.name});
        } else if (hasUnit && instruction.accesses.size() == 1 && instruction.accesses[0].operand.space == Space::Ub) {
            Admit(core, instruction);
            LogScalar(instruction, instruction.accesses[0]);
            return true;
        }
        return false;
    }

    void Order(uint8_t earlier, uint8_t later) {
        ports.Drain();
        if (isChecked) {
            log_.barriers.push_back({static_cast<uint32_t>(log_.touches.size()), flow.Count(), earlier, later});
        }
    }

    /// The offset in UB that a pointer stands for. Stops the core unless it is aligned.
    uint64_t AddressOf(uint64_t pointer, uint32_t alignment) const {
        const uint64_t offset = pointer - reinterpret_cast<uint64_t>(ub);
        const uint64_t address = offset + LocalMemory::kSlotBytes < 2 * LocalMemory::kSlotBytes ? offset : pointer;
        if ((address & (alignment - 1)) != 0 && hasUnit) {
            Fail(FindingKind::Alignment, callSite, "{}: the address is byte {} of UB, which is not a multiple of {}{}",
                 {callName, address, alignment, alignment == kBlockBytes ? "; Load and Store take any address" : ""});
        }
        return address;
    }

    // What follows is for a function that computes. With the checks off, all tags are constant.

    /// Call before the result is begun.
    Value ValueOf(uint64_t tag) { return flow.ValueOf(tag == kUnsetTag && isChecked ? MakeJunk() : tag); }

    Value ValueOf(const MaskRegister* mask) { return mask != nullptr ? ValueOf(mask->tag) : LaneFlow::kConstant; }

    /// `dst` may be a source.
    void Permute(Register& dst, const LaneMap& map, const Register& first, const Register* second = nullptr) {
        const Value values[] = {ValueOf(first.tag), second != nullptr ? ValueOf(second->tag) : LaneFlow::kConstant};
        map.Apply(dst.bytes, first.bytes, second != nullptr ? second->bytes : nullptr);
        dst.tag = kConstantTag;
        if (isChecked) {
            flow.Begin();
            flow.FeedMapped(values[0], values[1], map);
            dst.tag = flow.End();
        }
    }

    /// Starts a value that Read then fills.
    void BeginLoad(Register& dst) { dst.tag = isChecked ? flow.TagOf(flow.Begin(true)) : kConstantTag; }

    /// Into `count` bytes from byte `first` of the register that was begun last.
    void Read(Register& dst, uint32_t first, uint64_t address, uint32_t count) {
        if (address >= ubBytes) {
            FailOutside("reads", address, count);
        }
        std::memcpy(dst.bytes + first, ub + address, count);
        if (!isChecked) {
            return;
        }
        const Value value = flow.ValueOf(dst.tag);
        const auto inside = static_cast<uint32_t>(std::min<uint64_t>(count, ubBytes - address));
        if (inside != count) {
            Doubt(FindingKind::Bounds, value, ByteSet::Range(first + inside, first + count),
                  fmt::format("{} reads bytes {} to {} of UB, which has {} bytes, and those beyond its end are used",
                              callName, address, address + count, ubBytes));
        }
        DoubtCarriedBytes(value, first, address, inside);
        Log(kVectorLoads, address - first, ByteSet::Range(first, first + inside), value);
        if (const Footprint bytes(address, inside); !Shadow().IsClean(Space::Ub, bytes)) {
            LoadJunk(bytes, first);
        }
    }

    /// The register's first byte would go to `address`.
    void Write(uint64_t address, const Register& src, const ByteSet& bytes) {
        Announce(address, src, bytes);
        bytes.ForEachRun(
            [&](uint32_t begin, uint32_t end) { std::memcpy(ub + (address + begin), src.bytes + begin, end - begin); });
    }

    /// All of Write but the bytes' move.
    void Announce(uint64_t address, const Register& src, const ByteSet& bytes) {
        if (bytes.IsEmpty()) {
            return;
        }
        if (const uint64_t begin = address + bytes.Next(0); begin >= ubBytes || address + bytes.End() > ubBytes) {
            FailOutside("writes", begin, address + bytes.End() - begin);
        }
        if (!isChecked) {
            return;
        }
        const Value value = ValueOf(src.tag);
        flow.Need(value, bytes);
        Log(kVectorStores, address, bytes, value);
        const uint8_t* ids = flow.ShadowOf(value);
        bytes.ForEachRun([&](uint32_t begin, uint32_t end) {
            const Footprint run(address + begin, end - begin);
            if (ids == nullptr || IsZero(ids + begin, end - begin)) {
                Shadow().MarkWritten(Space::Ub, run);
            } else {
                Shadow().StoreJunk(run, ids + begin, src.bytes + begin);
            }
        });
    }

    /// Reports an error at the function's end, if any of these bytes of the value turn out to be used.
    void Doubt(FindingKind kind, Value value, const ByteSet& bytes, std::string message) {
        doubts_.push_back({kind, value, bytes, callSite, std::move(message)});
    }

    ShadowNames<Origin>& Origins() const { return core.Launch().checker->origins; }

    Core& core;
    const bool hasUnit;
    const bool computes;  ///< Otherwise it only counts cycles.
    const bool isChecked;
    uint8_t* const ub;
    const uint64_t ubBytes;  ///< With the part that the compiler keeps for itself.
    const char* callName = "";
    Site callSite;
    IssuePorts ports;
    LaneFlow flow;
    Carries carries;

private:
    struct Doubted {
        FindingKind kind;
        Value value;
        ByteSet bytes;
        Site site;
        std::string message;
    };

    void Start(const char* name, Site site) {
        const Site known = site.line != 0 ? site : core.Launch().site;
        Require(&Isa::vectorRegisters, known, "a vector function");
        if (!core.Launch().topology.HasVector()) {
            Fail(FindingKind::WrongCore, known,
                 "a vector function needs a vector unit, but the kernel's type is {}; declare it mixed",
                 {NameOf(core.Launch().request.type)});
        }
        if (hasUnit) {
            core.AwaitQueue(Pipe::V, known);
            core.Memory().Reach(Space::Ub, ubBytes);
        }
        name_ = name;
        site_ = site;
        ports = IssuePorts();
        flow.Reset();
        log_.Reset();
        doubts_.clear();
        carries.Reset();
        core.isInFunction = true;
    }

    /// Returns the tag of a value for a register that was never set.
    uint64_t MakeJunk() {
        Origin origin{core.Locate(callSite), callName, Space::Ub, false};
        origin.isRegister = true;
        flow.Begin();
        std::memset(flow.OwnShadow(), Origins().IdOf(origin), kRegisterBytes);
        return flow.End();
    }

    LocalShadow& Shadow() const { return core.checker->OwnShadow(); }

    [[noreturn]] void FailOutside(const char* verb, uint64_t address, uint64_t count) const {
        if (address + UINT32_MAX > uint64_t{2} * UINT32_MAX) {
            Fail(FindingKind::Bounds, callSite,
                 "{} {} through a pointer that is not into UB; take it from a LocalTensor's GetPhyAddr",
                 {callName, verb});
        }
        Fail(FindingKind::Bounds, callSite, "{} {} bytes {} to {} of UB, which has {} bytes",
             {callName, verb, address, address + count, ubBytes});
    }

    void Log(uint8_t kind, uint64_t address, const ByteSet& bytes, Value value) {
        log_.touches.push_back({static_cast<int64_t>(address),
                                bytes,
                                value,
                                log_.LineOf(callName, core.Locate(callSite), kind),
                                {registers_[0], registers_[1]}});
    }

    void LogScalar(const Description& instruction, const Access& access) {
        Enter(instruction.name, instruction.site);
        for (uint64_t done = 0; isChecked && done < access.pattern.run; done += kRegisterBytes) {
            const auto count = static_cast<uint32_t>(std::min<uint64_t>(access.pattern.run - done, kRegisterBytes));
            Log(access.use == Use::Read ? kScalarLoads : kScalarStores, access.operand.address + done,
                ByteSet::Range(0, count), LaneFlow::kConstant);
        }
    }

    /// No barrier helps a load of bytes that an unaligned store still holds back.
    void DoubtCarriedBytes(Value value, uint32_t first, uint64_t address, uint32_t count) {
        for (const Carry& carry : carries.All()) {
            ByteSet stale;
            for (uint32_t rest = carry.pending; rest != 0; rest &= rest - 1) {
                const uint64_t offset = carry.storedBlock + static_cast<uint64_t>(__builtin_ctz(rest)) - address;
                if (offset < count) {
                    stale.AddBits(first + static_cast<uint32_t>(offset), 1);
                }
            }
            if (!stale.IsEmpty()) {
                Doubt(
                    FindingKind::Unpaired, value, stale,
                    fmt::format("{} reads the old value of UB byte {}, which {} at {} has left in its unaligned "
                                "register; put StoreUnAlignPost, and then LocalMemBar, before this",
                                callName, address + stale.Next(0) - first, carry.storeName, LineText(carry.storeSite)));
            }
        }
    }

    void LoadJunk(const Footprint& bytes, uint32_t first) {
        Shadow().SpellOut(Space::Ub, bytes);
        if (core.Memory().IsExposed(Space::Ub)) {
            Shadow().AllowForRawWrites(Space::Ub, bytes);
        }
        const uint8_t* ids = core.Memory().Shadow(Space::Ub);
        const uint8_t own = Origins().IdOf({core.Locate(callSite), callName, Space::Ub, false});
        std::replace_copy(ids + bytes.begin, ids + bytes.end, flow.OwnShadow() + first, kUnwritten, own);
        Shadow().Summarise(Space::Ub, bytes);
    }

    /// The vendor's own samples reach there, and work as long as no register spills.
    void CheckReservedBytes(const Description& whole) const {
        const uint64_t capacity = core.Memory().Capacity(Space::Ub);
        for (const Access& access : whole.accesses) {
            if (const uint64_t end = Footprint(access).end; end > capacity) {
                core.Report(Severity::Warning, FindingKind::Bounds, access.source->site,
                            fmt::format("{} reaches byte {} of UB, which has {} bytes for a kernel; the compiler keeps "
                                        "the rest, and may spill registers there",
                                        access.source->name, end, capacity));
            }
        }
    }

    /// The findings that concern the function alone.
    void Judge() {
        flow.Solve();
        for (Doubted& doubt : doubts_) {
            if (!(flow.Needed(doubt.value) & doubt.bytes).IsEmpty()) {
                core.Report(Severity::Error, doubt.kind, core.Locate(doubt.site), std::move(doubt.message));
            }
        }
        for (const Carry& carry : carries.All()) {
            if (carry.pending != 0) {
                core.Report(Severity::Error, FindingKind::Unpaired, core.Locate(carry.storeSite),
                            fmt::format("the last {} bytes of this {} never reach UB: they are still in its unaligned "
                                        "register when the vector function ends; add StoreUnAlignPost",
                                        __builtin_popcount(carry.pending), carry.storeName));
            }
        }
        log_.ForEachOverrun(core.checker->pointerExtents, [this](const AccessSource& store, uint64_t end,
                                                                 uint64_t limit) {
            core.Report(Severity::Warning, FindingKind::Bounds, store.site,
                        fmt::format("{} writes up to byte {} of UB through a tensor's pointer, but that tensor ends at "
                                    "byte {}, so it overwrites what lies behind; check the mask and the loop's count",
                                    store.name, end, limit));
        });
        log_.KeepNeeded(flow);
        audit_.Run(log_, flow, ubBytes, [this](const Location& later, const Location& earlier, std::string message) {
            core.Launch().findings.Add(Severity::Warning, FindingKind::Race, later, &core.state.identity,
                                       std::move(message), earlier);
        });
    }

    uint32_t depth_ = 0;  ///< Of scopes. It is 0 in a function that a call has opened.
    const char* name_ = nullptr;
    Site site_;
    RegisterId registers_[2];  ///< Those that the current call loads or stores.
    FunctionLog log_;
    BarrierAudit audit_;
    Description description_;
    std::vector<Doubted> doubts_;
};

CUBEKIT_EMU_API bool OpenVectorFunction(const char* name, Site site) {
    VectorFunction& function = VectorFunction::OfRunningCore();
    function.Open(name, site);
    return function.hasUnit;
}

CUBEKIT_EMU_API void CloseVectorFunction() { VectorFunction::OfRunningCore().Close(); }

CUBEKIT_EMU_API void OrderAccesses(uint8_t earlier, uint8_t later, Site site) {
    VectorFunction& function = VectorFunction::Enter("LocalMemBar", site);
    if (const auto& drops = function.core.Launch().dropsSync) {
        Description barrier;
        barrier.Reset(function.core.Locate(site));
        barrier.name = function.callName;
        barrier.pipe = Pipe::V;
        if (drops(function.core.state.identity, barrier)) {
            return;
        }
    }
    function.Order(earlier, later);
}

}  // namespace cubekit::detail::emu
// NOLINTEND(misc-definitions-in-headers)
