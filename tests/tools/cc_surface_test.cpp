// The vendor's other include paths, and arrays in on-chip buffers, under cubekit-cc.
#include <gmock/gmock.h>

#include "tests/support/process.hpp"
#include "tools/cubekit-cc/array_rewriter.hpp"
#include "tools/cubekit-cc/process.hpp"

namespace cubekit::test {
namespace {

TEST(CcSurface, OnlyPlainArraysAreRewritten) {
    EXPECT_EQ(cc::RewriteArrays("{ __cubekit_space_Ub T* p[2]; f((__cubekit_space_L1 T*)a[0]); }"),
              "{  T* p[2]; f(( T*)a[0]); }");
    EXPECT_THAT(
        cc::RewriteArrays("{ __cubekit_space_L1 a::T x[2][n[0]], y[1]; }"),
        ::testing::AllOf(::testing::StartsWith("{ typedef a::T cubekitArray_x[2][n[0]], cubekitArray_y[1];"),
                         ::testing::HasSubstr("DeclareArray<cubekitArray_y>(::cubekit::detail::emu::Space::L1,")));
}

TEST(CcSurface, PartsOfHeadersBringTheWholeAndArraysLieInUb) {
    TemporaryFolder folder;
    folder.Write("app.asc", R"(#include "impl/dav_c220/kernel_operator_reg_others_impl.h"
#include "basic_api/kernel_tensor.h"
#include "lib/matrix/matmul/tiling.h"
#include "c_api/sync/sync.h"
#include "acl/acl_rt.h"
static_assert(CFG_MDL.doMultiDataLoad);
__global__ __vector__ void K() {
    for (int round = 0; round < 100; ++round) {  // Each round must get the same bytes, or UB runs out.
        __ubuf__ float x[4096], y[8];
        asc_duplicate_sync(x, 1.5F, 8);
        asc_add_sync(y, x, x, 8);
        if (round == 99) AscendC::printf("%d %d", (int)y[7], (int)sizeof x);
    }
}
int main() { K<<<1>>>(); return aclrtSynchronizeStream(nullptr); }
)");
    const ProcessResult built = RunProcess({CUBEKIT_BIN_DIR "/cubekit-cc", "app.asc", "-o", "app"}, folder.Path());
    ASSERT_EQ(built.status, 0) << built.err;
    EXPECT_THAT(RunProcess({"./app"}, folder.Path()).out, ::testing::HasSubstr("3 16384"));

    folder.Write("other.asc", "#include \"acl/acl_prof.h\"\n");
    EXPECT_THAT(RunProcess({CUBEKIT_BIN_DIR "/cubekit-cc", "-c", "other.asc"}, folder.Path()).err,
                ::testing::HasSubstr("<acl/acl_prof.h> is not emulated"));
}

}  // namespace
}  // namespace cubekit::test
