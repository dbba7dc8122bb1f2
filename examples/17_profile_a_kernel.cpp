// Finds the slow line of a kernel of your own, and ranks its variants. This needs the host backend.
#include <cubekit/cubekit.hpp>
#include <cubekit/testing/profiler.hpp>

#include "kernel_operator.h"

namespace {

constexpr uint32_t kTile = 8192;
constexpr uint32_t kTiles = 32;  // Of each core.
constexpr uint32_t kCores = 8;

/// y = exp(x), with so many buffers for x.
void Exponential(float* x, float* y, uint8_t buffers) {
    AscendC::GlobalTensor<float> from;
    AscendC::GlobalTensor<float> to;
    from.SetGlobalBuffer(x + AscendC::GetBlockIdx() * kTiles * kTile);
    to.SetGlobalBuffer(y + AscendC::GetBlockIdx() * kTiles * kTile);
    AscendC::TPipe pipe;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> in;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, buffers, kTile * sizeof(float));
    pipe.InitBuffer(out, 2, kTile * sizeof(float));
    for (uint64_t tile = 0; tile < kTiles; ++tile) {
        auto input = in.AllocTensor<float>();
        AscendC::DataCopy(input, from[tile * kTile], kTile);
        in.EnQue(input);
        input = in.DeQue<float>();
        auto output = out.AllocTensor<float>();
        AscendC::Exp(output, input, kTile);
        in.FreeTensor(input);
        out.EnQue(output);
        output = out.DeQue<float>();
        AscendC::DataCopy(to[tile * kTile], output, kTile);
        out.FreeTensor(output);
    }
}

}  // namespace

int main() {
    using namespace cubekit;
    const Device device;
    const auto x =
        device.Upload<float>(std::vector<float>(size_t{kCores} * kTiles * kTile, 1.0F), {kCores * kTiles, kTile});
    const auto y = device.Allocate<float>(x.shape);
    const auto launch = [&](uint8_t buffers) {
        LaunchKernel({KernelType::AivOnly, kCores}, Exponential, x.data, y.data, buffers);
    };

    const testing::Profiler profiler(testing::EnvironmentSettings());
    launch(1);
    const testing::Profile& profile = profiler.Profiles().at(0);
    fmt::print("{}\n", ToString(profile));

    const auto ranking = testing::Rank({{"one buffer", [&] { launch(1); }}, {"two buffers", [&] { launch(2); }}});
    for (const testing::RankedVariant& variant : ranking) {
        fmt::print("{}: {:.2f} us, modelled\n", variant.name, variant.microseconds);
    }
    const bool isFound = profile.lines.at(0).loss == testing::Loss::SingleBuffer;
    return profiler.Findings().empty() && isFound && ranking[0].name == "two buffers" ? 0 : 1;
}
