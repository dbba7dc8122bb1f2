#include "tools/cubekit/kernels.hpp"

#include "cubekit/config/buffer_use.hpp"
#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/host/launch.hpp"
#include "cubekit/kernel/mixed_matmul.hpp"
#include "cubekit/kernel/nd2nz_prologue.hpp"
#include "cubekit/kernel/visitor_matmul.hpp"

namespace cubekit::tool {
namespace {

auto GraphOf(const Job& job, uint8_t* residual, uint8_t* out) {
    const auto matrix = [shape = job.stored.shape](uint8_t* data, DataType type) {
        return GraphOperand{data, shape.m, shape.n, 0, type};
    };
    return Store(matrix(out, job.stored.c.type),
                 Activate(job.fusion.activation, Acc{} + Load(matrix(residual, job.fusion.residual)).Or(0)));
}

template <class In>
using Input = MatrixType<In, Order::Dynamic>;

template <class In>
using Fused =
    VisitorMatmul<CFG_DYNAMIC, Input<In>, Input<In>, decltype(GraphOf({}, nullptr, nullptr)), AccumulatorType<In>>;

using PlainHalf = DefaultMixedMatmul<CFG_DYNAMIC, Input<half>, Input<half>, float, float>;

/// The prologue's workspace follows it. The accumulators of all inputs have one size.
uint64_t KernelWorkspaceBytes(const Job& job) {
    return detail::AlignUp(job.usesGraph ? Fused<half>::GetWorkspaceSize(GraphOf(job, nullptr, nullptr), job.plan)
                                         : PlainHalf::GetWorkspaceSize(job.plan),
                           kFractalBytes);
}

class Launcher {
public:
    Launcher(const Stream& stream, const Job& job, const Operands& operands)
        : stream_(stream), job_(job), operands_(operands) {}

    Status operator()() const {
        if (!stream_.chip.architecture.isSeparated) {
            return job_.stored.c.type == DataType::F16 ? Coupled<half>() : Coupled<float>();
        }
        switch (job_.stored.a.type) {
            case DataType::F16: return From<half>();
            case DataType::BF16: return From<bfloat16_t>();
            case DataType::F32: return From<float>();
            case DataType::I4: return From<AscendC::int4b_t>();
            default: return From<int8_t>();
        }
    }

private:
    template <class In>
    Status From() const {
        if (job_.usesGraph) {
            return Start<Fused<In>>({job_.plan, operands_.a.data, operands_.b.data, operands_.bias.data,
                                     operands_.workspace.data,
                                     GraphOf(job_, operands_.residual.data, operands_.c.data)});
        }
        if constexpr (std::is_same_v<AccumulatorType<In>, float>) {
            if (job_.stored.c.type != DataType::F32) {
                return job_.stored.c.type == DataType::F16 ? Plain<In, half>() : Plain<In, bfloat16_t>();
            }
        }
        return Plain<In, AccumulatorType<In>>();
    }

    StoreOptions Stored() const { return {job_.fusion.activation == Activation::Relu}; }

    template <class In, class Out>
    Status Plain() const {
        return Start<DefaultMixedMatmul<CFG_DYNAMIC, Input<In>, Input<In>, Out, AccumulatorType<In>>>(
            {job_.plan, operands_.a.data, operands_.b.data, operands_.c.data, operands_.bias.data, Stored(),
             operands_.workspace.data});
    }

    template <class Out>
    Status Coupled() const {
        return Launch<DefaultMatmul<CFG_DYNAMIC, Input<half>, Input<half>, Out, float, Atlas310P>>(
            stream_, {job_.plan, operands_.a.data, operands_.b.data, operands_.c.data, operands_.bias.data, Stored()});
    }

    template <class Kernel>
    Status Start(const typename Kernel::Params& params) const {
        return Launch<Nd2NzPrologue<Kernel>>(
            stream_, {params, job_.stored.a, job_.stored.b, operands_.workspace.data + KernelWorkspaceBytes(job_)});
    }

    Stream stream_;
    const Job& job_;
    const Operands& operands_;
};

}  // namespace

uint64_t WorkspaceBytes(const Job& job) {
    return KernelWorkspaceBytes(job) + Nd2NzBytes(job.stored.a, job.stored.b, job.plan.problem);
}

BufferBytes BuffersOf(const Job& job, const Chip& chip) {
    BufferBytes use = BufferUse(job.plan, chip.architecture);
    use.ub += std::max(job.usesGraph                                ? Fused<half>::BlockEpilogue::kBudget.bytes
                       : detail::UsesVectorCores(job.plan.schedule) ? PlainHalf::kUbBudget.bytes
                                                                    : 0,
                       job.Converted() != Nd2Nz::None ? Nd2NzConverter::kUbBytes : 0);
    return use;
}

Status RunJob(const Device& device, const Job& job, const Operands& operands) {
    const Status status = Launcher(device.GetStream(), job, operands)();
    return status ? Synchronize(device.GetStream()) : status;
}

}  // namespace cubekit::tool
