// What each architecture can do. Code asks for one of these, and never for an architecture by name.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/base/macros.hpp"

namespace cubekit {

/// The largest row pitch that cubekit takes, in elements.
inline constexpr uint64_t kMaxPitch = 0xffffffff;
/// The same on the 310P, whose copies count the gap between rows in 16 bits of blocks.
inline constexpr uint64_t kMaxCoupledPitch = 524288;

struct Abilities {
    /// Fixpipe stores L0C by itself, with quantisation, channel split and the unit flag. Otherwise a result leaves
    /// through the vector unit and UB.
    bool fixpipe = false;
    /// An Mmad can start from the bias table, and a half bias is widened on its way there. Otherwise the vector unit
    /// spreads the bias over L0C.
    bool biasTable = false;
    /// One copy converts ND in GM to NZ in L1.
    bool nd2nz = false;
    /// Copies to and from GM take rows of any number of bytes. Otherwise they move whole blocks.
    bool byteCopies = false;
    /// Fill writes runs of blocks with gaps between them. Otherwise it writes whole fractals.
    bool blockFill = false;
    /// The vector unit beside the cube unit can rearrange and widen an operand on its way into L1.
    bool vectorToL1 = false;
    /// The vendor's Matmul API has more than the Norm and MDL templates here: also tile policies, callbacks, batch
    /// layouts and operands in buffers.
    bool extendedMatmul = false;
    TypeSet inputs;         ///< The types that the cube unit multiplies without MX scales.
    TypeSet narrowOutputs;  ///< The types to which a float accumulator is rounded on its way out.
    uint64_t maxPitch = 0;  ///< Of a matrix in GM, in elements.
    /// L0A holds its fractals in the order of L1, which is Nz. Otherwise they lie row by row, which is Zz.
    bool nzL0A = false;
    /// A cube core and its vector cores write each other's buffers: from L0C and L1 to UB, and from UB to L1.
    bool groupPaths = false;
    /// The cube unit applies a scale to each 32 elements along K, from two buffers beside L0A and L0B.
    bool mx = false;
    /// One LoadData takes a rectangle of fractals, and transposes elements of any width.
    bool gridLoads = false;
    /// Fill writes L0A and L0B. Otherwise it writes only L1.
    bool l0Fills = false;
    /// Mmad takes a B of int8 that keeps two of each four values.
    bool sparseMmad = false;
    /// Copies into L1 take a column-major source, narrow rows, and pitches of 40 bits.
    bool columnCopies = false;
    /// A bfloat16 bias is widened on its way into the bias table.
    bool widensBfloatBias = false;
    /// Fixpipe writes ND, DN and 32-bit elements to any buffer, and scales into every type. It has no shifts.
    bool generalFixpipe = false;
    /// The vendor's Matmul API also has ReLU, column-major matrices and batches in L1 here, and gives operands in
    /// buffers pitches of their own.
    bool fullMatmul = false;
    uint8_t biasBurstBytes = 64;  ///< The unit of a copy's length, into the bias table.
    uint8_t maxCubeCores = 24;    ///< The most that the library uses. Its rings in GM are sized for so many.
    /// Vector functions compute in registers, between their loads from UB and their stores.
    bool registers = false;
    /// One kernel can run on a cube core and its vector cores together, with flags between them.
    bool mixedKernels = false;
};

namespace detail {

/// An architecture that cubekit does not know can do nothing.
CUBEKIT_HOST_DEVICE constexpr Abilities AbilitiesOf(uint32_t npuArch) {
    Abilities abilities;
    if (npuArch == 2201) {
        abilities.fixpipe = true;
        abilities.biasTable = true;
        abilities.nd2nz = true;
        abilities.byteCopies = true;
        abilities.blockFill = true;
        abilities.extendedMatmul = true;
        abilities.mixedKernels = true;
        abilities.l0Fills = true;
        abilities.sparseMmad = true;
        abilities.inputs = TypeSet::Of(DataType::F16, DataType::BF16, DataType::F32, DataType::I8, DataType::I4);
        abilities.narrowOutputs = TypeSet::Of(DataType::F16, DataType::BF16);
        abilities.maxPitch = kMaxPitch;
    } else if (npuArch == 3510) {
        abilities.fixpipe = true;
        abilities.biasTable = true;
        abilities.nd2nz = true;
        abilities.byteCopies = true;
        abilities.blockFill = true;
        abilities.extendedMatmul = true;
        abilities.mixedKernels = true;
        abilities.nzL0A = true;
        abilities.groupPaths = true;
        abilities.mx = true;
        abilities.gridLoads = true;
        abilities.columnCopies = true;
        abilities.widensBfloatBias = true;
        abilities.generalFixpipe = true;
        abilities.fullMatmul = true;
        abilities.biasBurstBytes = 32;
        abilities.maxCubeCores = 36;
        abilities.registers = true;
        abilities.inputs = TypeSet::Of(DataType::F16, DataType::BF16, DataType::F32, DataType::I8, DataType::E4M3,
                                       DataType::E5M2, DataType::HIF8);
        abilities.narrowOutputs = TypeSet::Of(DataType::F16, DataType::BF16);
        abilities.maxPitch = kMaxPitch;
    } else if (npuArch == 2002) {
        abilities.vectorToL1 = true;
        abilities.l0Fills = true;
        abilities.inputs = TypeSet::Of(DataType::F16);
        abilities.narrowOutputs = TypeSet::Of(DataType::F16);
        abilities.maxPitch = kMaxCoupledPitch;
    }
    return abilities;
}

}  // namespace detail
}  // namespace cubekit
