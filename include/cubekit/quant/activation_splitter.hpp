// Splits activations into integer terms, so that the cube unit can multiply them by integer weights.
//
// Each segment of a row is divided by a factor, which brings its largest value to the top of the integer type. The
// first term is that, rounded. What the rounding leaves is scaled up and rounded again for each further term. So
// a = factor (t0 + t1 step + t2 step^2), to within half of the last step.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/weight_tiling.hpp"
#include "cubekit/config/weights.hpp"
#include "cubekit/epilogue/reduction_node.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"

namespace cubekit::detail {

/// The numbers of a split beside weights of one type.
struct TermScale {
    float top;       ///< It rounds to the type's largest value.
    float step;      ///< Half holds it exactly, and half a unit over it is at most `top`.
    uint32_t shift;  ///< The halvings that bring a segment's integer sum within the range of half.
};

CUBEKIT_HOST_DEVICE constexpr TermScale TermScaleFor(DataType weights) {
    return weights == DataType::I4 ? TermScale{7.49F, 137.0F / 2048, 0} : TermScale{127.0F, 129.0F / 32768, 7};
}

/// Where the split activations lie in the workspace. The terms of a row follow one another as rows of their own, so
/// any run of rows is a matrix. After them, each segment has two blocks for each row: one is filled with the row's
/// factor there, and the other with minus the sum of its values over that factor.
struct TermLayout {
    static constexpr uint32_t kFactorBytes = 2 * kBlockBytes;

    CUBEKIT_HOST_DEVICE explicit TermLayout(const Plan& plan)
        : type(plan.problem.b.type),
          rows(plan.problem.shape.m),
          segment(plan.tiling.base.k),
          segments(CeilDiv(plan.problem.shape.k, segment)),
          pitchBytes(AlignUp(BytesOf(type, uint64_t{segments} * segment), kFractalBytes)) {}

    CUBEKIT_HOST_DEVICE uint64_t TermOffset(uint32_t row, uint32_t firstSegment) const {
        return uint64_t{row} * TermsFor(type) * pitchBytes + BytesOf(type, uint64_t{firstSegment} * segment);
    }

    CUBEKIT_HOST_DEVICE uint64_t FactorOffset(uint32_t row, uint32_t firstSegment) const {
        return TermOffset(rows, 0) + (uint64_t{firstSegment} * rows + row) * kFactorBytes;
    }

    CUBEKIT_HOST_DEVICE uint64_t Bytes() const { return AlignUp(FactorOffset(0, segments), kFractalBytes); }

    DataType type;
    uint32_t rows;
    uint32_t segment;
    uint32_t segments;
    uint64_t pitchBytes;
};

/// Each vector core of the launch splits its share of A.
class ActivationSplitter {
    using HardEvent = AscendC::HardEvent;
    using TPosition = AscendC::TPosition;

public:
    CUBEKIT_DEVICE ActivationSplitter(CoreResources& resources, const TermLayout& layout, GM_ADDR terms)
        : layout_(layout), terms_(terms) {
        inputs_.Open(resources, 2, kPiece * sizeof(half));
        outputs_.Open(resources, 2, kTermBytes + kMostSegments * TermLayout::kFactorBytes);
        for (Values& values : values_) {
            values = resources.Allocate<float, TPosition::VECCALC>(kPiece * sizeof(float));
        }
        perSegment_ = resources.Allocate<float, TPosition::VECCALC>(kMostSegments * sizeof(float));
    }

    /// A is row-major. Only its first `rows` are read.
    CUBEKIT_DEVICE void operator()(GM_ADDR a, const Storage& stored, uint32_t rows, uint32_t k) {
        constexpr uint32_t kShortest = 512;  // A shorter piece takes hardly less time.
        const uint32_t cores = VectorCoreCount();
        const uint32_t even = CeilDiv(layout_.segments, Max(cores / Max(rows, 1), 1));
        const uint32_t length = Min(Max(even, kShortest / layout_.segment), kPiece / layout_.segment);
        const uint32_t perRow = CeilDiv(layout_.segments, length);
        const uint64_t pitch = PitchOf(stored, layout_.rows, k);
        for (auto piece = static_cast<uint64_t>(AscendC::GetBlockIdx()); piece < uint64_t{rows} * perRow;
             piece += cores) {
            const auto row = static_cast<uint32_t>(piece / perRow);
            const uint32_t first = static_cast<uint32_t>(piece % perRow) * length;
            const uint32_t segments = Min(length, layout_.segments - first);
            const uint32_t column = first * layout_.segment;
            Load(a + BytesOf(stored.type, row * pitch + column), stored.type,
                 Min(segments * layout_.segment, k - column), segments);
            outputs_.Claim(stage_);
            Normalise(segments);
            Round(segments * layout_.segment);
            Store(row, first, segments);
            stage_ = 1 - stage_;
        }
    }

private:
    static constexpr uint32_t kPiece = 4096;  ///< Elements.
    static constexpr uint32_t kMostSegments = kPiece / kShortestSegment;
    static constexpr uint32_t kTermBytes = 2 * kPiece;

