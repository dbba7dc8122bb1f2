// B's rows of 4095 halves are no multiple of 256 bytes, on which the cube core's ND2NZ is slow. The vector cores can
// convert B first. The shape and the tiling are those of the vendor's case study.
#include <cubekit/cubekit.hpp>

#include <vector>

using namespace cubekit;

constexpr MatmulConfig config =
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{128, 1408, 1024, 128, 256, 64}).WithSteps(1, 1, 4, 4);

int main() {
    const uint32_t m = 1024;
    const uint32_t n = 4095;
    const uint32_t k = 1024;
    // With A[i][p] = s(i) t(p) and B[p][j] = u(p) + v(j), each element of the product has a closed form.
    const auto wave = [](size_t index, size_t period) { return static_cast<float>(index % period) - 2; };
    std::vector<float> hostA(size_t{m} * k);
    std::vector<float> hostB(size_t{k} * n);
    for (size_t i = 0; i < hostA.size(); ++i) {
        hostA[i] = wave(i / k, 7) * wave(i % k, 5);
    }
    for (size_t i = 0; i < hostB.size(); ++i) {
        hostB[i] = wave(i / n, 15) + wave(i % n, 11);
    }
    float sumOfTu = 0;
    float sumOfT = 0;
    for (size_t p = 0; p < k; ++p) {
        sumOfTu += wave(p, 5) * wave(p, 15);
        sumOfT += wave(p, 5);
    }

    Device device;
    auto a = device.Upload<half>(hostA, {m, k});
    auto b = device.Upload<half>(hostB, {k, n});
    bool isRight = true;
    for (const Nd2Nz converted : {Nd2Nz::None, Nd2Nz::B}) {
        auto c = device.Allocate<float>({m, n});
        const Status status = Gemm<config>(device, a, b, Store(c, Acc{}), converted);
        const std::vector<float> got = device.Download(c);
        for (size_t i = 0; i < got.size(); ++i) {
            isRight = isRight && status && got[i] == wave(i / n, 7) * (sumOfTu + sumOfT * wave(i % n, 11));
        }
        fmt::print("ND2NZ on the {} cores: {}, and the result is {}\n", converted == Nd2Nz::B ? "vector" : "cube",
                   status, isRight ? "right" : "wrong");
    }
    return isRight ? 0 : 1;
}
