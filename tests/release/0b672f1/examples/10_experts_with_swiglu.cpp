// The first half of a mixture-of-experts layer in one kernel: a grouped W8A8 product, dequantised and gated. The
// tokens are sorted by expert, and only the device knows how many each expert has.
#include <cubekit/cubekit.hpp>

#include <cmath>
#include <vector>

using namespace cubekit;

int main() {
    const std::vector<int64_t> tokensOf{70, 0, 5, 25};
    const uint32_t experts = 4;
    const uint32_t tokens = 100;
    const uint32_t hidden = 256;
    const uint32_t inner = 96;
    // Expert e's gate weights are all e + 1, and its up weights all 2.
    std::vector<int8_t> hostW;
    std::vector<float> expected;
    for (uint32_t e = 0; e < experts; ++e) {
        hostW.insert(hostW.end(), size_t{inner} * hidden, static_cast<int8_t>(e + 1));
        hostW.insert(hostW.end(), size_t{inner} * hidden, 2);
        const auto gate = static_cast<float>(e + 1);
        expected.insert(expected.end(), tokensOf[e] * inner, gate / (1 + std::exp(-gate)) * 2);
    }
    Device device;
    auto x = device.Upload<int8_t>(std::vector<int8_t>(size_t{tokens} * hidden, 1), {tokens, hidden});
    auto w = device.Upload<int8_t>(hostW, {experts * 2 * inner, hidden});
    auto perToken = device.Upload<float>(std::vector<float>(tokens, 1.0F / 16), {tokens, 1});
    auto perChannel =
        device.Upload<float>(std::vector<float>(size_t{experts} * 2 * inner, 1.0F / 16), {experts, 2 * inner});
    auto sizes = device.Upload<int64_t>(tokensOf, {1, experts});
    auto y = device.Allocate<float>({tokens, inner});

    const auto dequantised = Acc{} * PerRow(perToken) * PerColumn(Stacked(perChannel, experts));
    const Status status =
        Gemm(device, x, Transposed(Stacked(w, experts)), Store(y, SwiGlu(dequantised)), GroupedAlongM(sizes));

    const std::vector<float> got = device.Download(y);
    bool isRight = true;
    for (size_t i = 0; i < got.size(); ++i) {
        isRight = isRight && std::abs(got[i] - expected[i]) < 1e-5F;
    }
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
