// What the calls that read L0C out have in common, whatever their parameter structs: the request, and its checks.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/fixpipe_params.hpp"
#include "cubekit/ascendc/emulated/mmad.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/base/integer.hpp"

namespace cubekit::detail::emu {

struct TypedOperand {
    Operand operand;
    DataType type;
};

template <template <class> class Tensor, class T>
TypedOperand Typed(const Tensor<T>& tensor, Site site) {
    return {OperandOf(tensor, site), TypeOf<T>()};
}

/// A tensor that was never placed can only be meant for L0C.
template <class T>
TypedOperand TypedAccumulator(const AscendC::LocalTensor<T>& tensor, Site site) {
    return IsUnplaced(tensor.address_)
               ? TypedOperand{OperandIn(Space::L0C, tensor, "Fixpipe", "src", site), TypeOf<T>()}
               : Typed(tensor, site);
}

/// The calls that issue the instruction. They differ in what the vendor's code does around it.
enum class FixpipeCall : uint8_t { Plain, WithScales, DataCopy };

struct FixpipeRequest {
    const char* Name() const { return call == FixpipeCall::DataCopy ? "DataCopy (from L0C)" : "Fixpipe"; }

    FixpipeCall call = FixpipeCall::Plain;
    AscendC::CO2Layout layout = AscendC::CO2Layout::NZ;
    bool isToUb = false;
    uint16_t rows = 0;
    uint16_t columns = 0;
    uint16_t srcStride = 0;     ///< Between strips, in rows.
    uint16_t srcRowStride = 1;  ///< For DN.
    int64_t dstStride = 0;      ///< In elements: between rows, or between the strips of NZ.
    Loop matrices;              ///< For ND and DN. The source counts rows, and the destination elements.
    QuantMode_t mode = NoQuant;
    uint64_t word = 0;
    const Operand* words = nullptr;
    bool relu = false;
    bool splitsChannels = false;
    uint8_t unitFlag = 0;
    uint8_t dualMode = 0;
    uint8_t vectorCore = 0;
};

/// The chip never infers the mode from the types; a mode that does not match them would store garbage.
template <int = 0>
Conversion ConversionOf(const FixpipeRequest& request, DataType from, DataType to, Site site) {
    using D = DataType;
    // From DEQF16 on, each row stands for a mode with one scale, and for the next with a scale per column.
    static constexpr struct {
        const char* name;
        DataType from;
        DataType to;
    } kModes[] = {{"NoQuant", D::None, D::None},
                  {"F322F16", D::F32, D::F16},
                  {"F322BF16", D::F32, D::BF16},
                  {"DEQF16", D::I32, D::F16},
                  {"QF322B8_PRE", D::F32, D::I8},
                  {"REQ8", D::I32, D::I8},
                  {"QF322FP8_PRE", D::F32, D::E4M3},
                  {"QF322HIF8_PRE", D::F32, D::HIF8},
                  {"QF322HIF8_PRE_HYBRID", D::F32, D::HIF8},
                  {"QS322BF16_PRE", D::I32, D::BF16},
                  {"QF322F16_PRE", D::F32, D::F16},
                  {"QF322BF16_PRE", D::F32, D::BF16},
                  {"QF322F32_PRE", D::F32, D::F32}};
    const char* name = request.Name();
    const QuantMode_t mode = request.mode;
    RequireRange(site, name, "quantPre", mode, NoQuant, VQF322F32_PRE);
    const bool isScaled = mode >= DEQF16;
    const auto& row = kModes[isScaled ? DEQF16 + (mode - DEQF16) / 2 : mode];
    Conversion conversion{from, to, isScaled ? Conversion::Scale::Word : Conversion::Scale::None};
    conversion.isPerColumn = isScaled && (mode - DEQF16) % 2 != 0;
    const char* prefix = conversion.isPerColumn ? "V" : "";
    if (mode > VREQ8) {
        Require(&Isa::generalFixpipe, site, "a quantPre after VREQ8");
        if (request.call == FixpipeCall::DataCopy) {
            Fail(FindingKind::Unsupported, site, "{} has no quantPre {}{}; use Fixpipe", {name, prefix, row.name});
        }
    }
    const bool fits = mode == NoQuant ? from == to && (from == D::F32 || from == D::I32)
                                      : from == row.from && (to == D::U8 ? D::I8 : to) == row.to;
    if (!fits) {
        Fail(FindingKind::Parameter, site, "{}: quantPre is {}{}, which does not turn {} into {}",
             {name, prefix, row.name, NameOf(from), NameOf(to)});
    }
    if (conversion.isPerColumn) {
        if (request.words == nullptr) {
            Fail(FindingKind::Parameter, site, "{}: quantPre V{} needs a tensor of scales", {name, row.name});
        }
        conversion.words = *request.words;
    }
    conversion.word = request.word;
    conversion.relu = request.relu;
    conversion.saturates = State().saturatesFloats;
    conversion.keepsNan = State().keepsFloat8Nan;
    conversion.obeysShifts = !ChipIsa().generalFixpipe;
    conversion.roundsHybrid = mode == QF322HIF8_PRE_HYBRID || mode == VQF322HIF8_PRE_HYBRID;
    return conversion;
}

/// Sends the result to one vector core, or half of it to each.
template <int = 0>
void ChooseVectorCores(const FixpipeRequest& request, Drain& drain, Site site) {
    RequireRange(site, drain.name, "dualDstCtl", request.dualMode, 0, 2);
    drain.split = static_cast<Drain::Split>(request.dualMode);
    drain.dst.vectorCore = request.vectorCore;
    if (drain.split == Drain::Split::None) {
        return;
    }
    if (request.layout == AscendC::CO2Layout::COLUMN_MAJOR) {
        Fail(FindingKind::Parameter, site, "Fixpipe: dualDstCtl needs output in NZ or ND, and not column-major");
    }
    if (request.mode != NoQuant || request.relu) {
        Warn(FindingKind::Parameter, site, "Fixpipe: the reference allows no quantPre and no ReLU with dualDstCtl");
    }
    if (drain.split == Drain::Split::Rows) {
        RequireMultiple(site, drain.name, "mSize, which dualDstCtl halves,", request.rows, 2);
        return;
    }
    // For ND, one page of the reference asks for a multiple of 2, and another for one of 32.
    constexpr const char* kHalved = "nSize, which dualDstCtl halves,";
    const int64_t stripColumns = BitsOf(drain.conversion.to) == 8 ? 32 : 16;
    RequireMultiple(site, drain.name, kHalved, request.columns,
                    request.layout == AscendC::CO2Layout::NZ ? 2 * stripColumns : 2);
    ExpectMultiple(site, drain.name, kHalved, request.columns, 32);
}

template <int = 0>
void DrainToRows(const FixpipeRequest& request, Drain drain, Site site) {
    const auto bytes = static_cast<int64_t>(BytesOf(drain.conversion.to));
    drain.transposes = request.layout == AscendC::CO2Layout::COLUMN_MAJOR;
    const uint32_t runs = drain.transposes ? request.columns : request.rows;
    RequireRange(site, drain.name, "dstStride", request.dstStride, runs > 1 ? 1 : 0, UINT32_MAX);
    if (!ChipIsa().generalFixpipe) {
        RequireRange(site, drain.name, "mSize", request.rows, 0, 8192);
        RequireRange(site, drain.name, "srcNdStride",
                     request.matrices.count > 1 ? request.matrices.srcStep / kFractalRows : 0, 0, 512);
    }
    if (drain.transposes) {
        RequireRange(site, drain.name, "srcNzC0Stride", request.srcRowStride, 1, UINT16_MAX);
        if (request.srcRowStride != 1 && request.unitFlag != 0) {
            Fail(FindingKind::Parameter, site, "Fixpipe: the unit flag needs srcNzC0Stride to be 1");
        }
        drain.srcRowStep *= request.srcRowStride;
    }
    if (drain.dst.space != Space::Gm) {
        drain.dstAlignment = kBlockBytes;
        const int64_t runBytes = (drain.transposes ? request.rows : request.columns) * bytes;
        if (runBytes % kBlock != 0) {
            ReportIfStrict(FindingKind::Parameter, site, "{}: a row in {} has {} bytes, and must be whole blocks of 32",
                           {drain.name, NameOf(drain.dst.space), runBytes});
        }
    }
    drain.dstStripStep = kFractalRows * bytes;
    drain.dstRowStep = request.dstStride * bytes;
    drain.matrices = {request.matrices.count, request.matrices.dstStep * bytes,
                      request.matrices.srcStep * kStripRowBytes};
    Issue(drain, site);
}

template <int = 0>
void DrainToStrips(const FixpipeRequest& request, Drain drain, bool splitsChannels, Site site) {
    const auto bytes = static_cast<int64_t>(BytesOf(drain.conversion.to));
    RequireMultiple(site, drain.name, "nSize", request.columns, splitsChannels ? 8 : kFractalRows);
    RequireRange(site, drain.name, "dstStride", Min(request.dstStride, int64_t{UINT32_MAX}), 1, UINT32_MAX);
    drain.dstAlignment = kBlockBytes;
    // 8-bit output merges pairs of strips, and leaves an odd last one as it is.
    drain.dstStripColumns = splitsChannels ? 8 : bytes == 1 ? 32 : kFractalRows;
    drain.dstStripStep = request.dstStride * bytes;
    drain.dstRowStep = drain.dstStripColumns * bytes;
    const uint32_t rows = drain.rows / (drain.split == Drain::Split::Rows ? 2 : 1);
    const uint32_t columns = drain.columns / (drain.split == Drain::Split::Columns ? 2 : 1);
    const bool countsElements = ChipIsa().generalFixpipe && request.call != FixpipeCall::DataCopy;
    if (countsElements && columns > drain.dstStripColumns && drain.dstStripStep < rows * drain.dstRowStep) {
        ReportError(FindingKind::Parameter, site,
                    "Fixpipe: dstStride is {}, so strips of {} elements overwrite each other; on the 950 it counts "
                    "elements, and not blocks",
                    {request.dstStride, rows * drain.dstStripColumns});
    }
    const uint32_t oddColumns = bytes == 1 ? request.columns % 32U : 0;
    drain.columns -= oddColumns;
    Issue(drain, site);
    if (oddColumns != 0) {
        drain.dst = drain.dst.At(drain.columns / 32 * drain.dstStripStep);
        drain.src = drain.src.At(drain.columns / kFractalRows * drain.srcStripStep);
        drain.conversion.words = drain.conversion.words.At(int64_t{drain.columns} * 8);
        drain.columns = oddColumns;
        drain.dstRowStep = kFractalRows;
        Issue(drain, site);
    }
}

template <int = 0>
void IssueFixpipe(const TypedOperand& dst, const TypedOperand& src, const FixpipeRequest& request, Site site) {
    const char* name = request.Name();
    Require(&Isa::fixpipe, site, "Fixpipe");
    const bool isGeneral = ChipIsa().generalFixpipe;
    const bool isToGm = dst.operand.space == Space::Gm;
    const bool isNz = request.layout == AscendC::CO2Layout::NZ || !(isToGm || isGeneral);  // Else L1 receives only NZ.
    const bool splitsChannels = request.splitsChannels && isToGm;
    if (src.operand.space != Space::L0C || (!isToGm && !isGeneral && request.mode == NoQuant)) {
        Fail(FindingKind::Unsupported, site, "{} reads L0C{}",
             {name, isGeneral ? "" : ", and writes 32-bit elements only to GM"});
    }
    if (isGeneral && !isToGm && request.isToUb != (dst.operand.space == Space::Ub)) {
        Fail(FindingKind::Parameter, site,
             "{}: dst is in {}, but this call writes to {}; Fixpipe chooses by isToUB in its FixpipeConfig",
             {name, NameOf(dst.operand.space), request.isToUb ? "UB" : "L1"});
    }
    if (splitsChannels && (!isNz || dst.type != DataType::F32 || request.unitFlag != 0)) {
        Fail(FindingKind::Parameter, site, "{}: channel split needs float output in NZ, and no unit flag", {name});
    }
    if (isGeneral && request.splitsChannels && !isToGm) {
        Warn(FindingKind::Parameter, site, "{}: channel split counts only on the way to GM", {name});
    }
    RequireRange(site, name, "nSize", request.columns, 0, kMaxMmadExtent);
    if (request.rows == 0 || request.columns == 0) {
        return;
    }
    Drain drain{name,
                dst.operand,
                src.operand,
                ConversionOf(request, src.type, dst.type, site),
                request.rows,
                request.columns,
                request.srcStride * kStripRowBytes,
                kFractalRows,
                0,
                0};
    if (request.call == FixpipeCall::WithScales && !drain.conversion.isPerColumn) {
        Warn(FindingKind::Parameter, site,
             "Fixpipe with cbufWorkspace stores nothing unless quantPre is {}; leave that tensor out",
             {isGeneral ? "one of the modes that start with V" : "VDEQF16, VQF322B8_PRE or VREQ8"});
        return;
    }
    drain.awaitsPipe =
        request.call == FixpipeCall::WithScales || (request.call == FixpipeCall::Plain && (isToGm || isGeneral));
    drain.unitFlag = UnitFlagOf(request.unitFlag, name, site);
    drain.atomic = State().atomic;
    if (dst.operand.space == Space::Ub) {
        ChooseVectorCores(request, drain, site);
    }
    if (isNz) {
        DrainToStrips(request, drain, splitsChannels, site);
    } else {
        DrainToRows(request, drain, site);
    }
}
CUBEKIT_BUILT_ONCE(IssueFixpipe);

}  // namespace cubekit::detail::emu
