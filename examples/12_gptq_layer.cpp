// W4A16: a linear layer from a GPTQ checkpoint, with groups of 128, a bias and SiLU. With one token the weights stay
// in int4 all the way to the cube unit; with many, the vector cores dequantise them on the way.
#include <cubekit/cubekit.hpp>

#include <cmath>
#include <vector>

using namespace cubekit;

int main() {
    const uint32_t inputs = 2048;
    const uint32_t outputs = 1024;
    const uint32_t groupSize = 128;
    // What the checkpoint would hold. Each word has the weights 4 to 11, and each zero point is 7, stored as 6.
    const std::vector<uint32_t> qweight(size_t{inputs} / 8 * outputs, 0xba987654);
    const std::vector<uint32_t> qzeros(size_t{inputs} / groupSize * outputs / 8, 0x66666666);
    const std::vector<float> hostScales(size_t{inputs} / groupSize * outputs, 1.0F / 256);

    const RepackedLayer layer = Repack({Packing::Gptq, 4, inputs, outputs, groupSize}, qweight, qzeros);
    Device device;
    auto bytes = device.Upload<int8_t>(layer.weights, layer.weightShape);
    auto zeros = device.Upload<half>(layer.zeros, layer.tableShape);
    auto scales = device.Upload<half>(hostScales, layer.tableShape);
    auto bias = device.Upload<float>(std::vector<float>(outputs, -1), {1, outputs});
    const auto w = Dequantised(Transposed(AsInt4(bytes)), scales, zeros, groupSize);

    bool isRight = true;
    for (const uint32_t tokens : {1, 200}) {
        auto x = device.Upload<half>(std::vector<float>(size_t{tokens} * inputs, 0.5F), {tokens, inputs});
        auto y = device.Allocate<half>({tokens, outputs});
        KernelChoice choice;
        GemmOptions options;
        options.choice = &choice;
        const Status status = Gemm(device, x, w, Store(y, Silu(Acc{} + PerColumn(bias))), options);
        fmt::print("{} x {} x {}: {}, by {}\n", tokens, outputs, inputs, status, NameOf(choice.method));

        // The weights less their zero point are 0.5 on average, so each sum is 2, and 1 with the bias.
        for (const float value : device.DownloadAs<float>(y)) {
            isRight = isRight && std::abs(value - 1 / (1 + std::exp(-1.0F))) < 0.01F;
        }
    }
    fmt::print("the result is {}\n", isRight ? "right" : "wrong");
    return isRight ? 0 : 1;
}
