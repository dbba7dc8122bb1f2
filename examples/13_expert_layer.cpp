// A whole W8A8 mixture-of-experts layer in two launches. The first gathers each expert's tokens, multiplies, gates and
// quantises again. The second multiplies, weighs each row by the router, and adds the rows of each token.
#include <cubekit/cubekit.hpp>

#include <cmath>
#include <vector>

using namespace cubekit;

int main() {
    const uint32_t tokens = 3;
    const uint32_t experts = 4;
    const uint32_t hidden = 256;
    const uint32_t inner = 64;
    // The router's choices, two for each token, sorted by expert. Nobody has chosen expert 1.
    const uint32_t rows = 6;
    const std::vector<int64_t> rowsOf{2, 0, 3, 1};
    const std::vector<int32_t> expertOf{0, 0, 2, 2, 2, 3};
    const std::vector<int32_t> tokenOf{0, 2, 0, 1, 2, 1};
    const std::vector<float> weightOf{0.75F, 0.5F, 0.25F, 0.125F, 0.5F, 0.875F};
    const std::vector<float> tokenScales{1.0F / 16, 1.0F / 32, 1.0F / 8};

    // Expert e's gate and up weights are all e + 1, and its down weights all 1. They are stored [N, K].
    std::vector<int8_t> hostUp;
    for (uint32_t e = 0; e < experts; ++e) {
        hostUp.insert(hostUp.end(), size_t{2} * inner * hidden, static_cast<int8_t>(e + 1));
    }
    Device device;
    const auto scalesOf = [&](uint32_t columns, float value) {
        return device.Upload<float>(std::vector<float>(size_t{experts} * columns, value), {experts, columns});
    };
    auto x = device.Upload<int8_t>(std::vector<int8_t>(size_t{tokens} * hidden, 1), {tokens, hidden});
    auto xScales = device.Upload<float>(tokenScales, {tokens, 1});
    auto up = device.Upload<int8_t>(hostUp, {experts * 2 * inner, hidden});
    auto upScales = scalesOf(2 * inner, 1.0F / 16);
    auto down =
        device.Upload<int8_t>(std::vector<int8_t>(size_t{experts} * hidden * inner, 1), {experts * hidden, inner});
    auto downScales = scalesOf(hidden, 1.0F / inner);
    auto sizes = device.Upload<int64_t>(rowsOf, {1, experts});
    auto index = device.Upload<int32_t>(tokenOf, {1, rows});
    auto router = device.Upload<float>(weightOf, {rows, 1});
    auto h = device.Allocate<int8_t>({rows, inner});
    auto hScales = device.Allocate<float>({rows, 1});
    auto y = device.Allocate<float>({tokens, hidden});

    const auto gated = SwiGlu(Acc{} * PerRow(GatherRows(xScales, index)) * PerColumn(Stacked(upScales, experts)));
    Status status = Gemm(device, GatherRows(x, index), Transposed(Stacked(up, experts)),
                         QuantizeRows(h, hScales, gated), GroupedAlongM(sizes));
    if (status) {
        const auto weighted = Acc{} * PerRow(hScales) * PerColumn(Stacked(downScales, experts)) * PerRow(router);
        status =
            Gemm(device, h, Transposed(Stacked(down, experts)), ScatterAdd(y, index, weighted), GroupedAlongM(sizes));
    }

    std::vector<float> expected(tokens);
    for (uint32_t row = 0; row < rows; ++row) {
        const float gate = 16 * tokenScales[tokenOf[row]] * static_cast<float>(expertOf[row] + 1);
        expected[tokenOf[row]] += weightOf[row] * gate / (1 + std::exp(-gate)) * gate;
    }
    const std::vector<float> got = device.Download(y);
    bool isRight = true;
    for (size_t i = 0; i < got.size(); ++i) {
        isRight = isRight && std::abs(got[i] - expected[i / hidden]) < 1e-4F;
    }
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
