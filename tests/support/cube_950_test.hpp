// What tests of the 950's cube unit share. Operands are kept as their elements' bits, so that one helper serves every
// type.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "tests/support/cube_test.hpp"

namespace cubekit::test::cube950 {

using AscendC::LocalTensor;
using AscendC::TPosition;
using Body = std::function<void()>;
using Findings = std::vector<Finding>;

constexpr uint16_t U16(uint32_t value) { return static_cast<uint16_t>(value); }

/// A row-major matrix of elements' bits.
struct Codes {
    uint32_t At(uint32_t row, uint32_t column) const { return codes[row * columns + column]; }
    uint32_t BlockElements() const { return 256 / bits; }
    uint16_t RowFractals(uint32_t rowMultiple = 16) const { return U16(Up(rows, rowMultiple) / 16); }
    uint16_t Blocks(uint32_t multiple = 1) const {
        return U16(Up(Up(columns, BlockElements()) / BlockElements(), multiple));
    }

    Codes Transposed() const {
        Codes other{bits, columns, rows, codes};
        for (uint32_t i = 0; i < codes.size(); ++i) {
            other.codes[i % columns * rows + i / columns] = codes[i];
        }
        return other;
    }

    /// In NZ, with strips of `rowFractals` fractals. The padding is zeros.
    std::vector<uint8_t> InNz(uint32_t rowFractals, uint32_t blocks) const {
        std::vector<uint8_t> bytes(size_t{rowFractals} * blocks * 512);
        for (uint32_t i = 0; i < codes.size(); ++i) {
            const uint32_t column = i % columns;
            const uint32_t first =
                (column / BlockElements() * rowFractals * 16 + i / columns) * 256 + column % BlockElements() * bits;
            for (uint32_t bit = 0; bit < bits; bit += 8) {
                bytes[(first + bit) / 8] |= static_cast<uint8_t>(codes[i] >> bit << first % 8);
            }
        }
        return bytes;
    }
    std::vector<uint8_t> InNz() const { return InNz(RowFractals(), Blocks()); }

    uint32_t bits;
    uint32_t rows;
    uint32_t columns;
    std::vector<uint32_t> codes;
};

inline uint32_t CodeOf(double value, DataType type) {
    const auto single = static_cast<float>(value);
    switch (type) {
        case DataType::F32: return SameBits<uint32_t>(single);
        case DataType::F16: return SameBits<uint16_t>(half(single));
        case DataType::I8: return static_cast<uint8_t>(static_cast<int>(value));
        default: return detail::emu::FloatToSmall(single, type);
    }
}

inline Codes CodesOf(const Numbers& values, uint32_t rows, uint32_t columns, DataType type) {
    Codes matrix{BitsOf(type), rows, columns, {}};
    for (const double value : values) {
        matrix.codes.push_back(CodeOf(value, type));
    }
    return matrix;
}

/// The rest of the buffer, from `address` on.
template <class T>
LocalTensor<T> At(TPosition position, uint32_t address = 0) {
    const uint32_t bytes = position == TPosition::A2 || position == TPosition::B2 ? 64 << 10
                           : position == TPosition::C2                            ? 4 << 10
                                                                                  : 128 << 10;
    return LocalTensor<uint8_t>(position, address, bytes - address).ReinterpretCast<T>();
}

template <class T>
T* PointerTo(const LocalTensor<T>& tensor) {
    return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

/// Bytes in GM that a kernel can bring into L1.
class Staged {
public:
    explicit Staged(std::vector<uint8_t> bytes)
        : size_(Up(static_cast<uint32_t>(bytes.size()), 32)), gm_((bytes.resize(size_), bytes)) {}
    template <class T>
    explicit Staged(const std::vector<T>& values)
        : Staged(std::vector<uint8_t>(reinterpret_cast<const uint8_t*>(values.data()),
                                      reinterpret_cast<const uint8_t*>(values.data() + values.size()))) {}

    template <class T>
    AscendC::GlobalTensor<T> InGm() const {
        return gm_.Tensor<T>();
    }

    template <class T>
    LocalTensor<T> ToL1(uint32_t address = 0) const {
        Fence();
        AscendC::DataCopy(At<uint8_t>(TPosition::A1, address), gm_.Tensor(), size_);
        Fence();
        return At<T>(TPosition::A1, address);
    }

    /// To L0A or L0B, as the bytes are.
    template <class T>
    LocalTensor<T> To(TPosition position) const {
        AscendC::LoadData(At<uint8_t>(position), ToL1<uint8_t>(),
                          AscendC::LoadData2DParamsV2(0, 0, U16(Up(size_, 512) / 512), 1, 0, 0, false, 0));
        Fence();
        return At<T>(position);
    }

private:
    uint32_t size_;
    Gm<uint8_t> gm_;
};

inline Findings OnCube(const Body& body, const testing::Settings& settings = AtDefaultLevel()) {
    return RunOnCube(body, settings);
}

/// Runs `compute`, and returns the m x n matrix that it leaves at the start of L0C.
template <class Sum = float>
Numbers ResultOf(uint32_t m, uint32_t n, const Body& compute, const ::testing::Matcher<Findings>& findings = IsEmpty(),
                 const testing::Settings& settings = AtDefaultLevel()) {
    const Gm<Sum> out(size_t{m} * n);
    const Body body = [&] {
        compute();
        Fence();
        AscendC::Fixpipe(out.Tensor(), At<Sum>(TPosition::CO1),
                         AscendC::FixpipeParamsArch3510<>(U16(n), U16(m), U16(Up(m, 16)), n));
    };
    EXPECT_THAT(OnCube(body, settings), findings);
    return out.template Values<double>();
}

/// Runs `cube`, and then `vector` on each vector core.
inline Findings InTurn(const Body& cube, const std::function<void(uint32_t)>& vector, bool waits = true) {
    const Body body = [&] {
        if ASCEND_IS_AIC {
            cube();
            Fence();
            AscendC::CrossCoreSetFlag<2, PIPE_FIX>(0);
        } else {
            const auto place = static_cast<uint32_t>(AscendC::GetSubBlockIdx());
            if (!waits) {
                vector(place);
            }
            AscendC::CrossCoreWaitFlag<2>(0);
            if (waits) {
                vector(place);
            }
        }
    };
    return RunKernel(KernelType::MixAic1To2, 1, body, AtDefaultLevel());
}

/// The first `count` elements of the UB of a vector core, after `cube` has run.
template <class T>
std::vector<T> UbAfter(uint32_t vectorCore, uint32_t count, const Body& cube,
                       const ::testing::Matcher<Findings>& findings = IsEmpty()) {
    const Gm<T> out(count);
    const auto store = [&](uint32_t place) {
        if (place == vectorCore) {
            AscendC::DataCopy(out.Tensor(), At<T>(TPosition::VECCALC), count);
        }
    };
    EXPECT_THAT(InTurn(cube, store), findings);
    return out.Values();
}

/// The first bytes of L1, which start as 0x11, after `cube` has run.
inline std::vector<uint8_t> L1After(uint32_t bytes, const Body& cube) {
    return UbAfter<uint8_t>(1, bytes, [&] {
        AscendC::Fill(At<uint16_t>(TPosition::A1), {1, U16(bytes / 32), 0, 0x1111});
        Fence();
        cube();
        Fence();
        AscendC::DataCopyL1ToUB<uint8_t, 1>(At<uint8_t>(TPosition::VECCALC), At<uint8_t>(TPosition::A1), bytes);
    });
}

}  // namespace cubekit::test::cube950