    /// Leaves floats in the first value, with zeros up to the end of the last segment.
    CUBEKIT_DEVICE void Load(GM_ADDR from, DataType type, uint32_t count, uint32_t segments) {
        CUBEKIT_WORKS_ON("A");
        inputs_.Claim(stage_);
        LoadRows(inputs_[stage_], from, {1, static_cast<uint32_t>(BytesOf(type, count)), 0, 0});
        inputs_.HandOver(stage_);
        if (count != segments * layout_.segment) {
            VectorOps(segments * layout_.segment).Duplicate(values_[0], 0.0F);
        }
        VectorOps(count).Widen(values_[0], inputs_[stage_], type, values_[1]);
        inputs_.Release(stage_);
    }

    CUBEKIT_DEVICE Values Factors() const { return outputs_[stage_][kTermBytes].ReinterpretCast<float>(); }

    /// Fills every second block, from `blocks` on, with a segment's value.
    CUBEKIT_DEVICE void Spread(const Values& blocks, uint32_t segments) const {
        AscendC::Brcb(blocks, perSegment_, static_cast<uint8_t>(CeilDiv(segments, kBlocksInRepeat)),
                      {2, 2 * kBlocksInRepeat});
        VectorOps::Finish();
    }

    CUBEKIT_DEVICE void Normalise(uint32_t segments) const {
        const Piece piece{0, 0, segments, layout_.segment};
        const VectorOps each(segments);
        VectorOps(piece.Count()).Abs(values_[1], values_[0]);
        Reducer{Reduction::Max}.FoldColumns(perSegment_, values_[1], piece, values_[2]);
        each.Muls(perSegment_, perSegment_, 1.0F / TermScaleFor(layout_.type).top);
        each.Maxs(perSegment_, perSegment_, kSmallestNormal);
        Spread(Factors(), segments);

        const auto pitch = static_cast<uint8_t>(layout_.segment / kBlockFloats);
        for (uint32_t column = 0; column < layout_.segment; column += kRepeatFloats) {
            AscendC::Div(values_[0][column], values_[0][column], Factors(), uint64_t{kRepeatFloats},
                         static_cast<uint8_t>(segments), {1, 1, 0, pitch, pitch, 2});
        }
        VectorOps::Finish();
        Reducer{Reduction::Sum}.FoldColumns(perSegment_, values_[0], piece, values_[2]);
        each.Muls(perSegment_, perSegment_, -1.0F);
        Spread(Factors()[kBlockFloats], segments);
    }

    CUBEKIT_DEVICE void Round(uint32_t count) const {
        constexpr AscendC::RoundMode kEven = AscendC::RoundMode::CAST_RINT;
        const VectorOps v(count);
        const auto halves = values_[2].ReinterpretCast<half>();
        for (uint32_t term = 0; term < TermsFor(layout_.type); ++term) {
            if (term != 0) {
                v.Sub(values_[2], values_[0], values_[1]);
                v.Muls(values_[0], values_[2], 1.0F / TermScaleFor(layout_.type).step);
            }
            v.Rint(values_[1], values_[0]);
            v.Narrow(halves.ReinterpretCast<uint8_t>(), values_[1], DataType::F16, {}, {});
            const UbBytes out = outputs_[stage_][term * static_cast<uint32_t>(BytesOf(layout_.type, count))];
            if (layout_.type == DataType::I4) {
                CastElements(out.ReinterpretCast<AscendC::int4b_t>(), halves, kEven, count);
            } else {
                CastElements(out.ReinterpretCast<int8_t>(), halves, kEven, count);
            }
            VectorOps::Finish();
        }
    }

    CUBEKIT_DEVICE void Store(uint32_t row, uint32_t first, uint32_t segments) {
        CUBEKIT_WORKS_ON("workspace");
        constexpr uint32_t kFactorBytes = TermLayout::kFactorBytes;
        const auto bytes = static_cast<uint32_t>(BytesOf(layout_.type, uint64_t{segments} * layout_.segment));
        outputs_.HandOver(stage_);
        StoreRows(terms_ + layout_.TermOffset(row, first), outputs_[stage_],
                  {TermsFor(layout_.type), bytes, layout_.pitchBytes, bytes});
        StoreRows(terms_ + layout_.FactorOffset(row, first), outputs_[stage_][kTermBytes],
                  {segments, kFactorBytes, uint64_t{layout_.rows} * kFactorBytes, kFactorBytes});
        outputs_.Release(stage_);
    }

    TermLayout layout_;
    GM_ADDR terms_;
    StagedBuffer<uint8_t, TPosition::VECIN, HardEvent::MTE2_V, HardEvent::V_MTE2> inputs_;
    StagedBuffer<uint8_t, TPosition::VECOUT, HardEvent::V_MTE3, HardEvent::MTE3_V> outputs_;
    Values values_[3];
    Values perSegment_;
    uint32_t stage_ = 0;
};

}  // namespace cubekit::detail
