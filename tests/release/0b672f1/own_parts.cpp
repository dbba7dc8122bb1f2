// A user's own scheduler, operation and kernel, and the forms of Gemm whose arguments are braced lists.
#include <cubekit/cubekit.hpp>

#include <functional>
#include <vector>

using namespace cubekit;

constexpr MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{32, 32, 0, 32, 32, 32});
using Loop = BlockMmad<config, MatrixType<half>, MatrixType<half>>;
using Plain = BlockEpilogue<EpilogueStore, config, float>;

struct Backwards {
    static constexpr const MatmulConfig& kConfig = config;
    CUBEKIT_DEVICE explicit Backwards(const Plan& plan) : forwards(plan) {}
    CUBEKIT_DEVICE uint64_t TaskCount() const { return forwards.TaskCount(); }
    CUBEKIT_DEVICE Task TaskAt(uint64_t index) const { return forwards.TaskAt(TaskCount() - 1 - index); }

    SwizzleScheduler<config> forwards;
};

struct Twice {
    static constexpr uint32_t kTemps = 0;
    CUBEKIT_DEVICE void operator()(const VectorOps& v, const Values& out, const Values& x) const { v.Add(out, x, x); }
};

struct ByHand {
    Plan plan;
    GM_ADDR a;
    GM_ADDR c;

    CUBEKIT_DEVICE void operator()() const {
        CoreResources resources;
        Loop loop(resources, plan);
        Plain store(resources, plan);
        store.SetOutput(GlobalMatrix<float>(c, 64, 64, 64));
        loop(GlobalMatrix<half>(a, 64, 64, 64), GlobalMatrix<half>(a, 64, 64, 64), {}, store);
    }
};

int main() {
    const Device device;
    const Stream stream = device.GetStream();
    const auto a = device.Upload<half>(std::vector<float>(4096, 0.5F), {64, 64});
    const Plan plan =
        MakePlan(config, {{64, 64, 64}, {DataType::F16}, {DataType::F16}, {DataType::F32}}, device.GetChip()).plan;
    Workspace workspace = Workspace::Owning();
    using Output = const Matrix<float>&;
    const std::function<Status(Output)> calls[] = {
        [&](Output c) {
            return Launch<BasicMatmul<Loop, Plain, Backwards>>(stream,
                                                               {plan, AddressOf(a), AddressOf(a), AddressOf(c)});
        },
        [&](Output c) {
            LaunchBody<cubekit::KernelType::AicOnly>(stream, 1, ByHand{plan, AddressOf(a), AddressOf(c)});
            return Status{};
        },
        [&](Output c) { return Gemm(device, a, a, c, {}); },
        [&](Output c) { return Gemm(std::cref(device), a, a, c, {Tiling{2}}); },
        [&](Output c) {
            return Gemm({stream.handle, CurrentChip()}, a, a, c);
        },
        [&](Output c) {
            return Gemm<CFG_DYNAMIC, AtlasA2, half, half, float>(Stream{stream.handle, CurrentChip()}, a, a, c);
        },
        [&](Output c) {
            return Gemm(device, a, a, Store(c, Apply(Twice{}, Acc{} * 0.5F)), {PlanRequest{}, Nd2Nz::B});
        },
        [&](Output c) { return Gemm(stream, a, a, Store(c, Acc{}), workspace, Nd2Nz::A); }};
    int wrong = 0;
    for (const auto& call : calls) {
        const auto c = device.Upload<float>(std::vector<float>(4096), {64, 64});
        wrong += call(c) && Synchronize(stream) && device.Download(c) == std::vector<float>(4096, 16) ? 0 : 1;
    }
    return wrong;
}
