// Times half products on the device. Each line has the chip, the cube cores used, the shape, the microseconds of one
// launch, and what the line is for. tools/npu-report sets the model's times beside them.
#include <cubekit/cubekit.hpp>

#include <algorithm>
#include <chrono>
#include <limits>
#include <vector>

namespace {

using namespace cubekit;

constexpr GemmCoord kShapes[] = {{1, 4096, 4096},    {16, 4096, 4096},   {64, 2048, 7168},   {256, 256, 256},
                                 {1024, 1024, 1024}, {1024, 4095, 1024}, {4096, 4096, 4096}, {8192, 8192, 8192}};

void Expect(const Status& status) {
    if (!status) {
        throw DeviceError(fmt::format("{}", status));
    }
}

/// The choice is made once, and the launches are queued back to back, so that the host's time stays out.
double Microseconds(const Device& device, GemmCoord shape, uint32_t cores, int launches) {
    const auto a = device.Upload<half>(std::vector<float>(size_t{shape.m} * shape.k, 0.25F), {shape.m, shape.k});
    const auto b = device.Upload<half>(std::vector<float>(size_t{shape.k} * shape.n, 0.5F), {shape.k, shape.n});
    const auto c = device.Allocate<half>({shape.m, shape.n});
    const Problem problem{shape, {DataType::F16}, {DataType::F16}, {DataType::F16}};
    KernelRequest request;
    request.plan.tiling.cores = cores;
    const KernelChoice choice = ChooseKernel(CFG_DYNAMIC, problem, device.GetChip(), request);
    Expect(choice.status);

    using Input = MatrixType<half, Order::Dynamic>;
#if CUBEKIT_NPU_ARCH != 2002
    using Inner = DefaultMixedMatmul<CFG_DYNAMIC, Input, Input, half>;
    using Kernel = Nd2NzPrologue<Inner>;
    Workspace own = Workspace::Owning();
    Workspace converted = Workspace::Owning();
    Expect(own.Provide(Inner::GetWorkspaceSize(choice.plan)));
    Expect(converted.Provide(Nd2NzBytes(problem.a, problem.b, choice.plan.problem)));
    const Kernel::Params params{{choice.plan, AddressOf(a), AddressOf(b), AddressOf(c), nullptr, {}, own.At(0)},
                                problem.a,
                                problem.b,
                                converted.At(0)};
#else
    using Kernel = DefaultMatmul<CFG_DYNAMIC, Input, Input, half>;
    const Kernel::Params params{choice.plan, AddressOf(a), AddressOf(b), AddressOf(c)};
#endif
    const Stream stream = device.GetStream();
    double best = std::numeric_limits<double>::infinity();
    for (int round = 0; round < 3; ++round) {
        const auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < launches; ++i) {
            Expect(Launch<Kernel>(stream, params));
        }
        Expect(Synchronize(stream));
        best =
            std::min(best, std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
    }
    if (device.DownloadAs<float>(c) != std::vector<float>(c.shape.Elements(), static_cast<float>(shape.k) / 8)) {
        throw DeviceError("a result is wrong");
    }
    return best / launches;
}

}  // namespace

int main() {
#ifdef CUBEKIT_HOST_BACKEND  // Built through the stand-in for CANN, it only rehearses.
    constexpr bool kIsEmulated = true;
#else
    constexpr bool kIsEmulated = false;
#endif
    try {
        const Device device;
        const Chip& chip = device.GetChip();
        const auto print = [&](GemmCoord shape, uint32_t cores, const char* purpose) {
            fmt::print("{} {} {} {}x{}x{} {:.1f} {}\n", kIsEmulated ? "emulator" : "card", chip.name, cores, shape.m,
                       shape.n, shape.k, Microseconds(device, shape, cores, kIsEmulated ? 1 : 100), purpose);
        };
        // One core alone waits for its cube unit and for nothing else. Few rows times a matrix far larger than L2 wait
        // only for HBM.
        print(kIsEmulated ? GemmCoord{128, 256, 256} : GemmCoord{1024, 1024, 4096}, 1, "clock");
        print(kIsEmulated ? GemmCoord{16, 512, 512} : GemmCoord{16, 16384, 16384}, chip.cubeCores, "hbm");
        for (const GemmCoord shape : kShapes) {
            const bool isLarge = uint64_t{shape.m} * shape.n * shape.k > 1 << 24;
            if ((chip.architecture.isSeparated || shape.n % 16 == 0) && !(kIsEmulated && isLarge)) {
                print(shape, chip.cubeCores, "table");
            }
        }
        return 0;
    } catch (const DeviceError& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
