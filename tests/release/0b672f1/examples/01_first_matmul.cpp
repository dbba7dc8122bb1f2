// D = A B + bias through the front door, with the base tile fixed at compile time.
#include <cubekit/cubekit.hpp>

#include <vector>

using namespace cubekit;

// A size of 0 is chosen at run time.
constexpr MatmulConfig config = GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{0, 0, 0, 128, 256, 64});

int main() {
    const uint32_t m = 300;
    const uint32_t n = 1000;
    const uint32_t k = 200;
    Device device;
    auto a = device.Upload<half>(std::vector<float>(size_t{m} * k, 0.5F), {m, k});
    auto b = device.Upload<half>(std::vector<float>(size_t{k} * n, 3.0F), {k, n});
    auto bias = device.Upload<float>(std::vector<float>(n, 7.0F), {1, n});
    auto d = device.Allocate<float>({m, n});

    const Status status = Gemm<config>(device, a, b, d, bias);
    const bool isRight = device.Download(d) == std::vector<float>(size_t{m} * n, k * 0.5F * 3.0F + 7.0F);
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
