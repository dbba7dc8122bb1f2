#include <gtest/gtest.h>

#include "kernel_operator.h"

namespace users_own_ceil {

template <class T>
constexpr T Ceil(T /*a*/, T /*b*/) {
    return -1;
}

namespace kernel {
using AscendC::Ceil;
using users_own_ceil::Ceil;  // One overload set, as with a global Ceil and `using namespace AscendC`.
static_assert(Ceil(7, 2) == -1 && Ceil<int64_t>(7, 2) == -1 && Ceil(7U, 2) == 4);
}  // namespace kernel

}  // namespace users_own_ceil

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(AscendLayout, IndexIsTheDotProductWithTheStrides) {
    const Std::tuple<int64_t, int64_t, int64_t> coord{1, 2, 0};
    auto layout = MakeLayout(MakeShape(3, 4, 5), MakeStride(20, 5, 1));
    EXPECT_EQ(layout(coord), 30);
    Std::get<1>(layout.GetStride()) = 7;
    EXPECT_EQ(Crd2Idx(Std::forward<decltype(coord)>(coord), layout.layout()), 34);
    EXPECT_EQ(layout.GetShape(), Std::make_tuple(3, 4, 5));
    static_assert(is_layout<decltype(layout)>::value && !is_layout<Shape<int>>::value);
}

TEST(AscendLayout, ANumberIsSplitOverNestedModes) {
    constexpr auto kLayout = MakeLayout(MakeShape(MakeShape(Std::Int<2>{}, 4), MakeShape(3, 5)),
                                        MakeStride(MakeStride(3, 6), MakeStride(Std::Int<1>{}, 24)));
    static_assert(kLayout(MakeCoord(7, 13)) == 1 * 3 + 3 * 6 + 1 * 1 + 4 * 24);
    EXPECT_EQ(kLayout(7 + 8 * 13), kLayout(MakeCoord(MakeCoord(1, 3), 13)));
}

TEST(AscendCeil, KeepsTheTypeOfEqualArguments) {
    EXPECT_EQ(Ceil((int64_t{1} << 40) + 1, int64_t{2}), (int64_t{1} << 39) + 1);
    EXPECT_EQ(Ceil<int64_t>(int64_t{1} << 40, 2), int64_t{1} << 39);
    static_assert(std::is_same_v<decltype(Ceil(7, uint16_t{2})), uint32_t>);
}

}  // namespace
}  // namespace cubekit::test
