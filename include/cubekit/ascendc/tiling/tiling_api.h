// The vendor's host tilers, over cubekit's. A call that refuses returns -1, and says why on standard error.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <iostream>  // Programs rely on the vendor's header for it.
#include <tuple>
#include <utility>

#include "cubekit/ascendc/kernel_tiling/kernel_tiling.h"
#include "cubekit/ascendc/register/tilingdata_base.h"
#include "cubekit/ascendc/tiling/advanced/advanced.hpp"
#include "cubekit/ascendc/tiling/matmul_tiling_types.h"
#include "cubekit/config/status_text.hpp"
#include "cubekit/tiler/cube_tiler.hpp"

namespace optiling {

struct TCubeTiling : ::cubekit::TCubeTiling, ::cubekit::detail::emu::TilingDefinition<TCubeTiling> {
#define CUBEKIT_TILING_ACCESSORS(name)                \
    int32_t get_##name() const { return this->name; } \
    void set_##name(int32_t value) { this->name = value; }
    CUBEKIT_TILING_FIELDS(CUBEKIT_TILING_ACCESSORS)
#undef CUBEKIT_TILING_ACCESSORS
};

}  // namespace optiling

namespace matmul_tiling {

class MatmulApiTilingBase {
public:
    /// For Atlas A2.
    MatmulApiTilingBase() { request_.architecture = cubekit::AtlasA2::kValue; }

    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform)
        : MatmulApiTilingBase(PlatformInfo{platform.GetSocVersion()}) {
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::L1, request_.architecture.capacity.l1);
        platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, request_.architecture.capacity.ub);
    }

    explicit MatmulApiTilingBase(const PlatformInfo& platform) {
        using platform_ascendc::SocVersion;
        request_.architecture = platform.socVersion == SocVersion::ASCEND310P  ? cubekit::Atlas310P::kValue
                                : platform.socVersion == SocVersion::ASCEND950 ? cubekit::Ascend950::kValue
                                                                               : cubekit::AtlasA2::kValue;
        cubekit::BufferBytes& room = request_.architecture.capacity;
        for (const auto& [size, given] : {std::pair{&room.l1, platform.l1Size},
                                          {&room.l0c, platform.l0CSize},
                                          {&room.ub, platform.ubSize},
                                          {&room.l0a, platform.l0ASize},
                                          {&room.l0b, platform.l0BSize}}) {
            *size = given != 0 ? std::min(given, *size) : *size;
        }
    }

    int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool isTransposed = false) {
        return SetInput(request_.problem.a, cubekit::Field::a, position, format, type, isTransposed);
    }

    int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool isTransposed = false) {
        return SetInput(request_.problem.b, cubekit::Field::b, position, format, type, isTransposed);
    }

    /// Without these two calls, the scales of an MX product lie as their operand does.
    int32_t SetScaleAType(TPosition position, CubeFormat format, bool isTransposed = false) {
        return SetScales(request_.problem.scalesA, cubekit::Field::scalesA, position, format, isTransposed);
    }

    int32_t SetScaleBType(TPosition position, CubeFormat format, bool isTransposed = true) {
        return SetScales(request_.problem.scalesB, cubekit::Field::scalesB, position, format, isTransposed);
    }

    int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
        request_.outputsToUb = position == TPosition::VECIN || position == TPosition::VECCALC;
        request_.problem.c = {detail::TypeOf(type), format == CubeFormat::COLUMN_MAJOR && Abilities().fullMatmul, 0,
                              format == CubeFormat::NZ ? cubekit::Format::Nz : cubekit::Format::Nd};
        return 0;
    }

    /// A bias is one row, which takes the same room wherever it comes from.
    int32_t SetBiasType(TPosition /*position*/, CubeFormat /*format*/, DataType type) {
        return Set(biasType_, detail::TypeOf(type));
    }

    /// The work to divide. -1 stands for the original extent.
    int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(request_.problem.shape, Sizes(m, n, k)); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }

    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
        orgKb_ = cubekit::detail::SizeOrOpen(kb);
        return Set(original_, Sizes(m, n, ka));
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        std::tie(layouts_.ALayoutInfoB, layouts_.ALayoutInfoS, layouts_.ALayoutInfoN, layouts_.ALayoutInfoG,
                 layouts_.ALayoutInfoD) = std::tie(b, s, n, g, d);
        return 0;
    }

    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        std::tie(layouts_.BLayoutInfoB, layouts_.BLayoutInfoS, layouts_.BLayoutInfoN, layouts_.BLayoutInfoG,
                 layouts_.BLayoutInfoD) = std::tie(b, s, n, g, d);
        return 0;
    }

    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        std::tie(layouts_.CLayoutInfoB, layouts_.CLayoutInfoS1, layouts_.CLayoutInfoN, layouts_.CLayoutInfoG,
                 layouts_.CLayoutInfoS2) = std::tie(b, s, n, g, d);
        return 0;
    }

    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
        isBatchNormal_ = true;
        SetALayout(batchA, m, 1, 1, k);
        SetBLayout(batchB, n, 1, 1, k);
        return SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
    }

    int32_t SetBatchNum(int32_t count) { return Set(layouts_.BatchNum, count); }
    int32_t EnableBias(bool enabled = false) { return Set(hasBias_, enabled); }
    int32_t SetBias(bool enabled = false) { return EnableBias(enabled); }
    int32_t SetSparse(bool enabled = false) { return Set(isSparse_, enabled); }
    int32_t SetDequantType(DequantType type) { return Set(dequantType_, type); }
    int32_t SetTraverse(MatrixTraverse traverse) {
        using cubekit::IterateOrder;
        return Set(request_.iterateOrder,
                   traverse == MatrixTraverse::FIRSTN ? IterateOrder::ORDER_N : IterateOrder::ORDER_M);
    }

    /// -1 leaves an extent to the tiler.
    int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1) {
        using cubekit::Field;
        for (const auto& [field, extent] :
             {std::pair{Field::baseM, baseM}, {Field::baseN, baseN}, {Field::baseK, baseK}}) {
            const int32_t multiple = field == Field::baseK ? 8 : 16;
            if (extent != -1 && (extent <= 0 || extent % multiple != 0)) {
                return Refuse("SetFixSplit", {cubekit::Rule::BaseAlignment,
                                              {cubekit::detail::SizeOrOpen(extent), static_cast<uint64_t>(multiple)},
                                              field});
            }
        }
        return Set(request_.base, Sizes(baseM, baseN, baseK));
    }

    /// -1 keeps a size.
    int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0cSize = -1, int32_t ubSize = -1, int32_t btSize = -1) {
        cubekit::BufferBytes room = request_.architecture.capacity;
        for (const auto& [size, given] :
             {std::pair{&room.l1, l1Size}, {&room.l0c, l0cSize}, {&room.ub, ubSize}, {&room.biasTable, btSize}}) {
            if (given != -1 && static_cast<uint32_t>(given) > *size) {
                return Refuse("SetBufferSpace", {cubekit::Rule::Argument, {static_cast<uint32_t>(given), 0, *size}});
            }
            *size = given != -1 ? static_cast<uint64_t>(given) : *size;
        }
        return Set(request_.architecture.capacity, room);
    }

    void SetMatmulConfigParams(const MatmulConfigParams& params) {
        cubekit::Switches& switches = request_.switches;
        switches.kind = params.mmConfigType == 0 ? cubekit::MatmulTemplate::Norm : cubekit::MatmulTemplate::Mdl;
        switches.l1CacheUb = params.enableL1CacheUB;
        switches.outerProduct = params.scheduleType == ScheduleType::OUTER_PRODUCT;
        switches.vecNd2Nz = params.enVecND2NZ;
        request_.keepsNineBlocks = params.scheduleType == ScheduleType::N_BUFFER_33;
        SetTraverse(params.traverse);
    }

    void SetMatmulConfigParams(int32_t mmConfigType = 1, bool enableL1CacheUB = false,
                               ScheduleType scheduleType = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool enVecND2NZ = false) {
        SetMatmulConfigParams(MatmulConfigParams(mmConfigType, enableL1CacheUB, scheduleType, traverse, enVecND2NZ));
    }

    /// HF32 changes no size. MX products need the Ascend 950.
    int32_t SetMadType(MatrixMadType type) {
        const bool isMx = type == MatrixMadType::MXMODE;
        return isMx && !Abilities().mx ? Refuse("SetMadType", {cubekit::Rule::NotOnChip}) : Set(isMx_, isMx);
    }

    // Hints, which the vendor's tiler does not read either.
    static int32_t SetSplitRange(int32_t /*maxM*/ = -1, int32_t /*maxN*/ = -1, int32_t /*maxK*/ = -1,
                                 int32_t /*minM*/ = -1, int32_t /*minN*/ = -1, int32_t /*minK*/ = -1) {
        return 0;
    }
    static int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*toNz*/ = true,
                                   bool /*toNd*/ = true) {
        return 0;
    }

    /// Whether a kernel may set enableL1BankConflictOptimise. These tilings leave no room for it to matter.
    static bool EnableL1BankConflictOptimise() { return false; }

    int32_t GetBaseM() const { return tiled_.tiling.baseM; }
    int32_t GetBaseN() const { return tiled_.tiling.baseN; }
    int32_t GetBaseK() const { return tiled_.tiling.baseK; }

    int64_t GetTiling(cubekit::TCubeTiling& tiling) {
        const cubekit::CubeTilingRequest request = Completed();
        tiled_ = cubekit::MakeCubeTiling(request);
        if (!tiled_.status) {
            return Refuse("GetTiling", tiled_.status);
        }
        shape_ = request.problem.shape;
        cubekit::TCubeTiling& out = tiled_.tiling;
        using cubekit::detail::FirstSet;
        out.M = static_cast<int32_t>(FirstSet(original_.m, shape_.m));
        out.N = static_cast<int32_t>(FirstSet(original_.n, shape_.n));
        out.Ka = static_cast<int32_t>(FirstSet(original_.k, shape_.k));
        out.Kb = static_cast<int32_t>(FirstSet(orgKb_, shape_.k));
#define CUBEKIT_TAKE_LAYOUT(name) out.name = layouts_.name != 0 ? layouts_.name : out.name;
        CUBEKIT_TILING_TAIL(CUBEKIT_TAKE_LAYOUT)
#undef CUBEKIT_TAKE_LAYOUT
        tiling = out;
        return 0;
    }

    /// cubekit's own: why the last call refused.
    cubekit::Status GetStatus() const { return tiled_.status; }

