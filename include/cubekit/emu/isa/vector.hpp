// The instructions of the vector unit.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/float_bits.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

inline constexpr uint32_t kRepeatBytes = 256;
inline constexpr uint32_t kMaxLanes = 128;

/// At the top of UB, where some of the vendor's calls keep their intermediate values.
inline constexpr uint32_t kScratchBytes = 8 << 10;

/// Tells the checker that on the chip this call overwrites the first `bytes` there.
CUBEKIT_EMU_API void NoteScratch(const char* name, uint32_t bytes, Site site);

/// The 950's high-level calls keep their intermediate values in registers. Their steps here keep them at these
/// addresses past the end of UB, which nothing else may use.
inline constexpr uint32_t kRegisterSpace = 264 << 10;
inline constexpr uint32_t kRegisterSpaceBytes = 248 << 10;

/// Which lanes of which repeats an instruction works on.
struct Lanes {
    /// Those that are masked off count too.
    uint64_t Total() const { return uint64_t{repeats} * perRepeat; }

    uint32_t perRepeat = 0;
    uint32_t repeats = 0;
    uint64_t mask[2] = {};
    uint32_t inLastRepeat = 0;  ///< In counter mode, the lanes of a last repeat that is not full; else 0.
};

/// How to read the elements that no DataType names. Their operand's type is the unsigned integer of their size.
enum class Form : uint8_t { Plain, Complex, Double };

/// The type of each half of a complex element; any other element's own.
constexpr DataType PartOf(DataType type, Form form) {
    return form != Form::Complex ? type : type == DataType::U32 ? DataType::F16 : DataType::F32;
}

/// An operand whose lanes lie in blocks of 32 bytes. Strides count blocks, from start to start.
struct Strided {
    Operand operand{};
    DataType type = DataType::None;  ///< None if the instruction has no such operand.
    uint32_t blockStride = 1;
    uint32_t repeatStride = 8;
    Form form = Form::Plain;
};

using detail::Rounding;

/// In the order of the vendor's CMPMODE.
enum class Comparison : uint8_t { Less, Greater, Equal, LessOrEqual, GreaterOrEqual, NotEqual };

/// The value of type `to` that the scalar unit makes of `value`. Integers saturate.
CUBEKIT_EMU_API double RoundScalar(float value, DataType to, Rounding rounding);

enum class VectorOp : uint8_t {
    Move,
    Fill,
    Index,
    Exp,
    Ln,
    Abs,
    Reciprocal,
    Sqrt,
    Rsqrt,
    Relu,
    Not,
    Add,
    Sub,
    Mul,
    Div,
    Max,
    Min,
    And,
    Or,
    AddRelu,
    SubRelu,
    ScaleAndAdd,      ///< a dst + b
    ScaleAndAddRelu,  ///< The same, then ReLU.
    Accumulate,       ///< dst + a b
    LeakyRelu,
    ShiftLeft,
    ShiftRight,
    ShiftRightRounded,
    Cast,
    Compare,
    Select,
    Neg,
    AbsSub,
    ExpSub,
};

/// dst = op(a, b), lane by lane. Where `b` is absent, it is `scalar`.
struct Elementwise {
    bool HasBits() const { return bits.space == Space::Ub; }
    bool ReadsScalar() const { return scalarAt.space == Space::Ub; }

    const char* name = "";
    VectorOp op = VectorOp::Move;
    Lanes lanes{};
    Strided dst{};
    Strided a{};
    Strided b{};
    uint64_t scalar = 0;  ///< The bits of a value of a's type, or of dst's if there is no a.
    Rounding rounding = Rounding::Default;
    Comparison comparison = Comparison::Less;
    /// Compare writes one bit per lane here, and Select reads them. Without it they use the compare register.
    Operand bits{};
    bool bitsRepeat = false;  ///< Every repeat reads the first one's bits.
    float scale = 1;          ///< Applied on the way from int32 to half.
    bool reluAfterScale = false;
    bool saturatesFloats = false;
    bool saturatesCasts = true;
    bool saturatesIntegers = false;  ///< In arithmetic.
    bool keepsFloat8Nan = false;
    bool flushesSubnormals = false;  ///< Of the sources and of the result.
    bool swapsSources = false;       ///< dst = op(b, a), for a scalar on the left.
    Operand scalarAt{};              ///< In UB, if the scalar is read from there.
};

/// int16 to 8 bits through quantisation words. Each source block fills half of a destination block.
struct Requantise {
    Lanes lanes;
    Strided dst;
    Strided src;
    bool fillsUpperHalf;
    bool isPerLane;  ///< Lane i uses word i % 16 of `words`, and not `word`.
    uint64_t word;
    Operand words;
};

struct Reduce {
    enum class Kind : uint8_t { Sum, Max, Min };
    enum class Scope : uint8_t { Pair, Block, Repeat, Whole };
    /// In the order of the vendor's ReduceOrder.
    enum class Record : uint8_t { ValueIndex, IndexValue, Value, Index };

    const char* name;
    Kind kind;
    Scope scope;
    Lanes lanes;
    Operand dst;
    uint32_t dstStride;  ///< In units of what one repeat writes.
    Strided src;
    Record record = Record::Value;
    bool addsRepeatsInTurn = false;  ///< For a whole sum: in sequence, and not as a tree.
    Operand work{};                  ///< In UB, if the reduction leaves its partial results there.
    bool saturatesFloats = false;
    bool addsLanesFirst = false;    ///< For a whole sum: the repeats are added lane by lane, and then make one tree.
    bool widens = false;            ///< The sum of 16-bit integers has 32 bits.
    bool fillsIdleRecords = false;  ///< A pair or a block that is masked off gives 0 or an infinity.
};

/// Packs the chosen lanes densely: GatherMask.
struct Compress {
    Operand dst;
    Strided src;
    uint32_t lanesPerRepeat;
    uint32_t repeats;
    uint64_t totalLanes;
    Operand bits;        ///< In UB if the choice is a tensor.
    uint32_t bitStride;  ///< In blocks per repeat.
    uint32_t period;     ///< Otherwise lane i is chosen if i % period == phase.
    uint32_t phase;
};

/// Moves elements, or whole blocks, between `lanes` and byte offsets into `table`.
struct Indexed {
    const char* name;
    bool scatters;
    bool movesBlocks;
    Lanes lanes;
    Strided strided;
    Operand table;
    Operand offsets;
};

/// TransDataTo5HD: transposes 16 blocks, each at its own address.
struct BlockTranspose {
    static constexpr uint32_t kBlocks = 16;

    uint64_t dst[kBlocks];
    uint64_t src[kBlocks];
    uint32_t elementBytes;
    Loop repeats;
    bool dstUpperHalf;
    bool srcUpperHalf;
};

/// A record is 8 bytes: a score, then at byte 4 its index.
inline constexpr uint32_t kSortRecordBytes = 8;

struct Sort {
    static constexpr uint32_t kRun = 32;

    Operand dst;
    Operand scores;
    Operand indices;
    DataType type;
    uint32_t repeats;
};

struct Merge {
    static constexpr uint32_t kLists = 4;

    Operand dst;
    Operand lists[kLists];
    uint32_t lengths[kLists];
    DataType type;
    uint32_t repeats;
    bool stopsWhenOneEnds;
};

/// Moves the 16 bytes of the compare register.
struct CompareRegisterMove {
    Operand operand;
    bool loads;
};

}  // namespace cubekit::detail::emu
