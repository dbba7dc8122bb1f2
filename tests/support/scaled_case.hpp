// A random product of small floats, with or without scales, in any layout and any groups, and its result in double.
#pragma once

#include <functional>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "tests/support/graph_case.hpp"

namespace cubekit::test {

/// Matrices of M or N by K, or by K's blocks, as bits in GM. The allocation ends with the last element, and all slack
/// is NaN.
class LaidMatrices {
public:
    struct Layout {
        bool isKInner = true;
        uint32_t slack = 0;  ///< Past each stored row, and past each matrix.
        uint32_t lead = 0;   ///< Elements before the first.
    };
    using Bits = std::function<uint32_t(uint32_t matrix, uint32_t outer, uint32_t k)>;

    LaidMatrices(uint32_t bits, uint32_t matrices, uint32_t outer, uint32_t k, const Layout& layout, const Bits& bitsAt)
        : bits_(bits),
          matrices_(matrices),
          lead_(layout.lead),
          matrix_{outer, k, (layout.isKInner ? k : outer) + layout.slack, !layout.isKInner},
          stride_(matrix_.Elements() + layout.slack),
          memory_(outer == 0 || k == 0 ? 0 : detail::CeilDiv(BitOf(matrices - 1, outer - 1, k - 1) + bits, 8), 0xff) {
        uint8_t* bytes = memory_.Data();
        for (uint64_t i = 0; i < uint64_t{matrices} * outer * k; ++i) {
            const auto matrix = static_cast<uint32_t>(i / k / outer);
            const auto line = static_cast<uint32_t>(i / k % outer);
            const uint64_t bit = BitOf(matrix, line, static_cast<uint32_t>(i % k));
            const uint32_t code = bitsAt(matrix, line, static_cast<uint32_t>(i % k));
            if (bits == 4) {
                bytes[bit / 8] = static_cast<uint8_t>((bytes[bit / 8] & 0xf0 >> bit % 8) | code << bit % 8);
            } else {
                std::memcpy(bytes + bit / 8, &code, bits / 8);
            }
        }
    }

    /// With the logical shape of an A, or else of a B.
    template <class T>
    MatrixView<T> View(bool isA) const {
        uint8_t* first = memory_.Data() != nullptr ? memory_.Data() + lead_ * bits_ / 8 : nullptr;
        const MatrixView<T> view{reinterpret_cast<T*>(first),
                                 {matrix_.rows, matrix_.columns},
                                 matrix_.pitch,
                                 matrix_.transposed,
                                 Format::Nd,
                                 matrices_,
                                 stride_};
        return isA ? view : Transposed(view);
    }

private:
    uint64_t BitOf(uint32_t matrix, uint32_t outer, uint32_t k) const {
        return (lead_ + matrix * stride_ + matrix_.Offset(outer, k)) * bits_;
    }

    uint32_t bits_;
    uint32_t matrices_;
    uint32_t lead_;
    detail::StridedMatrix matrix_;
    uint64_t stride_;
    Gm<uint8_t> memory_;
};

/// One input, seen as M or N by K. Each `blockOuter` by `blockK` of it share a scale.
struct ScaledInput {
    enum class Scales : uint8_t { None, Mx, MxWithSpare, MxPairs, PerLine, PerBlock };

    ScaledInput(DataType element, Scales scaling, uint32_t count, uint32_t lines, uint32_t depth, std::mt19937& random)
        : type(element),
          kind(scaling),
          matrices(count),
          outer(lines),
          k(depth),
          blockK(IsMx() ? 32 : 128),
          blockOuter(kind == Scales::PerBlock ? 128 : 1),
          codes(size_t{matrices} * outer * k),
          scales(size_t{matrices} * outer * (k / blockK + 2), 1.0F) {
        for (uint8_t& code : codes) {  // Finite, and not so far apart that the small ones could not matter.
            for (float size = -1; size != 0 && !(size >= 0.1F && size <= 8); size = std::abs(Decoded(code))) {
                code = static_cast<uint8_t>(random() % (1U << BitsOf(type)));
            }
        }
        for (float& scale : scales) {
            scale = kind == Scales::None ? 1.0F
                    : IsMx()             ? std::exp2(static_cast<float>(random() % 7) - 3)
                                         : static_cast<float>(random() % 1000) / 300 - 1;
        }
    }