protected:
    template <class T>
    static int32_t Set(T& field, const T& value) {
        field = value;
        return 0;
    }

    static cubekit::GemmCoord Sizes(int32_t m, int32_t n, int32_t k) {
        return {cubekit::detail::SizeOrOpen(m), cubekit::detail::SizeOrOpen(n), cubekit::detail::SizeOrOpen(k)};
    }

    int32_t Refuse(const char* call, const cubekit::Status& status) {
        tiled_.status = status;
        std::fprintf(stderr, "cubekit: %s: %s\n", call, cubekit::detail::StatusText(status).Get());
        return -1;
    }

    /// What the last GetTiling chose.
    const cubekit::TCubeTiling& Chosen() const { return tiled_.tiling; }

    int32_t CountBlocks(int32_t& cores, int32_t& alongM, int32_t& alongN) {
        if (Chosen().usedCoreNum == 0) {
            return Refuse("GetCoreNum", {cubekit::Rule::MissingCall, {}, cubekit::Field::GetTiling});
        }
        cores = Chosen().usedCoreNum;
        alongM = cubekit::detail::CeilDiv(static_cast<int32_t>(shape_.m), Chosen().singleCoreM);
        alongN = cubekit::detail::CeilDiv(static_cast<int32_t>(shape_.n), Chosen().singleCoreN);
        return 0;
    }

    cubekit::CubeTilingRequest& Request() { return request_; }

