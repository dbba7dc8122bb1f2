// The Transpose that takes a tiling, and TransData.
#pragma once

#include <cstdint>
#include <tuple>

#include "cubekit/ascendc/advanced/steps.hpp"
#include "cubekit/ascendc/advanced/tiling_structs.hpp"
#include "cubekit/ascendc/advanced/vocabulary.hpp"
#include "cubekit/ascendc/emulated/layout.hpp"
#include "cubekit/ascendc/emulated/vector_transpose.hpp"

namespace AscendC {

template <class From, class To>
struct TransDataParams {
    From srcLayout;
    To dstLayout;
};

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

/// A tensor [batches, heads, length, width] in one of attention's layouts. Padding is to multiples of 16.
struct HeadLayout {
    enum class Order : uint8_t {
        HeadsNz,     ///< [B, N, D / 16, S, 16]
        HeadsNd,     ///< [B, N, S, D]
        MergedNz,    ///< [B, N D / 16, S, 16]
        MergedNd,    ///< [B, S, N D]
        ByLengthNz,  ///< [B, S, D / 16, N, 16]
        ByLengthNd,  ///< [B, S, N, D]
    };

    /// An element at the start of the length, and the step along that.
    struct Place {
        uint32_t Lane() const { return offset % kFractalRows; }

        uint32_t offset;
        uint32_t step;
    };

    Place At(Order order, uint32_t batch, uint32_t head, uint32_t column) const {
        constexpr uint32_t kC0 = kFractalRows;
        const bool isMerged = order == Order::MergedNz || order == Order::MergedNd;
        const uint32_t matrix = isMerged ? batch : batch * heads + head;
        const uint32_t pitch = AlignUp(isMerged ? heads * width : width, kC0);
        const uint32_t x = isMerged ? head * width + column : column;
        switch (order) {
            case Order::HeadsNz:
            case Order::MergedNz: return {(matrix * pitch + x - x % kC0) * AlignUp(length, kC0) + x % kC0, kC0};
            case Order::HeadsNd:
            case Order::MergedNd: return {matrix * length * pitch + x, pitch};
            case Order::ByLengthNz:
                return {(batch * length * pitch + x - x % kC0) * heads + head * kC0 + x % kC0, heads * pitch};
            default: return {(batch * length * heads + head) * pitch + x, heads * pitch};
        }
    }