    bool IsMx() const { return kind == Scales::Mx || kind == Scales::MxWithSpare || kind == Scales::MxPairs; }
    float Decoded(uint8_t code) const { return detail::emu::SmallToFloat(code, type); }
    uint8_t Code(uint32_t matrix, uint32_t line, uint32_t at) const { return codes[(matrix * outer + line) * k + at]; }
    float Scale(uint32_t matrix, uint32_t row, uint32_t block) const {
        return scales[(matrix * outer + row) * (k / blockK + 2) + block];
    }

    /// All of them, with K running fastest.
    std::vector<double> Values() const {
        std::vector<double> values(codes.size());
        for (uint32_t i = 0; i < codes.size(); ++i) {
            values[i] = double{Decoded(codes[i])} * Scale(i / k / outer, i / k % outer / blockOuter, i % k / blockK);
        }
        return values;
    }

    LaidMatrices LayValues(const LaidMatrices::Layout& layout) const {
        return {BitsOf(type), matrices,
                outer,        k,
                layout,       [&](uint32_t matrix, uint32_t line, uint32_t at) { return Code(matrix, line, at); }};
    }

    LaidMatrices LayScales(const LaidMatrices::Layout& layout) const {
        const auto bitsAt = [&](uint32_t matrix, uint32_t row, uint32_t block) {
            const auto bits = static_cast<uint32_t>(detail::emu::ToWord(Scale(matrix, row, block)));
            return IsMx() ? bits >> 23 : bits;
        };
        const uint32_t pairs = detail::CeilDiv(k, 64);
        if (kind == Scales::MxPairs) {
            return {16, matrices, outer, pairs, layout, [&](uint32_t matrix, uint32_t row, uint32_t pair) {
                        return bitsAt(matrix, row, 2 * pair) | bitsAt(matrix, row, 2 * pair + 1) << 8;
                    }};
        }
        const uint32_t blocks = kind == Scales::MxWithSpare ? 2 * pairs : detail::CeilDiv(k, blockK);
        return {IsMx() ? 8U : 32U, matrices, detail::CeilDiv(outer, blockOuter), blocks, layout, bitsAt};
    }

    DataType type;
    Scales kind;
    uint32_t matrices;
    uint32_t outer;
    uint32_t k;
    uint32_t blockK;
    uint32_t blockOuter;
    std::vector<uint8_t> codes;
    std::vector<float> scales;
};

/// What a case is made from. Of fp4, the stored rows must be even.
struct ScaledRecipe {
    struct Input {
        DataType type;
        ScaledInput::Scales scales;
        LaidMatrices::Layout ofValues{};
        LaidMatrices::Layout ofScales{};
    };

    GemmCoord shape;
    Input a;
    Input b;
    Grouping grouping = Grouping::None;
    std::vector<int64_t> sizes{0};  ///< One for each group. A batch only counts them.
    uint32_t sourceRows = 0;        ///< If not 0, A's rows are gathered from so many.
    GemmOptions options{};
    uint32_t seed = 1;