private:
    const cubekit::Abilities& Abilities() const { return request_.architecture.abilities; }

    int32_t SetInput(cubekit::Storage& storage, cubekit::Field field, TPosition position, CubeFormat format,
                     DataType type, bool isTransposed) {
        const bool isInColumns =
            format == CubeFormat::COLUMN_MAJOR && position == TPosition::GM && Abilities().fullMatmul;
        if (format != CubeFormat::ND && format != CubeFormat::NZ && format != CubeFormat::VECTOR &&
            format != CubeFormat::SCALAR && !isInColumns) {
            return Refuse("SetAType or SetBType", {cubekit::Rule::InputFormat, {}, field});
        }
        return Set(storage, {detail::TypeOf(type), isTransposed != isInColumns, 0, detail::FormatOf(position, format)});
    }

    int32_t SetScales(cubekit::Storage& storage, cubekit::Field field, TPosition position, CubeFormat format,
                      bool isTransposed) {
        if (format != CubeFormat::ND && format != CubeFormat::NZ && format != CubeFormat::VECTOR) {
            return Refuse("SetScaleAType or SetScaleBType", {cubekit::Rule::InputFormat, {}, field});
        }
        return Set(storage, {cubekit::DataType::E8M0, isTransposed, 0, detail::FormatOf(position, format)});
    }

    cubekit::CubeTilingRequest Completed() const {
        using cubekit::detail::FirstSet;
        cubekit::CubeTilingRequest request = request_;
        cubekit::Problem& p = request.problem;
        p.shape = {FirstSet(p.shape.m, original_.m), FirstSet(p.shape.n, original_.n),
                   FirstSet(p.shape.k, original_.k)};
        p.bias = hasBias_ ? biasType_ : cubekit::DataType::None;
        p.b.format = isSparse_ ? cubekit::Format::Sparse : p.b.format;
        for (const auto& [scales, operand] : {std::pair{&p.scalesA, p.a}, {&p.scalesB, p.b}}) {
            const cubekit::Storage alike{cubekit::DataType::E8M0, operand.transposed, 0, operand.format};
            *scales = !isMx_ ? cubekit::Storage{} : scales->type != cubekit::DataType::None ? *scales : alike;
        }
        // Where a scale is optional, only a vector of them takes room.
        const bool isScaled =
            cubekit::detail::NeedsScale(p.a.type, p.c.type, Abilities()) ||
            (dequantType_ == DequantType::TENSOR && cubekit::detail::TakesScale(p.a.type, p.c.type, Abilities()));
        p.quantisation = !isScaled                             ? cubekit::Quantisation::None
                         : dequantType_ == DequantType::TENSOR ? cubekit::Quantisation::Vector
                                                               : cubekit::Quantisation::Scalar;
        request.switches.ubReuse = true;  // As the presets have it.
        request.residentA = request.residentB = isBatchNormal_ ? 0 : cubekit::detail::SizeOrOpen(layouts_.BatchNum);
        return request;
    }

    cubekit::CubeTilingRequest request_{
        {{}, {cubekit::DataType::F32}, {cubekit::DataType::F32}, {cubekit::DataType::F32}}};
    cubekit::CubeTiled tiled_;
    cubekit::TCubeTiling layouts_;
    cubekit::GemmCoord original_;
    cubekit::GemmCoord shape_;
    uint32_t orgKb_ = 0;
    cubekit::DataType biasType_ = cubekit::DataType::F32;
    DequantType dequantType_ = DequantType::SCALAR;
    bool hasBias_ = false;
    bool isSparse_ = false;
    bool isMx_ = false;
    bool isBatchNormal_ = false;
};

