// The instructions around the cube unit.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/base/data_type.hpp"
#include "cubekit/emu/isa/core_state.hpp"
#include "cubekit/emu/isa/operand.hpp"

namespace cubekit::detail::emu {

constexpr uint32_t FractalsPerSquare(uint32_t elementBits) { return elementBits == 16 ? 1 : elementBits == 4 ? 4 : 2; }

/// Transposes squares of fractals.
struct TransposingLoad {
    const char* name;
    Operand dst;
    Operand src;
    uint32_t elementBits;
    Loop squares;
    int64_t dstFractalStep;  ///< Between the fractals of one square.
    int64_t srcFractalStep = kFractalBytes;
    Loop strips{};  ///< Around the loop of squares.
};

/// Image to column: loads a window of the matrix whose rows are filter positions.
struct ImageLoad {
    struct Axis {
        uint32_t filter;
        uint32_t stride;
        uint32_t dilation;
    };
    struct Range {
        uint32_t start;
        uint32_t count;
    };

    Operand dst;
    Operand src;
    uint32_t elementBits;
    uint32_t channels;
    ImageShape image;
    Axis height;
    Axis width;
    Range rows;
    Range columns;
    ImageRepeat repeat;
    bool transposes;
    uint64_t padding;
    uint32_t boundary;  ///< If not 0, addresses in L1 wrap around to 0 here.
};

inline constexpr const char* kInsteadOfInt4 = "widen int4 to int8 first, with Cast on a vector core";

enum class UnitFlag : uint8_t { Off = 0, Keep = 2, Flip = 3 };

/// The scales of an operand in L0A or L0B lie at a sixteenth of its address, in a buffer of their own.
constexpr Operand ScalesOf(const Operand& operand) {
    return {operand.space == Space::L0A ? Space::ScalesA : Space::ScalesB, operand.address / 16};
}

struct Mmad {
    enum class Start : uint8_t { Zero, Bias, Accumulator };

    Operand c;
    Operand a;
    Operand b;
    Operand bias;
    DataType typeA;
    DataType typeB;
    uint32_t m;
    uint32_t n;
    uint32_t k;
    Start start;
    UnitFlag unitFlag;
    bool isKPaddedTo16;
    bool isSparse;
    Hf32 hf32;
    bool isNzA;         ///< Otherwise A is in Zz.
    bool disablesGemv;  ///< A single row of A lies in fractals too.
    bool isScaled;      ///< MX: the operands have scales, in the buffers beside them.
};

/// How an accumulator becomes an output element.
struct Conversion {
    enum class Scale : uint8_t {
        None,
        Word,  ///< A quantisation word: scale, shift, offset and sign.
        Half,  ///< A half in the low bits.
    };

    DataType from = DataType::F32;
    DataType to = DataType::F32;
    Scale scale = Scale::None;
    bool isPerColumn = false;
    bool relu = false;
    bool saturates = false;
    uint64_t word = 0;
    Operand words{};
    bool obeysShifts = true;    ///< Of a quantisation word.
    bool keepsNan = false;      ///< Saturation leaves a NaN in an 8-bit float.
    bool roundsHybrid = false;  ///< To hifloat8.
};

/// Reads L0C out: Fixpipe on a separated chip, a vector copy on a coupled one.
struct Drain {
    /// Which way the matrix is halved between the UBs of the two vector cores.
    enum class Split : uint8_t { None, Rows, Columns };

    const char* name;
    Operand dst;
    Operand src;
    Conversion conversion;
    uint32_t rows;
    uint32_t columns;
    int64_t srcStripStep;  ///< Between strips of 16 columns.
    uint32_t dstStripColumns;
    int64_t dstStripStep;
    int64_t dstRowStep;
    Loop matrices{};
    UnitFlag unitFlag = UnitFlag::Off;
    Atomic atomic{};
    uint32_t dstAlignment = 1;
    bool awaitsPipe = false;  ///< The call has a barrier of its own.
    int64_t srcRowStep = kStripRowBytes;
    bool transposes = false;  ///< Each column becomes a row.
    Split split = Split::None;
};

}  // namespace cubekit::detail::emu
