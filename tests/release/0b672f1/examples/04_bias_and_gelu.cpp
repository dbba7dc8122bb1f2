// D = GELU(A B + bias), in one kernel: the cube cores multiply while the vector cores finish each tile.
#include <cubekit/cubekit.hpp>

#include <cmath>
#include <vector>

using namespace cubekit;

int main() {
    const uint32_t m = 300;
    const uint32_t n = 1000;
    const uint32_t k = 256;
    Device device;
    auto a = device.Upload<half>(std::vector<float>(size_t{m} * k, 0.125F), {m, k});
    auto b = device.Upload<half>(std::vector<float>(size_t{k} * n, 0.0625F), {k, n});
    auto bias = device.Upload<float>(std::vector<float>(n, -1.0F), {1, n});
    auto d = device.Allocate<half>({m, n});

    const Status status = Gemm(device, a, b, Store(d, Gelu(Acc{} + PerColumn(bias))));

    const half expected = 0.5F * (1 + std::erf(1 / std::sqrt(2.0F)));  // Each sum is 2 - 1.
    const bool isRight = device.Download(d) == std::vector<half>(size_t{m} * n, expected);
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
