// One call's batch of products. It loads as many of their operands to L1 at once as the batch mode says.
#pragma once

#include <cstdint>

#include "cubekit/object/batch_operand.hpp"
#include "cubekit/object/output.hpp"

namespace cubekit::detail {

/// The rest of L1, in two halves.
using BatchRoom =
    StagedBuffer<uint8_t, AscendC::TPosition::A1, AscendC::HardEvent::MTE2_MTE1, AscendC::HardEvent::MTE1_MTE2>;

/// The row that starts `offset` elements into the product's bias.
template <class Bias>
CUBEKIT_DEVICE BiasSource<Bias> BiasOf(const Product& product, uint64_t offset, bool isUsed) {
    const uint64_t address = product.bias + offset * sizeof(Bias);
    BiasSource<Bias> bias(reinterpret_cast<GM_ADDR>(address), isUsed ? 1U : 0U, product.shape.n, product.shape.n);
    bias.isLocal = product.biasMemory != Memory::Gm;
    if (bias.isLocal) {
        bias.local = AscendC::LocalTensor<Bias>(PositionOf(product.biasMemory), static_cast<uint32_t>(address), 0);
    }
    return bias;
}

template <class Traits, class Loop>
class BatchRun {
    using A = typename Traits::ElementA;
    using B = typename Traits::ElementB;
    static_assert(kElementBits<A> >= 8 && sizeof(A) == sizeof(B),
                  "cubekit: a batch takes neither int4 nor anti-quantisation");

public:
    /// `round` counts the loops of IterateNBatch.
    CUBEKIT_DEVICE BatchRun(Loop& loop, MatmulOutput<Traits>& output, const Plan& plan, const TCubeTiling& tiling,
                            const MatmulRequest& request, uint32_t round)
        : loop_(loop),
          output_(output),
          plan_(plan),
          product_(request.product),
          call_(request.batch),
          to_(request.destination),
          layout_(ObjectUse{Traits::kUse}, tiling, call_),
          a_(OperandUse{Traits::kUse.a}, layout_.a, plan,
             product_.a + layout_.a.Start(uint64_t{round} * call_.countA) * sizeof(A), call_.strideA),
          b_(OperandUse{Traits::kUse.b}, layout_.b, plan,
             product_.b + layout_.b.Start(uint64_t{round} * call_.countB) * sizeof(B), call_.strideB),
          firstOutput_(uint64_t{round} * layout_.Outputs()) {
        constexpr bool kIsNz = Traits::kUse.c.format == CubeFormat::NZ;
        const bool isForUb = to_.elements != 0;
        const uint32_t columns = SizeOrOpen(tiling.singleCoreN);
        const uint32_t width = kIsNz     ? AlignUp(columns, kFractalRows)
                               : isForUb ? AlignUp(columns, kBlockElements<typename Traits::ElementC>)
                                         : output.Width(columns);
        pitch_ = layout_.c.IsInterleaved()                 ? layout_.c.InterleavedPitch(output.Width(layout_.c.d))
                 : !kIsNz && (isForUb || to_.isSequential) ? width
                                                           : output.PitchFor(product_, to_);
        stride_ = layout_.c.IsInterleaved() ? width : uint64_t{SizeOrOpen(tiling.singleCoreM)} * width;
        to_.isSequential = false;
    }

