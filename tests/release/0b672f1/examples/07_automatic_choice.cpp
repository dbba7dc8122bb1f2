// A few rows times a long K make too few tiles for the cores. Gemm splits K by itself, and can say why.
#include <cubekit/cubekit.hpp>

#include <vector>

using namespace cubekit;

int main() {
    const uint32_t m = 4;
    const uint32_t n = 256;
    const uint32_t k = 32768;
    Device device;
    auto a = device.Upload<half>(std::vector<float>(size_t{m} * k, 0.5F), {m, k});
    auto b = device.Upload<half>(std::vector<float>(size_t{k} * n, 0.25F), {k, n});
    auto c = device.Allocate<float>({m, n});

    KernelChoice choice;
    GemmOptions options;
    options.choice = &choice;
    const Status status = Gemm(device, a, b, Store(c, Acc{}), options);

    const bool isRight = device.Download(c) == std::vector<float>(size_t{m} * n, k * 0.125F);
    fmt::print("{}\n{}, and the result is {}\n", fmt::join(Explain(choice, device.GetChip()), "\n"), status,
               isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
