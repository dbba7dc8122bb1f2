// Under the front door: a kernel from its three parts, a plan from the tiler, and a launch.
#include <cubekit/cubekit.hpp>

#include <vector>

using namespace cubekit;

constexpr MatmulConfig config =
    GetMMConfig<MatmulConfigMode::CONFIG_NORM>(MatmulShapeParams{128, 256, 0, 128, 128, 128})
        .WithSwizzle(2, SwizzleDirection::Columns);

// B is stored [N, K], as weights usually are.
using Kernel = BasicMatmul<BlockMmad<config, MatrixType<int8_t>, MatrixType<int8_t, Order::ColumnMajor>>,
                           BlockEpilogue<EpilogueStore, config, int32_t>, SwizzleScheduler<config>>;

int main() {
    const uint32_t m = 200;
    const uint32_t n = 600;
    const uint32_t k = 333;
    Device device;
    auto a = device.Upload<int8_t>(std::vector<int8_t>(size_t{m} * k, -3), {m, k});
    auto b = device.Upload<int8_t>(std::vector<int8_t>(size_t{n} * k, 5), {n, k});
    auto c = device.Allocate<int32_t>({m, n});

    const Problem problem{{m, n, k}, {DataType::I8}, {DataType::I8, true}, {DataType::I32}};
    auto [status, plan] = MakePlan(config, problem, device.GetChip());
    if (status) {
        fmt::print("{}\n", plan);
        status = Launch<Kernel>(device.GetStream(), {plan, AddressOf(a), AddressOf(b), AddressOf(c)});
    }
    if (status) {
        status = Synchronize(device.GetStream());
    }
    const bool isRight = device.Download(c) == std::vector<int32_t>(size_t{m} * n, -3 * 5 * static_cast<int32_t>(k));
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