    CUBEKIT_DEVICE void Run(BatchRoom& room, uint64_t slotBytes) {
        const bool isResident = plan_.problem.a.format == Format::Resident;
        const bool isInGroups = plan_.switches.batchMode == BatchMode::BATCH_LARGE_THAN_L1;
        const uint64_t pair = Max(a_.BytesInL1() + b_.BytesInL1(), 1);
        const bool alternates = isInGroups && pair <= slotBytes;
        const uint32_t group = isInGroups ? static_cast<uint32_t>(Max(slotBytes / pair, 1)) : layout_.products;
        CUBEKIT_REQUIRE(
            Check(isResident ? (isInGroups ? pair : call_.countA * a_.BytesInL1() + call_.countB * b_.BytesInL1()) : 0,
                  isResident ? Min(a_.RoomBelow(room[0], 2 * slotBytes), b_.RoomBelow(room[0], 2 * slotBytes)) : 0));
        output_.SetAtomic(layout_.summed > 1 ? 1 : 0);
        room.Claim(1);  // The last call may have cut the room otherwise.
        for (uint32_t first = 0, slot = 0; first < layout_.products; first += group, slot = alternates ? 1 - slot : 0) {
            const uint32_t last = Min(first + group, layout_.products) - 1;
            if (isResident) {
                const uint32_t firstA = isInGroups ? OfA(first) : 0;
                const uint32_t lastA = isInGroups ? OfA(last) : call_.countA - 1;
                room.Claim(slot);
                a_.Load(room[slot], firstA, lastA);
                b_.Load(room[slot][static_cast<uint32_t>((lastA - firstA + 1) * a_.BytesInL1())],
                        isInGroups ? OfB(first) : 0, isInGroups ? OfB(last) : call_.countB - 1);
                room.HandOver(slot);
            }
            for (uint32_t index = first; index <= last; ++index) {
                Multiply(index);
            }
            if (isResident) {
                room.Release(slot);
            }
        }
        if (layout_.summed > 1) {
            AscendC::DisableDmaAtomic();
        }
    }

private:
    /// Host code.
    bool HasNarrowPitch() const {
        return !plan_.switches.intrinsicsCheck && !Traits::ArchTag::kValue.abilities.columnCopies;
    }

    /// Host code.
    Status Check(uint64_t bytes, uint64_t room) const {
        const uint64_t pitch = Max(a_.Pitch(), b_.Pitch());
        const uint32_t baseK = plan_.tiling.base.k;
        return FirstRefusal({
            {plan_.switches.outerProduct && product_.shape.k > baseK,
             {Rule::OuterK, {product_.shape.k, baseK}, Field::baseK}},
            {HasNarrowPitch() && pitch > kMaxNd2NzPitch, {Rule::WidePitch, {pitch, kMaxNd2NzPitch}}},
            {layout_.a.IsInterleaved() && (Min(a_.Pitch(), b_.Pitch()) == 0 || pitch_ == 0),
             {Rule::BatchLayout, {}, Field::batch}},
            // The sum is made by atomic adds, which a tensor in UB cannot take.
            {layout_.summed > 1 && to_.elements != 0, {Rule::OutputFormat, {}, Field::c}},
            {layout_.summed > 1 && to_.atomic > 1, {Rule::Argument, {to_.atomic, 0, 1}, Field::enAtomic}},
            {bytes > room, {Rule::BatchCapacity, {bytes, room}, Field::batchMode}},
        });
    }

    CUBEKIT_DEVICE uint32_t OfA(uint32_t index) const {
        return layout_.a.MatrixFor(index, call_.countA, layout_.products, layout_.b);
    }
    CUBEKIT_DEVICE uint32_t OfB(uint32_t index) const {
        return layout_.b.MatrixFor(index, call_.countB, layout_.products, layout_.a);
    }

    CUBEKIT_DEVICE void Multiply(uint32_t index) {
        const uint64_t output = index / layout_.summed;
        const uint64_t biasOffset =
            firstOutput_ * layout_.c.d + (plan_.switches.biasBatch ? output * product_.shape.n : 0);
        const bool addsBias = product_.hasBias && index % layout_.summed == 0;
        loop_(a_.Source(OfA(index)), b_.Source(OfB(index)),
              BiasOf<typename Loop::ElementBias>(product_, biasOffset, addsBias), [&](const typename Loop::Tile& tile) {
                  output_.Store(tile, product_, to_, layout_.c.Start(firstOutput_) + output * stride_, pitch_, 0);
              });
    }

    Loop& loop_;
    MatmulOutput<Traits>& output_;
    const Plan& plan_;
    const Product& product_;
    BatchCall call_;
    Destination to_;
    BatchLayout layout_;
    BatchOperand<Side::A, A, typename Traits::ArchTag> a_;
    BatchOperand<Side::B, B, typename Traits::ArchTag> b_;
    uint64_t firstOutput_;
    uint64_t pitch_;
    uint64_t stride_;
};

}  // namespace cubekit::detail
