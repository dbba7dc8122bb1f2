// Eight products in one launch. Each has an A of its own, and all share one B.
#include <cubekit/cubekit.hpp>

#include <vector>

using namespace cubekit;

int main() {
    const uint32_t batch = 8;
    const uint32_t m = 50;
    const uint32_t size = 64;
    std::vector<float> hostA;
    std::vector<float> expected;
    for (uint32_t i = 0; i < batch; ++i) {
        hostA.insert(hostA.end(), size_t{m} * size, static_cast<float>(i));
        expected.insert(expected.end(), size_t{m} * size, static_cast<float>(i * 2 * size));
    }
    Device device;
    auto a = device.Upload<half>(hostA, {batch * m, size});
    auto b = device.Upload<half>(std::vector<float>(size_t{size} * size, 2), {size, size});
    auto c = device.Allocate<float>({batch * m, size});

    const Status status = Gemm(device, Stacked(a, batch), b, Stacked(c, batch));

    const bool isRight = device.Download(c) == expected;
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
