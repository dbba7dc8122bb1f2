// What the Matmul object asks of the cube core. A request is complete in itself, and is plain data, so it can cross GM.
#pragma once

#include <cstdint>

#include "cubekit/config/validate_object.hpp"

namespace cubekit::detail {

/// The MX scales of one operand.
struct GivenScales {
    uint64_t address = 0;
    bool isTransposed = false;
    bool isSet = false;
};

/// What the setters have said. Addresses are in GM, or offsets in a buffer.
struct Product {
    uint64_t a = 0;  ///< Or the bits of a scalar.
    uint64_t b = 0;  ///< Likewise.
    uint64_t bias = 0;
    uint64_t sparseIndex = 0;
    uint64_t scale = 0;  ///< A quantisation word, or the address of one for each column.
    uint64_t userInfo = 0;
    uint64_t userData = 0;
    GemmCoord shape{};
    uint32_t orgM = 0;
    uint32_t orgN = 0;
    uint32_t orgKa = 0;
    uint32_t orgKb = 0;
    uint32_t orgKc = 0;
    uint32_t serial = 0;  ///< Changes with anything else here.
    Switches switches{};  ///< Under CFG_DYNAMIC.
    Quantisation quantisation = Quantisation::None;
    Memory biasMemory = Memory::Gm;
    Memory scaleMemory = Memory::Gm;
    bool transposeA = false;
    bool transposeB = false;
    bool hasBias = false;
    bool usesHf32 = false;
    bool hf32TiesAway = false;
    GivenScales scalesA;  ///< These two come last, so that a request without them can be cut short.
    GivenScales scalesB;
};

struct Destination {
    uint64_t address = 0;
    uint32_t elements = 0;  ///< Of a local tensor, or of the part of GM that stands in for one; otherwise 0.
    Memory memory = Memory::Gm;
    uint8_t atomic = 0;  ///< 1 adds, 2 keeps the larger, 3 the smaller.
    bool isSequential = false;
    UbTarget ub = UbTarget::None;
};

struct BatchCall {
    uint32_t countA = 1;
    uint32_t countB = 1;
    uint32_t strideA = 0;  ///< 0: as the layout says.
    uint32_t strideB = 0;
    uint32_t loops = 1;
};

struct MatmulRequest {
    enum class Kind : uint8_t {
        Compute,  ///< `count` steps from `first` on, left in L0C.
        Store,    ///< The tiles that are in L0C.
        ComputeAndStore,
        Batch,
        Skip,  ///< Nothing, but it counts as a call on a shared operand.
        Init,
        CopyToL1,
        Quit,
    };

    Kind kind = Kind::Skip;
    uint8_t object = 0;
    uint8_t clients = 0;  ///< A cube core cannot tell how many vector cores it serves.
    bool continues = false;
    bool reportsEach = false;   ///< Each step, or loop of a batch, is reported when it is done.
    bool isUnfinished = false;  ///< More steps of this product will follow.
    bool sharesBoth = false;    ///< It is a call on two shared operands, for which the vector cores go together.
    uint8_t lead = 1;           ///< The calls on a shared operand that L1 keeps.
    uint32_t shareTag = 0;      ///< Counts, from 1, a core's products on a shared operand; otherwise 0.
    bool hasScales = false;
    uint64_t first = 0;
    uint64_t count = 1;
    Destination destination;
    BatchCall batch;
    Product product;  ///< It comes last, for its scales' sake.

    CUBEKIT_HOST_DEVICE uint64_t Reports() const { return reportsEach ? count : 1; }
};

}  // namespace cubekit::detail