    /// Random layouts, groups and schedule. Groups along K are multiples of `step`.
    void Vary(std::mt19937& random, uint32_t step) {
        const auto draw = [&](uint32_t count) { return static_cast<uint32_t>(random() % count); };
        for (Input* input : {&a, &b}) {
            const uint32_t packed = ElementsPerByte(input->type);
            input->ofValues = {draw(2) == 0, draw(2) * draw(9) * packed, draw(2) * packed};
            input->ofScales = {draw(2) == 0, draw(2) * draw(5), draw(4) / 3};
        }
        grouping = static_cast<Grouping>(draw(2) * draw(4));
        sizes.assign(grouping == Grouping::None ? 1 : 3, 0);
        const uint32_t unit = grouping == Grouping::AlongK ? step : 1;
        int64_t left = grouping == Grouping::AlongK ? shape.k : shape.m;
        for (int64_t& size : sizes) {
            size =
                std::min<int64_t>(left, draw(4) == 0 ? 0 : (draw(static_cast<uint32_t>(left) + 1) / unit + 1) * unit);
            left -= size;
        }
        a.ofValues.isKInner = a.ofValues.isKInner || (grouping == Grouping::AlongM && BitsOf(a.type) == 4);
        seed = draw(1000);
    }
};

struct ScaledCase {
    explicit ScaledCase(const ScaledRecipe& from)
        : recipe(from),
          random(from.seed),
          groups(static_cast<uint32_t>(from.sizes.size())),
          a(from.a.type, from.a.scales, from.grouping == Grouping::Batch ? groups : 1,
            from.sourceRows != 0 ? from.sourceRows : from.shape.m, from.shape.k, random),
          b(from.b.type, from.b.scales, from.grouping != Grouping::AlongK ? groups : 1, from.shape.n, from.shape.k,
            random),
          valuesA(a.LayValues(from.a.ofValues)),
          valuesB(b.LayValues(from.b.ofValues)),
          scalesA(a.LayScales(from.a.ofScales)),
          scalesB(b.LayScales(from.b.ofScales)),
          sizes(from.sizes),
          rows(from.shape.m, 0),
          options(from.options) {
        for (uint32_t row = 0; row < recipe.shape.m; ++row) {
            rows[row] = static_cast<int32_t>(from.sourceRows != 0 ? random() % from.sourceRows : row);
        }
        options.groups = {from.grouping, groups};
        options.groups.sizes = options.groups.HasSizes() ? reinterpret_cast<uint64_t>(sizes.Data()) : 0;
    }

    MatrixView<int32_t> Index() const { return {rows.Data(), {1, recipe.shape.m}}; }

    /// Each result's rows follow those of the last.
    template <class T>
    StoredMatrix<T> Output(uint32_t sections = 1) const {
        return {{recipe.shape.m * options.groups.Results(), recipe.shape.n / sections}, false, 3};
    }

    template <class T>
    MatrixView<T> ViewOf(const StoredMatrix<T>& output) const {
        return Stacked(output.View(), options.groups.Results());
    }

    /// The product in the layout of Output, and NaN in the rows of no group.
    std::vector<double> Product() const {
        const GemmCoord shape = recipe.shape;
        const std::vector<double> left = a.Values();
        const std::vector<double> right = b.Values();
        std::vector<double> product(size_t{options.groups.Results()} * shape.m * shape.n, std::nan(""));
        size_t start = 0;
        for (size_t group = 0; group < groups; start += static_cast<size_t>(recipe.sizes[group++])) {
            const bool isAlongM = recipe.grouping == Grouping::AlongM;
            const bool isAlongK = recipe.grouping == Grouping::AlongK;
            const size_t end = start + static_cast<size_t>(recipe.sizes[group]);
            for (size_t row = isAlongM ? start : 0; row < (isAlongM ? end : shape.m); ++row) {
                const double* x = left.data() + (group % a.matrices * a.outer + static_cast<size_t>(rows[row])) * a.k;
                for (size_t column = 0; column < shape.n; ++column) {
                    const double* y = right.data() + (group % b.matrices * shape.n + column) * shape.k;
                    double sum = 0;
                    for (size_t i = isAlongK ? start : 0, last = isAlongK ? end : shape.k; i < last; ++i) {
                        sum += x[i] * y[i];
                    }
                    product[((isAlongM ? 0 : group) * shape.m + row) * shape.n + column] = sum;
                }
            }
        }
        return product;
    }

    ::testing::AssertionResult IsClean(const Status& status) {
        const std::vector<Finding> findings = emulation.TakeFindings();
        return ::testing::AssertionResult(status && findings.empty())
               << ToString(status) << " " << ::testing::PrintToString(findings);
    }

    testing::Emulation emulation{Strict(WithoutAutoSync())};
    Device device;
    ScaledRecipe recipe;
    std::mt19937 random;
    uint32_t groups;
    ScaledInput a;
    ScaledInput b;
    LaidMatrices valuesA;
    LaidMatrices valuesB;
    LaidMatrices scalesA;
    LaidMatrices scalesB;
    Gm<int64_t> sizes;
    Gm<int32_t> rows;
    GemmOptions options;
};

/// Float sums of these operands are this close to the exact ones. Leaving out one element is mostly much further.
inline constexpr double kScaledTolerance = 0.02;

}  // namespace cubekit::test
