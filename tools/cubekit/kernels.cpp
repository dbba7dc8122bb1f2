#include "tools/cubekit/kernels.hpp"

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/launch.hpp"
#include "cubekit/kernel/basic_matmul.hpp"

namespace cubekit::tool {
namespace {

template <class In, class Out, class ArchTag = AtlasA2>
Status LaunchAs(const Stream& stream, const Plan& plan, const Operands& operands) {
    using Operand = MatrixType<In, Order::Dynamic>;
    using Kernel = DefaultMatmul<CFG_DYNAMIC, Operand, Operand, Out, AccumulatorType<In>, ArchTag>;
    return Launch<Kernel>(stream, {plan, operands.a.data, operands.b.data, operands.c.data, operands.bias.data});
}

template <class In>
Status LaunchFloating(const Stream& stream, const Plan& plan, const Operands& operands) {
    switch (plan.problem.c.type) {
        case DataType::F16: return LaunchAs<In, half>(stream, plan, operands);
        case DataType::BF16: return LaunchAs<In, bfloat16_t>(stream, plan, operands);
        default: return LaunchAs<In, float>(stream, plan, operands);
    }
}

Status LaunchPlan(const Stream& stream, const Plan& plan, const Operands& operands) {
    if (!stream.chip.architecture.isSeparated) {
        return plan.problem.c.type == DataType::F16 ? LaunchAs<half, half, Atlas310P>(stream, plan, operands)
                                                    : LaunchAs<half, float, Atlas310P>(stream, plan, operands);
    }
    switch (plan.problem.a.type) {
        case DataType::F16: return LaunchFloating<half>(stream, plan, operands);
        case DataType::BF16: return LaunchFloating<bfloat16_t>(stream, plan, operands);
        case DataType::F32: return LaunchFloating<float>(stream, plan, operands);
        case DataType::I4: return LaunchAs<AscendC::int4b_t, int32_t>(stream, plan, operands);
        default: return LaunchAs<int8_t, int32_t>(stream, plan, operands);
    }
}

}  // namespace

Status RunPlan(const Device& device, const Plan& plan, const Operands& operands) {
    const Status status = LaunchPlan(device.GetStream(), plan, operands);
    return status ? Synchronize(device.GetStream()) : status;
}

}  // namespace cubekit::tool
