// How a high-level call issues its instructions.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "cubekit/ascendc/advanced/spans.hpp"
#include "cubekit/ascendc/advanced/temporary_sizes.hpp"
#include "cubekit/ascendc/emulated/global_sync.hpp"
#include "cubekit/ascendc/emulated/high_level.hpp"
#include "cubekit/ascendc/emulated/vector_mask.hpp"
#include "cubekit/emu/isa/matrix_functions.hpp"

namespace cubekit::detail::emu::adv {

/// The names in a list such as "dst, src", each as a string of its own.
template <uint32_t kLength>
struct NameList {
    constexpr explicit NameList(const char (&list)[kLength]) {
        for (uint32_t i = 0; i < kLength; ++i) {
            text[i] = list[i] == ',' || list[i] == ' ' ? '\0' : list[i];
        }
    }

    char text[kLength] = {};
};

/// One high-level call in progress. Its instructions carry the call's name and the user's line, and each step is
/// ordered after the last, so the call is right without automatic sync.
class Steps {
public:
    /// Without `given`, the temporary space is the UB that the TPipe has not handed out. On a chip whose calls loop
    /// over registers, neither that nor `given` is touched.
    Steps(const char* name, Site site, const AscendC::TBuffAddr* given = nullptr)
        : name_(name), site_(site), given_(given), wasInCall_(std::exchange(State().isInHighLevelCall, true)) {
        if (HasRegisters()) {
            size_.most = kRegisterSpaceBytes / 2;
            Open();
        } else {
            AscendC::SetMaskNorm();
            AscendC::ResetMask();
        }
        Barrier();
    }

    Steps(const Steps&) = delete;
    Steps& operator=(const Steps&) = delete;

    /// The chip may use all of the least temporary space, so no data that the user left there may survive.
    ~Steps() {
        const uint32_t words = static_cast<uint32_t>(Min(size_.least, temporary_.address.dataLen)) / 4;
        if (words > highWater_ / 4 && !overlaps_) {
            Apply(VectorOp::Fill, words - highWater_ / 4, temporary_[highWater_].As(DataType::U32), UINT32_MAX);
        }
        ToVector();
        State().isInHighLevelCall = wasInCall_;
    }

    const char* Name() const { return name_; }
    Site Caller() const { return site_; }
    static bool HasRegisters() { return ChipIsa().tensorCallsLoop; }

    /// A loop over registers has read an element before it writes that, whatever the call's page forbids.
    static InPlace ByElement(InPlace stated) {
        return stated == InPlace::Forbidden && HasRegisters() ? InPlace::Tolerated : stated;
    }

    /// `names` is the text of a NameList that outlasts the launch. A scalar may stand among the tensors.
    template <class... Parameters>
    void NameParameters(const char* names, const Parameters&... parameters) {
        static_assert(sizeof...(Parameters) <= kMaxParameters);
        uint32_t index = 0;
        ((parameters_[index++] = IdentityOf(parameters)), ...);
        parameterNames_ = names;
    }

    /// What a finding calls the span.
    const char* RoleOf(const Span& span) const {
        if (span.isTemporary) {
            return TemporaryName();
        }
        const char* name = parameterNames_;
        for (uint32_t i = 0; i < kMaxParameters && parameters_[i] != nullptr; ++i) {
            for (; *name == '\0'; ++name) {
            }
            if (parameters_[i] == span.parameter) {
                return name;
            }
            name += __builtin_strlen(name);
        }
        return "an operand";
    }

    // Checks.

    void RequireRange(const char* what, int64_t value, int64_t low, int64_t high = UINT32_MAX) const {
        emu::RequireRange(site_, name_, what, value, low, high);
    }

    void RequireMultiple(const char* what, int64_t value, int64_t multiple) const {
        emu::RequireMultiple(site_, name_, what, value, multiple);
    }

    void Warn(FindingKind kind, const char* text) const {
        char message[256];
        __builtin_snprintf(message, sizeof message, "%s: %s", name_, text);
        emu::Warn(kind, site_, message);
    }

    /// The counts are the elements that the call touches. An operand that it does not have passes.
    void ExpectApart(const Span& dst, uint64_t dstCount, const Span& src, uint64_t srcCount,
                     InPlace inPlace = InPlace::Forbidden) const {
        if (dst.Exists() && src.Exists()) {
            emu::ExpectApart(site_, name_, {"dst", dst.address.bufferAddr, dst.Bytes(dstCount)},
                             {"a source", src.address.bufferAddr, src.Bytes(srcCount)}, inPlace);
        }
    }

