// W8A8: an exact int8 product, scaled for each token and for each channel on its way to half.
#include <cubekit/cubekit.hpp>

#include <vector>

using namespace cubekit;

int main() {
    const uint32_t k = 512;
    const std::vector<float> tokenScales{0.5F, 0.25F, 0.125F};
    const std::vector<float> channelScales{0.25F, -0.5F};
    Device device;
    auto x = device.Upload<int8_t>(std::vector<int8_t>(size_t{3} * k, 2), {3, k});
    auto w = device.Upload<int8_t>(std::vector<int8_t>(size_t{2} * k, -3), {2, k});  // [N, K], as Linear has it.
    auto perToken = device.Upload<float>(tokenScales, {3, 1});
    auto perChannel = device.Upload<float>(channelScales, {1, 2});
    auto y = device.Allocate<half>({3, 2});

    const Status status = Gemm(device, x, Transposed(w), Store(y, Acc{} * PerRow(perToken) * PerColumn(perChannel)));

    // Each sum is -3072.
    const bool isRight = device.Download(y) == std::vector<half>{-384.0F, 768.0F, -192.0F, 384.0F, -96.0F, 192.0F};
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
