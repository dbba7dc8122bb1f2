// Jobs that the command line cannot ask for, and a caller of runtime/ can.
#include "tools/cubekit/job.hpp"

#include <gmock/gmock.h>

#include "tools/cubekit/kernels_950.hpp"
#include "tools/cubekit/weight_job.hpp"

namespace cubekit::test {
namespace {

class GraphJob : public ::testing::Test {
protected:
    /// With room for two of each matrix, and with no residual.
    Rule Outcome(DataType residual = DataType::None) const {
        const tool::Job job = tool::PlanJob(problem, {residual, Activation::Gelu}, {}, device.GetChip());
        const auto zeros = [&] { return device.Upload<uint8_t>(std::vector<uint8_t>(8192), {1, 8192}); };
        tool::Operands operands;
        operands.a = zeros();
        operands.b = zeros();
        operands.c = zeros();
        operands.workspace = device.Allocate<uint8_t>({1, static_cast<uint32_t>(job.workspaceBytes)});
        return tool::RunJob(device, job, operands).rule;
    }

    Device device;
    Problem problem{{32, 32, 32}, {DataType::F16}, {DataType::F16}, {DataType::F32}};
};

TEST_F(GraphJob, NeedsTheResidualThatItWasPlannedWith) {
    EXPECT_EQ(Outcome(), Rule::Ok);
    EXPECT_EQ(Outcome(DataType::F32), Rule::NullOperand);
}

TEST_F(GraphJob, AResidualThatWasNotPlannedIsRefusedWithOrWithoutAGraph) {
    tool::Operands operands;
    operands.residual = device.Allocate<uint8_t>({1, 4096});
    for (const Activation activation : {Activation::None, Activation::Gelu}) {
        const tool::Job job = tool::PlanJob(problem, {DataType::None, activation}, {}, device.GetChip());
        EXPECT_EQ(tool::RunJob(device, job, operands).rule, Rule::StrayResidual);
    }
}

TEST_F(GraphJob, ScalesThatWereNotPlannedAreRefused) {
    tool::Operands operands;
    operands.rowScales = device.Allocate<uint8_t>({1, 128});
    EXPECT_EQ(tool::RunJob(device, tool::PlanJob(problem, {}, {}, device.GetChip()), operands).rule,
              Rule::GraphOperand);
}

TEST_F(GraphJob, AFileServesOnlyTheArchitectureThatItWasBuiltFor) {
    for (const char* name : {"910B1", "310P3"}) {
        EXPECT_EQ(tool::PlanOn950(problem, {}, *FindChip(name), {}, WeightMethod::Auto).status.rule,
                  Rule::WrongArchitecture);
    }
    EXPECT_EQ(tool::PlanWithWeights(problem, {}, *FindChip("950PR_9589"), {}, WeightMethod::Auto).status.rule,
              Rule::WrongArchitecture);
}

TEST_F(GraphJob, StoresOnlyRows) {
    problem.c.format = Format::Nz;
    EXPECT_EQ(Outcome(), Rule::GraphLayout);
    problem.c = {DataType::F32, true};
    EXPECT_EQ(Outcome(), Rule::GraphLayout);
}

TEST_F(GraphJob, KeepsTheResultsOfABatchApart) {
    problem.groups = {Grouping::Batch, 2};
    problem.c.groupStride = 1024;
    EXPECT_EQ(Outcome(), Rule::Ok);
    problem.c.groupStride = 512;
    EXPECT_EQ(Outcome(), Rule::SelfOverlap);
}

}  // namespace
}  // namespace cubekit::test
