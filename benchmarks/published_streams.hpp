// The work of published rows that needs no cube unit: copies, and tiles on their way through a vector core.
#pragma once

#include <algorithm>
#include <string>

#include "benchmarks/published_cases.hpp"
#include "cubekit/cubekit.hpp"
#include "kernel_operator.h"

// One program holds this code for both architectures.
#if __NPU_ARCH__ == 3510
#define CUBEKIT_ROWS_OF ascend950
#else
#define CUBEKIT_ROWS_OF atlas_a2
#endif

namespace cubekit::calibration {
inline namespace CUBEKIT_ROWS_OF {

using Floats = AscendC::LocalTensor<float>;

// Only the bytes of a copy count for its time, so matrices of half are taken as pairs, in floats.

inline void CopyIn(const Floats& to, const GlobalMatrix<float>& from) {
    const auto gap = static_cast<uint32_t>(from.Pitch() - from.Columns()) * 4;
    AscendC::DataCopyPad(to, from.Data(), {static_cast<uint16_t>(from.Rows()), 4 * from.Columns(), gap, 0, 0}, {});
}

/// `skipped` blocks lie between the rows of `from`.
inline void CopyOut(const GlobalMatrix<float>& to, const Floats& from, uint32_t skipped = 0) {
    const auto gap = static_cast<uint32_t>(to.Pitch() - to.Columns()) * 4;
    AscendC::DataCopyPad(to.Data(), from, {static_cast<uint16_t>(to.Rows()), 4 * to.Columns(), skipped, gap, 0});
}

/// A vector core's buffers for tiles that come in, are worked on, and go out.
class TileStream {
public:
    TileStream(uint32_t slots, uint32_t inBytes, uint32_t outBytes) {
        pipe.InitBuffer(in_, static_cast<uint8_t>(slots), inBytes);
        pipe.InitBuffer(out_, static_cast<uint8_t>(slots), outBytes);
    }

    template <class Load, class Compute, class Store>
    void operator()(const Load& load, const Compute& compute, const Store& store) {
        Floats x = in_.AllocTensor<float>();
        load(x);
        in_.EnQue(x);
        x = in_.DeQue<float>();
        Floats y = out_.AllocTensor<float>();
        compute(y, x);
        in_.FreeTensor(x);
        out_.EnQue(y);
        y = out_.DeQue<float>();
        store(y);
        out_.FreeTensor(y);
    }

    AscendC::TPipe pipe;

private:
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out_;
};

/// GELU's tanh form is x / (1 + exp(p(x))), and p takes five steps. `last` is a count, or for registers a mask.
#define CUBEKIT_GELU_STEPS(Calls, y, x, last) \
    Calls::Mul(y, x, x, last);                \
    Calls::Muls(y, y, 0.044715F, last);       \
    Calls::Adds(y, y, 1.0F, last);            \
    Calls::Mul(y, y, x, last);                \
    Calls::Muls(y, y, -1.5957691F, last);     \
    Calls::Exp(y, y, last);                   \
    Calls::Adds(y, y, 1.0F, last);            \
    Calls::Div(y, x, y, last)

inline void TensorGelu(const Floats& y, const Floats& x, uint32_t count) {
    CUBEKIT_GELU_STEPS(AscendC, y, x, static_cast<int32_t>(count));
}

#if __NPU_ARCH__ == 3510

inline void FastestGelu(const Floats& to, const Floats& from, uint32_t count) {
    namespace Reg = AscendC::Reg;
    auto* const out = reinterpret_cast<__ubuf__ float*>(to.GetPhyAddr());
    auto* const in = reinterpret_cast<__ubuf__ float*>(from.GetPhyAddr());
    __VEC_SCOPE__ {
        Reg::RegTensor<float> x;
        Reg::RegTensor<float> y;
        Reg::MaskReg all = Reg::CreateMask<float>();
        for (uint32_t done = 0; done < count; done += 64) {
            Reg::LoadAlign(x, in + done);
            CUBEKIT_GELU_STEPS(Reg, y, x, all);
            Reg::StoreAlign(out + done, y, all);
        }
    }
}

/// Deals the eight blocks of each row out to strips that lie `stripRows` blocks apart.
inline void RowsToStrips(const Floats& to, const Floats& from, uint32_t rows, uint32_t stripRows) {
    namespace Reg = AscendC::Reg;
    auto* const out = reinterpret_cast<__ubuf__ float*>(to.GetPhyAddr());
    auto* const in = reinterpret_cast<__ubuf__ float*>(from.GetPhyAddr());
    __VEC_SCOPE__ {
        Reg::RegTensor<float> row;
        Reg::MaskReg all = Reg::CreateMask<float>();
        for (uint64_t i = 0; i < rows; ++i) {
            Reg::LoadAlign(row, in + 64 * i);
            Reg::StoreAlign<float, Reg::DataCopyMode::DATA_BLOCK_COPY>(out + 8 * i, row, stripRows, all);
        }
    }
}

#else

inline void FastestGelu(const Floats& to, const Floats& from, uint32_t count) { TensorGelu(to, from, count); }

inline void RowsToStrips(const Floats& to, const Floats& from, uint32_t rows, uint32_t stripRows) {
    AscendC::Copy(to, from, uint64_t{64}, static_cast<uint8_t>(rows), {static_cast<uint16_t>(stripRows), 1, 1, 8});
}

#endif
#undef CUBEKIT_GELU_STEPS

inline GlobalMatrix<float> ViewOf(const Matrix<float>& matrix) {
    return {reinterpret_cast<GM_ADDR>(matrix.data), matrix.shape.rows, matrix.shape.columns, matrix.shape.columns};
}

/// Each vector core takes a run of tiles.
inline void Transform(const Row& row) {
    const std::string kind = row.Text("kernel");
    const uint32_t packing = row.Text("type") == "fp16" ? 2 : 1;
    const MatrixShape shape{row["m"], row["n"] / packing};
    const MatrixShape tile{row["base_m"], row["base_n"] / packing};
    const uint32_t stripRows = tile.rows + (kind == "padded_nd2nz" ? 1 : 0);
    const uint32_t across = detail::CeilDiv(shape.columns, tile.columns);
    const uint64_t tiles = uint64_t{detail::CeilDiv(shape.rows, tile.rows)} * across;
    const uint32_t cores = row["cores"];
    const uint32_t stages = row["stages"];
    const Matrix<float> first(shape);
    const Matrix<float> second(shape);
    const Matrix<float> result(shape);
    const GlobalMatrix<float> strips(reinterpret_cast<GM_ADDR>(result.data), shape.columns / 8, 8 * shape.rows,
                                     uint64_t{8} * shape.rows);
    LaunchKernel({KernelType::AivOnly, cores}, [&] {
        const auto room = static_cast<uint32_t>(tile.Elements());
        const auto core = static_cast<uint64_t>(AscendC::GetBlockIdx());
        TileStream stream(stages, (kind == "add" ? 8 : 4) * room, 4 * stripRows * tile.columns);
        for (uint64_t index = core * tiles / cores; index < (core + 1) * tiles / cores; ++index) {
            const auto top = static_cast<uint32_t>(index / across * tile.rows);
            const auto left = static_cast<uint32_t>(index % across * tile.columns);
            const uint32_t rows = std::min(tile.rows, shape.rows - top);
            const uint32_t columns = std::min(tile.columns, shape.columns - left);
            const auto load = [&](const Floats& x) {
                CopyIn(x, ViewOf(first).Tile(top, left, rows, columns));
                if (kind == "add") {
                    CopyIn(x[room], ViewOf(second).Tile(top, left, rows, columns));
                }
            };
            const auto store = [&](const Floats& y) { CopyOut(ViewOf(result).Tile(top, left, rows, columns), y); };
            const auto compute = [&](const Floats& y, const Floats& x) {
                if (kind == "add") {
                    AscendC::Add(y, x, x[room], static_cast<int32_t>(columns));
                } else {
                    (kind == "tensor_gelu" ? TensorGelu : FastestGelu)(y, x, rows * columns);
                }
            };
            if (kind.find("nd2nz") == std::string::npos) {
                stream(load, compute, store);
            } else {
                stream(
                    load, [&](const Floats& y, const Floats& x) { RowsToStrips(y, x, rows, stripRows); },
                    [&](const Floats& y) {
                        CopyOut(strips.Tile(left / 8, 8 * top, 8, 8 * rows), y, stripRows - rows);
                    });
            }
        }
    });
}

/// Each core reads a band of rows, a tile at a time. It makes all its passes over one slice of columns before the next.
inline void Read(const Row& row) {
    const bool isToUb = row.Text("kernel") == "copy_to_ub";
    const uint32_t n = row["n"];
    const uint32_t band = row["m"] / row["cores"];
    const uint32_t passes = row["passes"];
    const uint32_t slices = row["slices"];
    const auto height = static_cast<uint16_t>(row["base_m"]);
    const uint32_t width = row["base_n"];
    const Matrix<half> source({row["m"], n});
    LaunchKernel({isToUb ? KernelType::AivOnly : KernelType::AicOnly, row["cores"]}, [&] {
        AscendC::GlobalTensor<half> gm;
        gm.SetGlobalBuffer(source.data + AscendC::GetBlockIdx() * band * n);
        const AscendC::LocalTensor<half> tile(isToUb ? AscendC::TPosition::VECIN : AscendC::TPosition::A1, 0,
                                              height * width);
        for (uint32_t pass = 0; pass < slices * passes; ++pass) {
            const uint32_t slice = pass / passes;
            for (uint64_t down = 0; down < band; down += height) {
                for (uint32_t across = slice * n / slices; across < (slice + 1) * n / slices; across += width) {
                    const uint32_t columns = std::min(width, n - across);
                    if (isToUb) {
                        AscendC::DataCopyPad(tile, gm[down * n + across],
                                             {height, 2 * columns, 2 * (n - columns), 0, 0}, {});
                    } else {
                        AscendC::DataCopy(tile, gm[down * n + across],
                                          AscendC::Nd2NzParams(1, height, static_cast<uint16_t>(columns), 0,
                                                               static_cast<uint16_t>(n), height, 1, 0));
                    }
                }
            }
        }
    });
}

}  // namespace CUBEKIT_ROWS_OF
}  // namespace cubekit::calibration