    // The temporary space.

    /// Says what the vendor's call needs on a chip without registers. With less than that, this one goes on for as long
    /// as it can.
    void Reserve(TemporarySize size) {
        if (HasRegisters()) {
            return;
        }
        size_ = size;
        if (size.most != 0) {
            Open();
            ExpectBytes(temporary_.address.dataLen, size.least);
        }
    }

    /// Says what it needs although the chip has registers.
    void ExpectGiven(uint64_t least) const {
        if (given_ != nullptr) {
            ExpectBytes(given_->dataLen, least);
        }
    }

    /// The bytes that may still be taken.
    uint32_t Room() const {
        const auto usable = static_cast<uint32_t>(Min(size_.most, temporary_.address.dataLen));
        return usable / kBlockBytes * kBlockBytes - Min(taken_, usable / kBlockBytes * kBlockBytes);
    }

    Span Take(DataType type, uint64_t elements) {
        const uint64_t end = taken_ + AlignUp(BytesOf(type, elements), kBlockBytes);
        if (end == taken_) {
            return temporary_.As(type);
        }
        Open();
        if (end > AlignUp(temporary_.address.dataLen, kBlockBytes)) {
            Fail(FindingKind::Capacity, site_, "{}: {} has {} bytes, and needs at least {}",
                 {name_, TemporaryName(), temporary_.address.dataLen, Max(end, size_.least)});
        }
        const Span taken = temporary_[taken_].As(type);
        taken_ = static_cast<uint32_t>(end);
        highWater_ = Max(highWater_, taken_);
        return taken;
    }

    /// Gives back what is taken while it lives.
    class Scope {
    public:
        explicit Scope(Steps& steps) : steps_(steps), taken_(steps.taken_) {}
        Scope(const Scope&) = delete;
        Scope& operator=(const Scope&) = delete;
        ~Scope() { steps_.taken_ = taken_; }

    private:
        Steps& steps_;
        uint32_t taken_;
    };

    // Instructions.

    /// dst = op(a, b), in as few instructions as the strides allow. Fill takes its value from `a`.
    void Apply(VectorOp op, Extent extent, const Rows& dst, const Rows& a, const Rows& b = {},
               Rounding rounding = Rounding::Default) {
        if (extent.rows == 0 || extent.columns == 0) {
            return;
        }
        uint32_t lanes = kMaxLanes;
        bool isDense = true;
        bool isNz = false;
        bool stridesFit = true;
        for (const Rows* operand : {&dst, &a, &b}) {
            if (operand->span.Exists()) {
                lanes = Min(lanes, operand->span.PerRepeat());
                isNz = isNz || operand->stripPitch != 0;
                isDense = isDense && operand->pitch == extent.columns && !operand->isBroadcast;
                stridesFit = stridesFit && operand->pitch / operand->span.PerBlock() <= UINT8_MAX;
            }
        }
        Elementwise step{name_, op};
        step.rounding = rounding;
        step.scalar = op == VectorOp::Fill ? WordOf(a.scalar, dst.span.type) : WordOf(b.scalar, a.span.type);
        const uint32_t width = isNz ? kFractalRows : lanes;
        if (!isNz && (isDense || extent.rows == 1)) {
            IssueRun(step, lanes, extent.rows * extent.columns, dst, a, b);
        } else if (!isNz && (!stridesFit || extent.rows < CeilDiv(extent.columns, width))) {
            for (uint32_t row = 0; row < extent.rows; ++row) {
                IssueRun(step, lanes, extent.columns, dst.At(row), a.At(row), b.At(row));
            }
        } else {
            const uint32_t height = stridesFit ? UINT8_MAX : 1;
            for (uint32_t row = 0; row < extent.rows; row += height) {
                for (uint32_t column = 0; column < extent.columns; column += width) {
                    const Extent part(Min(extent.rows - row, height), Min(extent.columns - column, width));
                    step.lanes = LanesOf(part, lanes);
                    step.dst = ByRows(dst.At(row, column), part);
                    step.a = ByRows(a.At(row, column), part);
                    step.b = ByRows(b.At(row, column), part);
                    IssueElementwise(step);
                }
            }
        }
        Barrier();
    }

