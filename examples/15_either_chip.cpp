// Y = GELU(X W + bias) + residual, from one source for A2 and for the 950. Build it with --npu-arch=dav-2201 or
// dav-3510. On A2 the product reaches the vector cores through a workspace, and on the 950 it never leaves the chip.
#include <cubekit/cubekit.hpp>

#include <cmath>
#include <vector>

using namespace cubekit;

int main() {
    const uint32_t m = 512;
    const uint32_t n = 4096;
    const uint32_t k = 256;
    Device device;
    auto x = device.Upload<half>(std::vector<float>(size_t{m} * k, 0.125F), {m, k});
    auto w = device.Upload<half>(std::vector<float>(size_t{k} * n, 0.0625F), {k, n});
    auto bias = device.Upload<float>(std::vector<float>(n, -1.0F), {1, n});
    auto y = device.Upload<half>(std::vector<float>(size_t{m} * n, 3.0F), {m, n});

    Workspace workspace = Workspace::Owning();
    const Status status = Gemm(device, x, w, Store(y, Gelu(Acc{} + PerColumn(bias)) + Load(y)), workspace);

    const half expected = 0.5F * (1 + std::erf(1 / std::sqrt(2.0F))) + 3;  // Each sum is 2 - 1.
    const bool isRight = device.Download(y) == std::vector<half>(size_t{m} * n, expected);
    fmt::print("On {}: {}, with a workspace of {} bytes, and the result is {}\n", device.GetChip().name, status,
               workspace.NeededBytes(), isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
