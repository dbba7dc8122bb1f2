// BlockEpilogue: what becomes of a finished accumulator tile.
#pragma once

#include <cstdint>

#include "cubekit/config/plan_view.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/accumulator_store.hpp"

namespace cubekit {

/// The policy that converts a tile to the output type and stores it, on the core that computed it.
struct EpilogueStore {};

/// What that store can do on its way, with no vector pass. The plan's quantisation says which scale counts.
struct StoreOptions {
    bool relu = false;
    uint64_t word = 0;        ///< See QuantWord.
    GM_ADDR words = nullptr;  ///< A uint64_t for each column.
};

/// Host code. The chip keeps 10 bits of the scale's mantissa. The offset, -256 to 255, is for 8-bit output.
inline uint64_t QuantWord(float scale, int32_t offset = 0, bool isSigned = true) {
    uint32_t bits = 0;
    __builtin_memcpy(&bits, &scale, sizeof bits);
    return (bits & 0xffffe000) | (static_cast<uint64_t>(offset) & 0x1ff) << 37 | uint64_t{isSigned} << 46;
}

/// The last argument is the ArchTag, or for EpilogueVisitor the graph.
template <class Policy, const MatmulConfig& Config, class ElementC, class Last = DefaultArch>
class BlockEpilogue;

template <const MatmulConfig& Config, class ElementC_, class ArchTag_>
class BlockEpilogue<EpilogueStore, Config, ElementC_, ArchTag_> {
public:
    using ElementC = ElementC_;
    using ArchTag = ArchTag_;
    static constexpr const MatmulConfig& kConfig = Config;

    CUBEKIT_DEVICE BlockEpilogue(CoreResources& resources, const Plan& plan, const StoreOptions& options = {})
        : options_(options) {
        store_.Open(resources, plan.problem, detail::PlanView<Config>(plan).GetTiling().base);
        store_.relu = options.relu;
    }

    /// Names the task's part of C, which starts at that column.
    CUBEKIT_DEVICE void SetOutput(const GlobalMatrix<ElementC>& output, [[maybe_unused]] uint32_t column = 0) {
        output_ = output;
        if constexpr (ArchTag::kValue.abilities.fixpipe) {
            store_.SetScale(options_.words != nullptr
                                ? reinterpret_cast<uint64_t>(options_.words) + column * sizeof(uint64_t)
                                : options_.word);
        }
    }

    template <class Accumulator>
    CUBEKIT_DEVICE void operator()(const AccumulatorTile<Accumulator>& tile) {
        store_(output_.Tile(tile.row, tile.column, tile.rows, tile.columns), tile);
    }

private:
    StoreOptions options_;
    detail::AccumulatorStore<ArchTag, ElementC> store_;
    GlobalMatrix<ElementC> output_;
};

}  // namespace cubekit
