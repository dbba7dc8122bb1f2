// The same operator under GoogleTest. data/ holds a case for `cubekit op`, made by numpy: y = x * 0.5 + shift.
#include <gtest/gtest.h>

#include <vector>

#include "cubekit_operator_folder.h"

namespace {

using namespace cubekit::testing;

TEST(ScaleAndShift, AddsTheShiftToEveryRow) {
    const OperatorFolder op(OPERATOR_FOLDER);
    OperatorCall call;
    call.inputs.emplace("x", Array::Of<float>(ge::DT_FLOAT, {2, 3}, {1, 2, 3, 4, 5, 6}));
    call.inputs.emplace("shift", Array::Of<float>(ge::DT_FLOAT, {3}, {10, 20, 30}));
    call.attributes["scale"] = "2";

    const OperatorRun run = op.Run(call);

    ASSERT_TRUE(run.ok);
    EXPECT_TRUE(run.findings.empty());
    EXPECT_EQ(run.key, 2U);
    EXPECT_EQ(run["y"].Values<float>(), (std::vector<float>{12, 24, 36, 18, 30, 42}));
}

}  // namespace