    /// A copy, or a cast that rounds to nearest.
    void Convert(Extent extent, const Rows& dst, const Rows& src) {
        if (dst.span.type == src.span.type) {
            Apply(VectorOp::Move, extent, dst, src);
        } else {
            const bool hasDefault = (ChipIsa().CastModes(src.span.type, dst.span.type) & isa::kCastNone) != 0;
            Apply(VectorOp::Cast, extent, dst, src, {}, hasDefault ? Rounding::Default : Rounding::Even);
        }
    }

    /// One element of `dst` for each row, whose columns must fit one repeat.
    void ReduceRepeats(Reduce::Kind kind, Extent extent, const Span& dst, const Rows& src,
                       Reduce::Scope scope = Reduce::Scope::Repeat) {
        const uint32_t results = scope == Reduce::Scope::Block ? kRepeatBytes / kBlockBytes : 1;
        for (uint32_t row = 0; row < extent.rows; row += UINT8_MAX) {
            const Extent part(Min(extent.rows - row, UINT8_MAX), extent.columns);
            IssueReduce({name_, kind, scope, LanesOf(part, src.span.PerRepeat()),
                         Place(dst[row * results], part.rows * results), 1, ByRows(src.At(row), part)});
        }
        Barrier();
    }

    /// dst[0] is the sum of `count` elements. With `partials`, which holds one for each repeat, that is a tree.
    void SumAll(uint32_t count, const Span& dst, const Span& src, const Span& partials = {}) {
        Reduce sum{name_,
                   Reduce::Kind::Sum,
                   Reduce::Scope::Whole,
                   Coverage::Counted(count, src.PerRepeat()),
                   Place(dst, 1),
                   1,
                   {Place(src, count), src.type}};
        sum.addsRepeatsInTurn = !partials.Exists();
        sum.work = partials.Exists() ? Place(partials, 0) : Operand{};
        IssueReduce(sum);
        Barrier();
    }

    /// Runs of `count` elements under up to three loops, innermost first, whose steps count elements. This is the
    /// copy behind Brcb and Transpose.
    void Move(const Span& dst, const Span& src, uint32_t count, Loop inner = {}, Loop middle = {}, Loop outer = {},
              const Padding& padding = {}) {
        Copy copy{name_, {}, {}, dst.Bytes(count), {inner, middle, outer}};
        uint64_t dstEnd = count;
        uint64_t srcEnd = count;
        for (Loop& loop : copy.loops) {
            if (loop.count == 0) {
                return;
            }
            dstEnd += (loop.count - 1) * loop.dstStep;
            srcEnd += (loop.count - 1) * loop.srcStep;
            loop.dstStep *= dst.Bytes();
            loop.srcStep *= dst.Bytes();
        }
        copy.dst = Place(dst, dstEnd);
        copy.src = Place(src, srcEnd);
        copy.padding = padding;
        Run(copy);
    }

    /// Packs densely the columns `phase`, `phase + period` and so on of each row.
    void Pick(Extent extent, const Span& dst, const Rows& src, uint32_t period, uint32_t phase) {
        Run(Compress{Place(dst, extent.rows * extent.columns / period),
                     ByRows(src, extent),
                     extent.columns,
                     extent.rows,
                     uint64_t{extent.rows} * extent.columns,
                     {},
                     0,
                     period,
                     phase});
    }

    /// Fills a dense `dst` from `src` along `rank` axes, innermost first. Only for a chip with registers.
    void Gather(const Span& dst, const Span& src, const Rearrange::Axis* axes, uint32_t rank) {
        Rearrange op{name_, Place(dst, 0), Place(src, 0), dst.Bytes()};
        for (uint32_t axis = 0; axis < rank; ++axis) {
            op.axes[axis] = axes[axis];
        }
        Run(op);
    }

    /// For any other instruction, whose operands come from Place.
    template <class Instruction>
    void Run(const Instruction& instruction) {
        Issue(instruction, site_);
        Barrier();
    }

    /// The operand of a vector instruction that touches `elements` of the span.
    Operand Place(const Span& span, uint64_t elements) {
        ToVector();
        const Operand operand = Named(span);
        const uint64_t begin = temporary_.address.bufferAddr;
        const uint64_t end = begin + Max(Min(size_.least, temporary_.address.dataLen), highWater_);
        if (!span.isTemporary && !overlaps_ &&
            Max(begin, operand.address) < Min(end, operand.address + span.Bytes(elements))) {
            overlaps_ = true;
            emu::Warn(FindingKind::Parameter, site_, "{}: the temporary space overlaps {}, which the call may destroy",
                      {name_, RoleOf(span)});
        }
        return operand;
    }

    // The scalar unit.

