// Published products that run on the library's main loop, but not through Gemm: a row fixes how its tiles reach the
// vector cores and what those do, and the library would choose better.
#pragma once

#include <type_traits>

#include "benchmarks/published_streams.hpp"

namespace cubekit::calibration {
inline namespace CUBEKIT_ROWS_OF {

/// The vector cores take a tile's rows so many at a time, in turn.
inline constexpr uint32_t kChunkRows = 24;
/// The part of UB that is left to a TileStream.
inline constexpr uint32_t kQueueBytes = 100 << 10;

inline Plan PlanOf(const Row& row, const Problem& types) {
    const uint32_t sample = std::max(row["sample"], 1U);
    const GemmCoord shape{row["m"], row["n"] / sample, row["k"]};
    const auto span = static_cast<uint8_t>(row["scale_span"]);
    Plan plan{types,
              {row["cores"],
               {row["single_m"], row["single_n"] / sample, shape.k},
               {row["base_m"], row["base_n"], row["base_k"]},
               1,
               1,
               row["step_ka"],
               row["step_kb"],
               row["depth_a1"],
               row["depth_b1"],
               2,
               2,
               1,
               IterateOrder::ORDER_M,
               {},
               {span, span, 1, 1}}};
    plan.problem.shape = shape;
    plan.problem.b.transposed = plan.problem.scalesB.transposed = row["trans_b"] != 0;
    plan.problem.b.format = row.Text("b_format") == "NZ" ? Format::Nz : Format::Nd;
    plan.switches.kind = row.Text("template") == "norm" ? MatmulTemplate::Norm : MatmulTemplate::Mdl;
    plan.switches.unitFlag = row["unit_flag"] != 0;
    plan.schedule.prefetches = row.Text("template") == "prefetching";
    return plan;
}

/// What both kinds of core know of a product.
struct Product {
    Product(const Row& row, const Problem& types)
        : plan(PlanOf(row, types)),
          groups(row["groups"]),
          vectorCores(row["vector_cores"]),
          stages(row.Text("stages") == "all"
                     ? static_cast<uint32_t>(
                           detail::CeilDiv(TilesIn(plan.problem.shape, plan.tiling.base), uint64_t{plan.tiling.cores}))
                     : row["stages"]),
          hasGelu(row.Text("kernel") != "dequant"),
          isInUb(row.Text("kernel") == "gelu_in_ub"),
          packing(row.Text("c_type") == "fp32" ? 1 : 2),
          c({plan.problem.shape.m, plan.problem.shape.n / packing}),
          ring({plan.tiling.cores * stages * plan.tiling.base.m, plan.tiling.base.n}) {}

    /// The tasks are dealt to the cores in turn, row by row.
    template <class Visit>
    void ForEachTask(const Visit& visit) const {
        const Tiling& t = plan.tiling;
        const GemmCoord shape = plan.problem.shape;
        const uint32_t across = detail::CeilDiv(shape.n, t.single.n);
        for (uint64_t i = detail::BlockIndex(); i < TilesIn(shape, t.single); i += t.cores) {
            const auto row = static_cast<uint32_t>(i / across * t.single.m);
            const auto column = static_cast<uint32_t>(i % across * t.single.n);
            visit(Task{{row, column, 0},
                       {std::min(t.single.m, shape.m - row), std::min(t.single.n, shape.n - column), shape.k}});
        }
    }

    /// Where a block's tile of that number waits for the vector cores.
    GlobalMatrix<float> Slot(uint32_t tile) const {
        const GemmCoord base = plan.tiling.base;
        return ViewOf(ring).Tile((detail::BlockIndex() * stages + tile % stages) * base.m, 0, base.m, base.n);
    }

    Plan plan;
    uint32_t groups;  ///< Each has as many rows of A, and a B.
    uint32_t vectorCores;
    uint32_t stages;
    bool hasGelu;
    bool isInUb;
    uint32_t packing;  ///< C's elements in a float.
    Matrix<float> c;
    Matrix<float> ring;
};

/// Scales a chunk of int32 by column and by row, and rounds that or its GELU to half.
inline void Dequantise(const Floats& y, const Floats& x, const Floats& work, uint32_t rows, uint32_t columns,
                       bool hasGelu) {
    const uint32_t count = rows * columns;
    const uint32_t spread[] = {rows, columns};
    const uint32_t column[] = {rows, 1};
    const Floats factors = work[count];
    const auto spare = work[2 * count].ReinterpretCast<uint8_t>();
    AscendC::Broadcast<float, 2, 1>(factors, x[count + columns], spread, column);
    AscendC::AscendDequant(work, x.ReinterpretCast<int32_t>(), x[count], spare, {rows, columns, columns});
    AscendC::Mul(factors, work, factors, static_cast<int32_t>(count));
    if (hasGelu) {
        AscendC::FasterGelu(work, factors, spare, count);
    }
    AscendC::Cast(y.ReinterpretCast<half>(), hasGelu ? work : factors, AscendC::RoundMode::CAST_NONE, count);
}

inline void FinishTiles(const Product& product, const CoreSignal& filled, const CoreSignal& freed) {
    const GemmCoord base = product.plan.tiling.base;
    const uint32_t room = kChunkRows * base.n;
    const bool dequantises = product.packing == 2;
    TileStream stream(2, 4 * (room + 2 * base.n), 4 * room / product.packing);
    const Floats work(AscendC::TPosition::VECCALC, kQueueBytes, 3 * room);
    uint32_t done = 0;
    product.ForEachTask([&](const Task& task) {
        const detail::TileWalk walk(task.extent, product.plan.tiling, product.plan.switches);
        for (uint64_t index = 0; index < walk.Count(); ++index, ++done) {
            const detail::TileExtent tile = walk.At(index).Tile(0, task.extent, base);
            const uint32_t own = detail::CeilDiv(tile.rows, product.vectorCores);
            const uint32_t first = own * static_cast<uint32_t>(AscendC::GetSubBlockIdx());
            const uint32_t end = std::min(first + own, tile.rows);
            filled.Wait();
            for (uint32_t top = first; top < end; top += kChunkRows) {
                const uint32_t rows = std::min(kChunkRows, end - top);
                const auto load = [&](const Floats& x) {
                    if (dequantises) {  // The rows' scales.
                        CopyIn(x[room + base.n], product.Slot(done).Tile(top, 0, 1, rows));
                    }
                    if (!product.isInUb) {
                        CopyIn(x, product.Slot(done).Tile(top, 0, rows, base.n));
                    }
                };
                const auto compute = [&](const Floats& y, const Floats& x) {
                    if (dequantises) {
                        Dequantise(y, x, work, rows, base.n, product.hasGelu);
                    } else {
                        FastestGelu(y, x, rows * base.n);
                    }
                };
                const auto out = ViewOf(product.c).Tile(task.origin.m + tile.row + top,
                                                        (task.origin.n + tile.column) / product.packing, rows,
                                                        base.n / product.packing);
                stream(load, compute, [&](const Floats& y) { CopyOut(out, y); });
            }
            freed.Post<PIPE_MTE2>();
        }
    });
}

template <class Type>
void MultiplyByHand(const Row& row) {
    using Loop = BlockMmad<CFG_DYNAMIC, Type, Type>;
    using In = typename Type::Element;
    using Sum = typename Loop::ElementAccumulator;
    const Product product(row, Loop::kTypes);
    const Plan& plan = product.plan;
    const GemmCoord shape = plan.problem.shape;
    const auto rowBytes = static_cast<uint32_t>(BytesOf(kDataTypeOf<In>, shape.k));
    const uint32_t pairs = shape.k / kMxStep;
    const Matrix<uint8_t> a({shape.m, rowBytes});
    const Matrix<uint8_t> b({product.groups * shape.n, rowBytes});
    const Matrix<uint8_t> scalesA({shape.m, 2 * pairs});
    const Matrix<uint8_t> scalesB({shape.n, 2 * pairs});
    const bool isTransposed = plan.problem.b.transposed;
    const auto multiply = [&](Loop& loop, const Task& task, const auto& store) {
        const uint64_t group = task.origin.m / (shape.m / product.groups);
        const auto viewA = GlobalMatrix<In>(a.data, shape.m, shape.k, shape.k);
        const auto viewB = GlobalMatrix<In>(b.data + group * shape.n * rowBytes, shape.k, shape.n,
                                            PitchOf(plan.problem.b, shape.k, shape.n), isTransposed,
                                            plan.problem.b.format == Format::Nz ? detail::kBlockElements<In> : 0);
        SourceFor<Type> rows;
        SourceFor<Type> columns;
        rows.matrix = viewA.Tile(task.origin.m, 0, task.extent.m, shape.k);
        columns.matrix = viewB.Tile(0, task.origin.n, shape.k, task.extent.n);
        if constexpr (detail::kIsScaled<Type>) {
            using Scales = GlobalMatrix<ScalePair>;
            rows.scales =
                Scales(scalesA.data, pairs, shape.m, pairs, true).Tile(0, task.origin.m, pairs, task.extent.m);
            columns.scales = Scales(scalesB.data, pairs, shape.n, isTransposed ? pairs : shape.n, isTransposed)
                                 .Tile(0, task.origin.n, pairs, task.extent.n);
        }
        loop(rows, columns, {}, store);
    };
    constexpr KernelType kTypes[] = {KernelType::AicOnly, KernelType::MixAic1To1, KernelType::MixAic1To2};
    LaunchKernel({kTypes[product.vectorCores], plan.tiling.cores}, [&] {
        CoreResources resources;
        const CoreSignal filled(resources);
        const CoreSignal freed(resources);
        if ASCEND_IS_AIV {
            FinishTiles(product, filled, freed);
            return;
        }
        Loop loop(resources, plan);
        detail::FixpipeStore<DefaultArch, Sum> wide;
        uint32_t sent = 0;
        const auto store = [&](const Task& task, const typename Loop::Tile& tile) {
            const auto partOf = [&](auto whole) {
                return whole.Tile(task.origin.m + tile.row, task.origin.n + tile.column, tile.rows, tile.columns);
            };
            const auto c = reinterpret_cast<GM_ADDR>(product.c.data);
            if constexpr (std::is_same_v<Sum, float>) {
                if (product.vectorCores == 0 && product.packing == 2) {
                    detail::FixpipeStore<DefaultArch, half>()(partOf(GlobalMatrix<half>(c, shape.m, shape.n, shape.n)),
                                                              tile);
                    return;
                }
            }
            if (product.vectorCores == 0) {
                wide(partOf(GlobalMatrix<Sum>(c, shape.m, shape.n, shape.n)), tile);
                return;
            }
            if (sent >= product.stages) {
                freed.Wait();
            }
            if (product.isInUb) {
#if __NPU_ARCH__ == 3510
                const AscendC::LocalTensor<Sum> ub(AscendC::TPosition::VECIN, kQueueBytes,
                                                   tile.rows / 2 * tile.columns);
                wide(LocalMatrix<Sum>(ub, tile.rows / 2, tile.columns, tile.columns), tile, detail::UbTarget::SplitM);
#endif
            } else {
                const auto slot = reinterpret_cast<GM_ADDR>(product.Slot(sent).Data().GetPhyAddr(0));
                wide(GlobalMatrix<Sum>(slot, tile.rows, tile.columns, tile.columns), tile);
            }
            filled.Post<PIPE_FIX>();
            ++sent;
        };
        product.ForEachTask([&](const Task& task) {
            multiply(loop, task, [&](const typename Loop::Tile& tile) { store(task, tile); });
        });
        for (uint32_t i = 0; i < std::min(sent, product.stages); ++i) {
            freed.Wait();
        }
    });
}

}  // namespace CUBEKIT_ROWS_OF
}  // namespace cubekit::calibration
