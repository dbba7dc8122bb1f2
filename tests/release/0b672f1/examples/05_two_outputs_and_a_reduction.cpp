// One value, used three times: stored as it is, stored quantised after ReLU, and reduced to each row's largest size.
#include <cubekit/cubekit.hpp>

#include <vector>

using namespace cubekit;

int main() {
    const uint32_t m = 77;
    const uint32_t n = 500;
    const uint32_t k = 64;
    std::vector<float> hostResidual(size_t{m} * n, -4);
    for (size_t row = 0; row < m; ++row) {
        hostResidual[row * n + 3 * row] = -100.0F - static_cast<float>(row);
    }
    Device device;
    auto a = device.Upload<half>(std::vector<float>(size_t{m} * k, 1), {m, k});
    auto b = device.Upload<half>(std::vector<float>(size_t{k} * n, 0.5F), {k, n});
    auto residual = device.Upload<half>(hostResidual, {m, n});
    auto sums = device.Allocate<half>({m, n});
    auto quantised = device.Allocate<int8_t>({m, n});
    auto largest = device.Allocate<float>({m, 1});

    constexpr Var<0> x;
    const Status status = Gemm(device, a, b,
                               Let(x, Acc{} + Load(residual), Store(sums, x),  //
                                   Store(quantised, Relu(x) * 0.25),           //
                                   ReduceEachRow(Reduction::Max, largest, Abs(x))));

    const std::vector<half> gotSums = device.Download(sums);
    const std::vector<int8_t> gotQuantised = device.Download(quantised);
    const std::vector<float> gotLargest = device.Download(largest);
    bool isRight = true;
    for (size_t i = 0; i < hostResidual.size(); ++i) {
        const size_t row = i / n;
        isRight = isRight && static_cast<float>(gotSums[i]) == 32 + hostResidual[i] &&
                  gotQuantised[i] == (i % n == 3 * row ? 0 : 7) && gotLargest[row] == 68 + static_cast<float>(row);
    }
    fmt::print("{}, and the results are {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
