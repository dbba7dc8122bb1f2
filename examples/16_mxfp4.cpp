// MXFP4 on the Ascend 950: a linear layer whose inputs and weights have 4 bits each, with a power of two as the scale
// of each 32 along K. The cube unit applies the scales itself. Build it with --npu-arch=dav-3510, or
// with -D__NPU_ARCH__=3510.
#include <cubekit/cubekit.hpp>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

using namespace cubekit;

namespace {

constexpr uint32_t kTokens = 24;
constexpr uint32_t kInputs = 480;
constexpr uint32_t kOutputs = 200;

std::vector<float> Random(size_t count, uint32_t seed) {
    std::mt19937 random(seed);
    std::normal_distribution<float> normal;
    std::vector<float> values(count);
    std::generate(values.begin(), values.end(), [&] { return normal(random); });
    return values;
}

/// The norm of y's difference from x w^T, relative to the norm of that.
double ErrorOf(const std::vector<float>& y, const std::vector<float>& x, const std::vector<float>& w) {
    double error = 0;
    double norm = 0;
    for (size_t at = 0; at < y.size(); ++at) {
        double sum = 0;
        for (size_t i = 0; i < kInputs; ++i) {
            sum += double{x[at / kOutputs * kInputs + i]} * w[at % kOutputs * kInputs + i];
        }
        error += (y[at] - sum) * (y[at] - sum);
        norm += sum * sum;
    }
    return std::sqrt(error / norm);
}

}  // namespace

int main() {
    const std::vector<float> hostX = Random(size_t{kTokens} * kInputs, 1);
    const std::vector<float> hostW = Random(size_t{kOutputs} * kInputs, 2);
    const auto quantisedX = QuantiseToMx(hostX, {kTokens, kInputs}, DataType::E2M1);
    const auto quantisedW = QuantiseToMx(hostW, {kOutputs, kInputs}, DataType::E2M1);

    Device device;
    auto bytesX = device.Upload<uint8_t>(quantisedX.bytes, quantisedX.ByteShape());
    auto scalesX = device.Upload<uint8_t>(quantisedX.scales, quantisedX.ScaleShape());
    auto bytesW = device.Upload<uint8_t>(quantisedW.bytes, quantisedW.ByteShape());
    auto scalesW = device.Upload<uint8_t>(quantisedW.scales, quantisedW.ScaleShape());
    auto y = device.Allocate<float>({kTokens, kOutputs});

    const auto x = MxScaled(AsFp4<fp4x2_e2m1_t>(bytesX), scalesX);
    const auto w = MxScaled(AsFp4<fp4x2_e2m1_t>(bytesW), scalesW);
    const Status status = Gemm(device, x, Transposed(w), y);
    fmt::print("{} x {} x {} in MXFP4: {}\n", kTokens, kOutputs, kInputs, status);
    if (!status) {
        return 1;
    }

    // All of the error comes from the 4 bits, and none from the product.
    const std::vector<float> hostY = device.Download(y);
    const double ofProduct = ErrorOf(hostY, Dequantise(quantisedX), Dequantise(quantisedW));
    const double inAll = ErrorOf(hostY, hostX, hostW);
    fmt::print("the error is {:.1g} against the quantised operands, and {:.2f} against the floats\n", ofProduct, inAll);
    const bool isRight = ofProduct < 1e-6 && inAll < 0.2;
    fmt::print("the result is {}\n", isRight ? "right" : "wrong");
    return isRight ? 0 : 1;
}