    uint64_t ReadWord(const Span& span, uint64_t index) {
        uint64_t word = 0;
        Issue(ScalarAccess{name_, ScalarAt(span, index), span.Bytes(), &word, nullptr}, site_);
        return word;
    }

    /// Of a floating type.
    float Read(const Span& span, uint64_t index) {
        const uint64_t word = ReadWord(span, index);
        return span.type == DataType::F32   ? FromWord<float>(word)
               : span.type == DataType::F16 ? static_cast<float>(FromWord<half>(word))
                                            : static_cast<float>(FromWord<bfloat16_t>(word));
    }

    void Write(const Span& span, uint64_t index, double value) {
        const uint64_t word = WordOf(value, span.type);
        Issue(ScalarAccess{name_, ScalarAt(span, index), span.Bytes(), nullptr, &word}, site_);
    }

    /// Makes the scalar unit wait for the steps so far. The next vector step waits for it in turn.
    void ToScalar() {
        if (!isOnScalar_) {
            OrderPipes(Pipe::V, Pipe::S, site_);
        }
        isOnScalar_ = true;
    }

    static uint64_t WordOf(double value, DataType type) {
        switch (type) {
            case DataType::F16: return ToWord(static_cast<half>(static_cast<float>(value)));
            case DataType::BF16: return ToWord(static_cast<bfloat16_t>(static_cast<float>(value)));
            case DataType::F32: return ToWord(static_cast<float>(value));
            default: return static_cast<uint64_t>(static_cast<int64_t>(value));
        }
    }

private:
    static constexpr uint32_t kMaxParameters = 9;

    template <class T>
    static const void* IdentityOf(const T& parameter) {
        if constexpr (std::is_base_of_v<Rows, T>) {
            return parameter.span.Exists() ? parameter.span.parameter : &parameter;
        } else {
            return &parameter;
        }
    }

    const char* TemporaryName() const { return given_ != nullptr ? "sharedTmpBuffer" : "the temporary space"; }

    void ExpectBytes(uint32_t bytes, uint64_t least) const {
        if (bytes < least) {
            char text[128];
            __builtin_snprintf(text, sizeof text, "%s has %u bytes, and its size query asks for at least %u",
                               TemporaryName(), bytes, static_cast<uint32_t>(least));
            Warn(FindingKind::Capacity, text);
        }
    }

    void Barrier() const { IssueBarrier(Pipe::V, site_); }

    void ToVector() {
        if (isOnScalar_) {
            OrderPipes(Pipe::S, Pipe::V, site_);
        }
        isOnScalar_ = false;
    }

    Operand ScalarAt(const Span& span, uint64_t index) {
        ToScalar();
        return Named(span[index]);
    }

    Operand Named(const Span& span) const {
        Operand operand = PlacedIn(Space::Ub, span.address, name_, RoleOf(span), site_);
        operand.role = RoleOf(span);
        return operand;
    }

    void Open() {
        if (!temporary_.Exists()) {
            temporary_.address = HasRegisters()      ? RegisterSpace()
                                 : given_ != nullptr ? *given_
                                                     : FreeUb(site_).address_;
            temporary_.type = DataType::U8;
            temporary_.isTemporary = true;
        }
    }

    /// A repeat for each row.
    static Lanes LanesOf(Extent extent, uint32_t perRepeat) {
        const auto ones = [](uint32_t count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; };
        return {perRepeat, extent.rows, {ones(extent.columns), ones(Max(extent.columns, 64) - 64)}};
    }

    Strided ByRows(const Rows& rows, Extent extent) {
        if (!rows.span.Exists()) {
            return {};
        }
        if (extent.rows > 1) {
            RequireMultiple("the size of a row, in bytes,", rows.span.Bytes(rows.pitch), kBlockBytes);
        }
        const uint64_t end = uint64_t{extent.rows - 1} * rows.pitch + (rows.isBroadcast ? 1 : extent.columns);
        return {Place(rows.span, end), rows.span.type, rows.isBroadcast ? 0U : 1U, rows.pitch / rows.span.PerBlock()};
    }

    /// One instruction in counter mode.
    void IssueRun(Elementwise& step, uint32_t lanes, uint32_t count, const Rows& dst, const Rows& a, const Rows& b) {
        const auto inTurn = [&](const Rows& rows) {
            Strided operand = ByRows(rows, count);
            operand.repeatStride = rows.isBroadcast || !rows.span.Exists() ? 0 : lanes / rows.span.PerBlock();
            return operand;
        };
        step.lanes = Coverage::Counted(count, lanes);
        step.dst = inTurn(dst);
        step.a = inTurn(a);
        step.b = inTurn(b);
        IssueElementwise(step);
    }

