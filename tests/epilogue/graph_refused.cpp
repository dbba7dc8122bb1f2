// Graphs that must not compile. See BuildTests.cmake for the form.
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/epilogue/visitor_epilogue.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit::test::refused {

constexpr MatmulConfig kWide = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{0, 0, 0, 16, 1024, 16});

template <class Graph>
constexpr UbBudget kBudgetOf = BlockEpilogue<EpilogueVisitor<false>, kWide, float, Graph>::kBudget;

MatrixView<float> View();

template <uint32_t kCount>
auto SumOfLoads() {
    if constexpr (kCount == 0) {
        return Acc{};
    } else {
        return SumOfLoads<kCount - 1>() + Load(MatrixView<float>{});
    }
}

// A row of the tile is 4 KB, and UB holds 48 of them.
static_assert(kBudgetOf<decltype(Store(View(), SumOfLoads<16>()))>.stages == 2);
static_assert(kBudgetOf<decltype(Store(View(), SumOfLoads<32>()))>.stages == 1);

#ifdef CASE_CAPACITY  // error: GraphCapacity.*needs<2[0-9][0-9][0-9][0-9][0-9]>.*has<196608>
static_assert(kBudgetOf<decltype(Store(View(), SumOfLoads<48>()))>.stages != 0);
#endif

#ifdef CASE_FREE_VARIABLE  // error: uses a Var outside its Let
static_assert(kBudgetOf<decltype(Store(View(), Let(Var<0>{}, Acc{}, Var<1>{})))>.stages != 0);
#endif

#ifdef CASE_NO_OUTPUT  // error: has no Store and no reduction
static_assert(kBudgetOf<decltype(Relu(Acc{}))>.stages != 0);
#endif

#ifdef CASE_UNPACKED_INT4  // error: int4 is packed
static_assert(sizeof(Matrix<AscendC::int4b_t>) != 0);
#endif

#ifdef CASE_MX_RESULT  // error: StoreMx stores e4m3, e5m2, e2m1 or e1m2, which only the Ascend 950 has
const auto kMx = StoreMx(MatrixView<uint8_t>{}, MatrixView<uint8_t>{}, Acc{});
#endif

#ifdef CASE_WORKSPACE_IN_UB  // error: no path from L0C to UB
static_assert(sizeof(EpilogueVisitor<true>) != 0);
#endif

}  // namespace cubekit::test::refused
