// BlockEpilogue: what becomes of a finished accumulator tile.
#pragma once

#include "cubekit/config/plan_view.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/tile/l0c_to_gm.hpp"

namespace cubekit {

/// The policy that converts a tile to the output type and stores it, on the core that computed it.
struct EpilogueStore {};

template <class Policy, const MatmulConfig& Config, class ElementC, class ArchTag = DefaultArch>
class BlockEpilogue;

template <const MatmulConfig& Config, class ElementC_, class ArchTag_>
class BlockEpilogue<EpilogueStore, Config, ElementC_, ArchTag_> {
public:
    using ElementC = ElementC_;
    using ArchTag = ArchTag_;
    static constexpr const MatmulConfig& kConfig = Config;

    CUBEKIT_DEVICE BlockEpilogue(CoreResources& resources, const Plan& plan) {
        store_.Open(resources, plan.problem, detail::PlanView<Config>(plan).GetTiling().base);
    }

    /// Names the task's part of C.
    CUBEKIT_DEVICE void SetOutput(const GlobalMatrix<ElementC>& output) { output_ = output; }

    template <class Accumulator>
    CUBEKIT_DEVICE void operator()(const AccumulatorTile<Accumulator>& tile) {
        store_(output_.Tile(tile.row, tile.column, tile.rows, tile.columns), tile);
    }

private:
    detail::AccumulatorStore<ArchTag, ElementC> store_;
    GlobalMatrix<ElementC> output_;
};

}  // namespace cubekit