    uint32_t batches;
    uint32_t heads;
    uint32_t length;
    uint32_t width;
};

/// Moves `count` columns within a strip of 16. An instruction cannot start inside a block, so there both tiles are
/// transposed, which turns the columns into blocks.
inline void MoveColumns(Steps& steps, Extent extent, const Span& dst, HeadLayout::Place to, const Span& src,
                        HeadLayout::Place from) {
    constexpr uint32_t kC0 = kFractalRows;
    if (to.Lane() == 0 && from.Lane() == 0) {
        steps.Move(dst[to.offset], src[from.offset], extent.columns, {extent.rows, to.step, from.step});
        return;
    }
    const Steps::Scope scope(steps);
    const Span source = steps.Take(dst.type, kC0 * kC0);
    const Span target = steps.Take(dst.type, kC0 * kC0);
    for (uint32_t row = 0; row < extent.rows; row += kC0) {
        const uint32_t rows = Min(kC0, extent.rows - row);
        const Span tile = dst[to.offset - to.Lane() + row * to.step];
        steps.Move(source, src[from.offset - from.Lane() + row * from.step], 1, {kC0, kC0, 1}, {rows, 1, from.step});
        steps.Move(target, tile, 1, {kC0, kC0, 1}, {rows, 1, to.step});
        steps.Move(target[to.Lane() * kC0], source[from.Lane() * kC0], extent.columns * kC0);
        steps.Move(tile, target, 1, {kC0, 1, kC0}, {rows, to.step, 1});
    }
}

/// A plain transpose has its height and width in param1 and param2, where kernels that make their own tiling put them.
/// The other kinds have [B, N, S, H / N] in the first four.
/// The kinds 13 to 16, of [n, h, w]: three that swap two axes, and one that interleaves pairs of rows in strips of 16.
inline void TransposeAxes(Steps& steps, uint32_t kind, const ConfusionTransposeTiling& tiling, const Span& dst,
                          const Span& src) {
    const uint32_t height = tiling.param1;
    const uint32_t width = tiling.param2;
    const Rearrange::Axis n{tiling.param0, height * width};
    const Rearrange::Axis h{height, width};
    const Rearrange::Axis w{width, 1};
    const Rearrange::Axis kinds[][4] = {
        {h, w, n},
        {w, n, h},
        {n, h, w},
        {{2, width}, {kFractalRows, 1}, {height / 2, 2 * width}, {width / kFractalRows, kFractalRows}}};
    if (kind == kLastTranspose) {
        steps.RequireRange("the size of an element, for this transposeType,", dst.Bytes(), 1, 1);
        steps.RequireMultiple("the height", height, 2);
        steps.RequireMultiple("the width", width, kFractalRows);
    }
    const uint64_t count = uint64_t{n.extent} * height * width;
    steps.ExpectApart(dst, count, src, count);
    steps.Gather(dst, src, kinds[kind - kFirstAxesTranspose], 4);
}

inline void TransposeByTiling(Steps& steps, AscendC::TransposeType type, const ConfusionTransposeTiling& tiling,
                              const Span& dst, const Span& src) {
    using Order = HeadLayout::Order;
    constexpr Order kOrders[][2] = {{Order::HeadsNz, Order::ByLengthNd}, {Order::HeadsNz, Order::ByLengthNz},
                                    {Order::MergedNz, Order::HeadsNz},   {Order::MergedNz, Order::HeadsNd},
                                    {Order::HeadsNz, Order::MergedNd},   {Order::HeadsNz, Order::MergedNz}};
    const auto kind = static_cast<uint32_t>(type);
    if (Steps::HasRegisters() && kind >= kFirstAxesTranspose && kind <= kLastTranspose) {
        TransposeAxes(steps, kind, tiling, dst, src);
        return;
    }
    steps.RequireRange("transposeType, but for the 950's 13 to 16,", kind, 1, 7);
    steps.RequireRange("the size of an element, for this transposeType,", dst.Bytes(), 2, 4);
    if (type == AscendC::TransposeType::TRANSPOSE_ND2ND_ONLY) {
        const uint32_t height = tiling.param1;
        const uint32_t width = tiling.param2;
        steps.RequireRange("the height or the width, from the tiling,", Min(height, width), 1);
        steps.Move(dst, src, 1, {width, height, 1}, {height, 1, width});
        return;
    }
    const HeadLayout shape{tiling.param0, tiling.param1, tiling.param2, tiling.param3};
    steps.RequireRange("the size of the shape, from the tiling,",
                       int64_t{shape.batches} * shape.heads * shape.length * shape.width, 1);
    steps.Reserve(TransposeSize(kind, shape.length, dst.Bytes()));
    for (uint32_t matrix = 0; matrix < shape.batches * shape.heads; ++matrix) {
        for (uint32_t column = 0; column < shape.width;) {
            const auto from = shape.At(kOrders[kind - 1][0], matrix / shape.heads, matrix % shape.heads, column);
            const auto to = shape.At(kOrders[kind - 1][1], matrix / shape.heads, matrix % shape.heads, column);
            const uint32_t count = Min(shape.width - column, kFractalRows - Max(from.Lane(), to.Lane()));
            MoveColumns(steps, {shape.length, count}, dst, to, src, from);
            column += count;
        }
    }
}

/// Between NCDHW, whose planes are padded to whole blocks, and a format that keeps 16 channels together. In that one,
/// the padding of C and N is zero.
inline void ChangeFormat(Steps& steps, const AscendC::TransDataConfig& config, const Volume& shape, const Span& dst,
                         const Span& src) {
    constexpr uint32_t kC0 = kFractalRows;
    const bool packs = config.srcFormat == AscendC::DataFormat::NCDHW;
    const bool isFractal = (packs ? config.dstFormat : config.srcFormat) == AscendC::DataFormat::FRACTAL_Z_3D;
    const uint32_t plane = AlignUp(shape.pixels, kC0);
    const uint32_t groups = CeilDiv(shape.c, kC0);
    const uint32_t batch = isFractal ? AlignUp(shape.n, kC0) : shape.n;
    const uint32_t pixelStep = isFractal ? batch * kC0 : kC0;
    const uint64_t plainSize = uint64_t{shape.n} * shape.c * shape.d * plane;
    const uint64_t packedSize = uint64_t{batch} * shape.d * groups * shape.pixels * kC0;
    steps.ExpectApart(dst, packs ? packedSize : plainSize, src, packs ? plainSize : packedSize);
    steps.Reserve(TransDataSize(shape, packs, isFractal));
    if (packs && (batch != shape.n || shape.c % kC0 != 0)) {
        steps.Apply(VectorOp::Fill, batch * shape.d * groups * shape.pixels * kC0, dst.AsBits(), 0);
    }
    for (uint32_t image = 0; image < shape.n; ++image) {
        for (uint32_t group = 0; group < groups; ++group) {
            const uint32_t plain = (image * shape.c + group * kC0) * shape.d * plane;
            const uint32_t packed =
                image * (isFractal ? 1 : shape.d * groups * shape.pixels) * kC0 + group * shape.pixels * pixelStep;
            const auto loop = [&](uint32_t count, uint32_t plainStep, uint32_t packedStep) {
                return packs ? Loop{count, packedStep, plainStep} : Loop{count, plainStep, packedStep};
            };
            steps.Move(dst[packs ? packed : plain], src[packs ? plain : packed], 1,
                       loop(Min(kC0, shape.c - group * kC0), shape.d * plane, 1), loop(shape.pixels, 1, pixelStep),
                       loop(shape.d, plane, groups * shape.pixels * pixelStep));
        }
    }
}

template <class Layout>
Volume VolumeOf(const Layout& ncdhw) {
    return std::apply(
        [](uint32_t n, uint32_t c, uint32_t d, uint32_t h, uint32_t w) {
            return Volume{n, c, d, h * w};
        },
        ncdhw.GetShape());
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

#define CUBEKIT_TRANSPOSE(Name)                                                                                 \
    CUBEKIT_ADVANCED_CALL(Name, (class T), (const LocalTensor<T>& dst, const LocalTensor<T>& src),              \
                          (TransposeType type, const ConfusionTransposeTiling& tiling, CUBEKIT_CALLER), {       \
                              CUBEKIT_TENSORS(dst, src);                                                        \
                              static_assert(emu::kIs16Or32Bits<T> || (CUBEKIT_FOR_950 && emu::kBitsOf<T> == 8), \
                                            #Name " takes elements of 16 or 32 bits, and on the 950 of 8");     \
                              emu::adv::TransposeByTiling(steps, type, tiling, dst, src);                       \
                          })
CUBEKIT_TRANSPOSE(Transpose)
CUBEKIT_TRANSPOSE(ConfusionTranspose)  // The older name.
#undef CUBEKIT_TRANSPOSE

CUBEKIT_ADVANCED_CALL(TransData, (const TransDataConfig& config, class T, class From, class To),
                      (const LocalTensor<T>& dst, const LocalTensor<T>& src),
                      (const TransDataParams<From, To>& params, CUBEKIT_CALLER), {
                          CUBEKIT_TENSORS(dst, src);
                          static_assert(emu::kBitsOf<T> == 16, "TransData takes elements of 16 bits");
                          static_assert(emu::adv::IsSupported(config),
                                        "TransData goes between NCDHW and either NDC1HWC0 or FRACTAL_Z_3D");
                          if constexpr (config.srcFormat == DataFormat::NCDHW) {
                              emu::adv::ChangeFormat(steps, config, emu::adv::VolumeOf(params.srcLayout), dst, src);
                          } else {
                              emu::adv::ChangeFormat(steps, config, emu::adv::VolumeOf(params.dstLayout), dst, src);
                          }
                      })

}  // namespace AscendC
