// MX operands for tests: their values, their bytes in each layout, and their product in double.
#pragma once

#include <cmath>
#include <vector>

#include "tests/object/bench.hpp"

namespace cubekit::test::object {

using Bytes = std::vector<uint8_t>;

/// How one operand and its scales lie.
struct MxLayout {
    bool isKInner = true;
    bool isNz = false;
    bool areScalesKInner = true;
    bool areScalesNz = false;
};

/// Seen as M or N by K. Its values are halves up to 1.5, which every small float holds, so that all sums are exact.
struct MxOperand {
    MxOperand(uint32_t outer, uint32_t k, uint32_t seed)
        : values(Dense::Random(outer, k, seed)),
          exponents(Dense::Random(outer, 2 * detail::CeilDiv(k, 64), seed + 100)) {
        values = values.Map([&](uint32_t r, uint32_t c) { return values(r, c) / 2; });
    }

    Dense Scaled() const {
        return values.Map([&](uint32_t r, uint32_t c) { return values(r, c) * std::exp2(exponents(r, c / 32)); });
    }

    /// In ND the rows are padded with NaNs or other junk to a multiple of `rowMultiple` elements.
    Bytes Packed(DataType type, const MxLayout& layout, uint32_t rowMultiple = 1) const {
        const Dense stored = values.Transposed(!layout.isKInner);
        const Values laid = layout.isNz
                                ? stored.InStrips(BlockElements(type), detail::AlignUp(stored.rows, 16))
                                : stored.Padded(stored.rows, detail::AlignUp(stored.columns, rowMultiple), 1e9).values;
        Bytes bytes(BytesOf(type, laid.size()) + 1);
        for (size_t i = 0; i < laid.size(); ++i) {
            const size_t bit = i * BitsOf(type);
            bytes[bit / 8] |=
                static_cast<uint8_t>(detail::emu::FloatToSmall(static_cast<float>(laid[i]), type) << bit % 8);
        }
        return bytes;
    }

    /// In ND the rows are padded with NaNs to a multiple of `rowMultiple` pairs.
    Bytes Scales(const MxLayout& layout, uint32_t rowMultiple = 1) const {
        const uint32_t pairs = exponents.columns / 2;
        const uint32_t pitch = detail::AlignUp(layout.areScalesKInner ? pairs : values.rows, rowMultiple);
        Bytes bytes(size_t{2} * detail::AlignUp(values.rows, 16) * detail::AlignUp(pairs + 1, 16), 0xff);
        for (uint32_t r = 0; r < values.rows; ++r) {
            for (uint32_t c = 0; c < exponents.columns; ++c) {
                const uint32_t pair = layout.areScalesNz       ? (r / 16 * pairs + c / 2) * 16 + r % 16
                                      : layout.areScalesKInner ? r * pitch + c / 2
                                                               : c / 2 * pitch + r;
                bytes[2 * pair + c % 2] = static_cast<uint8_t>(127 + exponents(r, c));
            }
        }
        return bytes;
    }

    Dense values;
    Dense exponents;
};

/// A product with its operands in GM.
struct MxCase {
    MxCase(GemmCoord shape, DataType typeA, DataType typeB, const MxLayout& ofA, const MxLayout& ofB, uint32_t seed = 1)
        : a(shape.m, shape.k, 2 * seed),
          b(shape.n, shape.k, 2 * seed + 1),
          gmA(a.Packed(typeA, ofA)),
          gmB(b.Packed(typeB, ofB)),
          gmScalesA(a.Scales(ofA)),
          gmScalesB(b.Scales(ofB)),
          gmC(Upload<float>(Dense(shape.m, shape.n, kUntouched).values)) {}

    Dense Product() const { return a.Scaled() * b.Scaled().Transposed(); }

    MxOperand a;
    MxOperand b;
    Gm<uint8_t> gmA;
    Gm<uint8_t> gmB;
    Gm<uint8_t> gmScalesA;
    Gm<uint8_t> gmScalesB;
    Gm<float> gmC;
};

/// Seeded choices.
class Dice {
public:
    explicit Dice(uint32_t seed) : random_(seed * 7919 + 1) { random_.discard(3); }

    uint32_t UpTo(uint32_t most) { return static_cast<uint32_t>(random_() >> 8) % most + 1; }
    bool Toss() { return UpTo(2) == 1; }

private:
    std::minstd_rand random_;
};

/// Random steps and depths that the template allows.
inline void PickPanels(Dice& dice, TCubeTiling& t, bool isMdl) {
    const auto pick = [&](int32_t& step, int32_t& stepK, int32_t& depth) {
        step = static_cast<int32_t>(dice.UpTo(2));
        stepK = isMdl && step > 1 ? std::max(detail::CeilDiv(t.singleCoreK, t.baseK), 1)
                                  : static_cast<int32_t>(dice.UpTo(3));
        depth = step * stepK * static_cast<int32_t>(dice.UpTo(2));
    };
    pick(t.stepM, t.stepKa, t.depthA1);
    pick(t.stepN, t.stepKb, t.depthB1);
    t.iterateOrder = dice.Toss() ? 1 : 0;
}

}  // namespace cubekit::test::object