    void IssueElementwise(Elementwise& step) const {
        if (step.op == VectorOp::Cast && !HasRegisters() &&
            (ChipIsa().CastModes(step.a.type, step.dst.type) >> static_cast<int>(step.rounding) & 1) == 0) {
            Fail(FindingKind::Unsupported, site_, "{} is not emulated on this chip, which lacks its cast of {} to {}",
                 {name_, NameOf(step.a.type), NameOf(step.dst.type)});
        }
        step.saturatesFloats = State().saturatesFloats;
        step.saturatesCasts = State().saturatesCasts;
        Issue(step, site_);
    }

    void IssueReduce(Reduce reduce) const {
        reduce.saturatesFloats = State().saturatesFloats;
        Issue(reduce, site_);
    }

    const char* name_;
    Site site_;
    const AscendC::TBuffAddr* given_;
    bool wasInCall_;
    const void* parameters_[kMaxParameters] = {};
    const char* parameterNames_ = nullptr;
    Span temporary_;
    TemporarySize size_;
    uint32_t taken_ = 0;
    uint32_t highWater_ = 0;
    bool overlaps_ = false;
    bool isOnScalar_ = false;
};

}  // namespace cubekit::detail::emu::adv

// These define a high-level call. `Types` and the parameters stand in parentheses, and the last parameter is
// CUBEKIT_CALLER. The rest is the body, which is given `steps`.

#define CUBEKIT_STEPS(name, given)                                                                   \
    struct Instance; /* It depends on the template, so only a call that is used marks the kernel. */ \
    emu::NoteUnit<emu::kUsesVector, Instance>();                                                     \
    emu::adv::Steps steps(name, site, given)

/// First in a body, it lists the call's tensors, so that findings name them.
#define CUBEKIT_TENSORS(...)                                        \
    static constexpr emu::adv::NameList kTensorNames(#__VA_ARGS__); \
    steps.NameParameters(kTensorNames.text, __VA_ARGS__)

/// A call that is given no temporary space.
#define CUBEKIT_PLAIN_CALL(Name, Types, Parameters, ...) \
    template <CUBEKIT_UNWRAP Types>                      \
    void Name(CUBEKIT_UNWRAP Parameters) {               \
        CUBEKIT_STEPS(#Name, nullptr);                   \
        __VA_ARGS__;                                     \
    }

/// A call with `sharedTmpBuffer` between the parameters `Before` and `After`.
#define CUBEKIT_BUFFERED_CALL(Name, Types, Before, After, ...)                                            \
    template <CUBEKIT_UNWRAP Types>                                                                       \
    void Name(CUBEKIT_UNWRAP Before, const LocalTensor<uint8_t>& sharedTmpBuffer, CUBEKIT_UNWRAP After) { \
        CUBEKIT_STEPS(#Name, &sharedTmpBuffer.address_);                                                  \
        __VA_ARGS__;                                                                                      \
    }

/// Both forms.
#define CUBEKIT_ADVANCED_CALL(Name, Types, Before, After, ...)     \
    CUBEKIT_BUFFERED_CALL(Name, Types, Before, After, __VA_ARGS__) \
    CUBEKIT_PLAIN_CALL(Name, Types, (CUBEKIT_UNWRAP Before, CUBEKIT_UNWRAP After), __VA_ARGS__)

/// Both forms, for a call on half or float whose type is T.
#define CUBEKIT_FLOAT_CALL(Name, Types, Before, After, ...) \
    CUBEKIT_ADVANCED_CALL(Name, Types, Before, After, CUBEKIT_TAKES_FLOATS(Name); __VA_ARGS__)

/// The same, for one that on the 950 also takes bfloat16_t.
#define CUBEKIT_BFLOAT_CALL(Name, Types, Before, After, ...)                                                   \
    CUBEKIT_ADVANCED_CALL(Name, Types, Before, After,                                                          \
                          static_assert(emu::kIsFloat<T> || (CUBEKIT_FOR_950 && emu::kIsOneOf<T, bfloat16_t>), \
                                        #Name " takes half or float, and on the 950 bfloat16_t");              \
                          __VA_ARGS__)

#define CUBEKIT_TAKES_FLOATS(Name) static_assert(emu::kIsFloat<T>, #Name " takes half or float")