/// For one core.
class MatmulApiTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;
};

class BatchMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    /// One core takes the whole batch.
    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim, int32_t& batchCoreM, int32_t& batchCoreN) {
        batchCoreM = batchCoreN = 1;
        return CountBlocks(dim, mDim, nDim);
    }
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
public:
    using MatmulApiTilingBase::MatmulApiTilingBase;

    /// Vector cores in a mixed kernel, and cube cores otherwise.
    int32_t SetDim(int32_t cores) { return Set(Request().cores, cubekit::detail::SizeOrOpen(cores)); }
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        return Set(Request().single, Sizes(m, n, k));
    }
    int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k) { return Set(Request().multiple, Sizes(m, n, k)); }

    int32_t SetSingleRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1,
                           int32_t minN = -1, int32_t minK = -1) {
        Request().least = Sizes(minM, minN, minK);
        return Set(Request().most, Sizes(maxM, maxN, maxK));
    }

    /// The kernel then zeroes C and adds atomically.
    void EnableMultiCoreSplitK(bool enabled) { Request().splitsK = enabled; }
    void SetSplitK(bool enabled) { EnableMultiCoreSplitK(enabled); }

    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) {
        m = Chosen().singleCoreM;
        n = Chosen().singleCoreN;
        k = Chosen().singleCoreK;
        return m != 0 ? 0 : Refuse("GetSingleShape", {cubekit::Rule::MissingCall, {}, cubekit::Field::GetTiling});
    }

    int32_t GetCoreNum(int32_t& dim, int32_t& mDim, int32_t& nDim) { return CountBlocks(dim, mDim, nDim); }
};

}  // namespace matmul_tiling

/// Raises `size` to what the tiling needs. The vendor has a name for each tiler, and for each of its two records.
inline int32_t MatmulGetTmpBufSize(const cubekit::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& size) {
    size = {std::max({size.ubSize, tiling.shareUbSize, 2 * std::clamp(tiling.transLength, 0, INT32_MAX / 2)}),
            std::max(size.l1Size, tiling.shareL1Size), std::max(size.l0cSize, tiling.shareL0CSize)};
    return 0;
}

inline constexpr auto& MatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto& BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSize;
