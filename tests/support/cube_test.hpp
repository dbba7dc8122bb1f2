// What tests of the cube unit share: fractal layouts, and ways into and out of buffers that no scalar access reaches.
#pragma once

#include <cstdint>
#include <cstring>
#include <random>
#include <type_traits>
#include <vector>

#include "tests/support/kernel_test.hpp"

namespace cubekit::test {

/// A double holds every element type exactly. Matrices are row-major.
using Numbers = std::vector<double>;

template <class T>
inline constexpr uint32_t kC0 = std::is_same_v<T, int4b_t> ? 64 : 32 / sizeof(T);

template <class T>
using SumOf = std::conditional_t<(kC0<T> >= 32), int32_t, float>;

constexpr uint32_t Up(uint32_t value, uint32_t multiple) { return (value + multiple - 1) / multiple * multiple; }

template <class To, class From>
To SameBits(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    std::memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

template <class Element>
Numbers Tabulate(uint32_t rows, uint32_t columns, const Element& element) {
    Numbers values(size_t{rows} * columns);
    for (uint32_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<double>(element(i / columns, i % columns));
    }
    return values;
}

/// Integers in [-bound, bound). By default they fit int4, and sums of their products are exact in any order.
inline Numbers Draw(uint32_t count, uint32_t seed, uint32_t bound = 8) {
    std::mt19937 random(seed);
    return Tabulate(1, count, [&](uint32_t, uint32_t) { return static_cast<double>(random() % (2 * bound)) - bound; });
}

inline Numbers Identity(uint32_t size) {
    return Tabulate(size, size, [](uint32_t r, uint32_t c) { return r == c; });
}

inline Numbers Transposed(const Numbers& x, uint32_t height, uint32_t width) {
    return Tabulate(width, height, [&](uint32_t r, uint32_t c) { return x[c * width + r]; });
}

template <class T>
std::vector<T> As(const Numbers& values) {
    return {values.begin(), values.end()};
}

/// The layout of A in L0A. The pitch is in elements along k.
template <class T>
Numbers Zz(const Numbers& a, uint32_t m, uint32_t k, double junk = 0, uint32_t pitch = 0) {
    pitch = Up(pitch != 0 ? pitch : k, kC0<T>);
    Numbers tiled(Up(m, 16) * pitch, junk);
    for (uint32_t i = 0; i < m * k; ++i) {
        const uint32_t r = i / k;
        const uint32_t c = i % k;
        tiled[r / 16 * 16 * pitch + (c / kC0<T> * 16 + r % 16) * kC0<T> + c % kC0<T>] = a[i];
    }
    return tiled;
}

/// The layout of B in L0B.
template <class T>
Numbers Zn(const Numbers& b, uint32_t k, uint32_t n, double junk = 0) {
    Numbers tiled(Up(k, kC0<T>) * Up(n, 16), junk);
    for (uint32_t i = 0; i < k * n; ++i) {
        tiled[(i / n / kC0<T> * Up(n, 16) + i % n) * kC0<T> + i / n % kC0<T>] = b[i];
    }
    return tiled;
}

/// Elements in GM that a kernel can bring on chip. They pass through the start of L1 unless told otherwise.
template <class T>
class Source {
public:
    explicit Source(const Numbers& values) : size_(Up(static_cast<uint32_t>(values.size()), kC0<T>)), gm_(Bytes()) {
        for (size_t i = 0; i < values.size(); ++i) {
            if constexpr (std::is_same_v<T, int4b_t>) {
                gm_[i / 2] |= static_cast<uint8_t>((static_cast<int>(values[i]) & 15) << i % 2 * 4);
            } else {
                const auto value = static_cast<T>(values[i]);
                std::memcpy(&gm_[i * sizeof(T)], &value, sizeof value);
            }
        }
    }

    AscendC::GlobalTensor<T> InGm() const { return gm_.Tensor<T>(); }

    AscendC::LocalTensor<T> ToL1(uint32_t address = 0) const {
        const AscendC::LocalTensor<uint8_t> l1(AscendC::TPosition::A1, address, Bytes());
        AscendC::DataCopy(l1, gm_.Tensor(), Bytes());
        Fence();
        return l1.ReinterpretCast<T>();
    }

    /// To L0A, L0B or the bias table.
    AscendC::LocalTensor<T> To(AscendC::TPosition position) const {
        const AscendC::LocalTensor<T> dst(position, 0, size_);
        if (position == AscendC::TPosition::C2) {
            AscendC::DataCopy(dst, ToL1(), size_);
        } else {
            AscendC::LoadData(dst, ToL1(), {0, static_cast<uint8_t>(Bytes() / 512), 1, 0, 0, false, 0});
        }
        Fence();
        return dst;
    }

private:
    uint32_t Bytes() const { return size_ / kC0<T> * 32; }

    uint32_t size_;
    Gm<uint8_t> gm_;
};

inline AscendC::MmadParams Extents(uint32_t m, uint32_t n, uint32_t k, bool startsFromZero = true) {
    return {static_cast<uint16_t>(m), static_cast<uint16_t>(n), static_cast<uint16_t>(k), 0, false, startsFromZero};
}

template <class T>
AscendC::LocalTensor<SumOf<T>> Accumulator(uint32_t m, uint32_t n) {
    return {AscendC::TPosition::CO1, 0, Up(m, 16) * Up(n, 16)};
}

/// Runs `compute(c)` and returns the m x n matrix that it leaves in L0C.
template <class T, class Compute>
Numbers L0cAfter(uint32_t m, uint32_t n, const Compute& compute) {
    const uint32_t pitch = Up(n, 16);
    const Gm<SumOf<T>> out(m * pitch);
    const auto findings = RunOnCube([&] {
        const auto c = Accumulator<T>(m, n);
        compute(c);
        Fence();
        AscendC::Fixpipe(
            out.Tensor(), c,
            {static_cast<uint16_t>(pitch), static_cast<uint16_t>(m), static_cast<uint16_t>(Up(m, 16)), pitch, false});
    });
    EXPECT_THAT(findings, IsEmpty());
    return Tabulate(m, n, [&](uint32_t r, uint32_t c) { return out[r * pitch + c]; });
}

inline Numbers PlainProduct(const Numbers& a, const Numbers& b, uint32_t m, uint32_t n, uint32_t k) {
    return Tabulate(m, n, [&](uint32_t r, uint32_t c) {
        double sum = 0;
        for (uint32_t i = 0; i < k; ++i) {
            sum += a[r * k + i] * b[i * n + c];
        }
        return sum;
    });
}

/// Two operands in their L0 layouts, padded with `junk`.
template <class T>
struct Factors {
    Factors(uint32_t m, uint32_t n, uint32_t k, const Numbers& left, const Numbers& right, double junk = 0)
        : params(Extents(m, n, k)),
          product(PlainProduct(left, right, m, n, k)),
          a(Zz<T>(left, m, k, junk)),
          b(Zn<T>(right, k, n, junk)) {}
    Factors(uint32_t m, uint32_t n, uint32_t k, double junk = 0)
        : Factors(m, n, k, Draw(m * k, 1), Draw(k * n, 2), junk) {}

    AscendC::LocalTensor<T> A() const { return a.To(AscendC::TPosition::A2); }
    AscendC::LocalTensor<T> B() const { return b.To(AscendC::TPosition::B2); }

    AscendC::LocalTensor<SumOf<T>> Multiply() const {
        const auto c = Accumulator<T>(params.m, params.n);
        AscendC::Mmad(c, A(), B(), params);
        Fence();
        return c;
    }

    AscendC::MmadParams params;
    Numbers product;
    Source<T> a;
    Source<T> b;
};

}  // namespace cubekit::test
