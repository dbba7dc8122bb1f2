// Y = Gelu(X W1) W2 in one launch, from public parts. docs/two-products.md walks through it.
#include <cubekit/cubekit.hpp>

#include <cmath>
#include <vector>

using namespace cubekit;

constexpr uint32_t kBand = 128;         // The rows of X that a block takes at a time.
constexpr uint32_t kTileColumns = 256;  // Of a tile of X W1.
constexpr MatmulConfig upConfig =
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{kBand, kTileColumns, 0, kBand, kTileColumns, 64});
constexpr MatmulConfig downConfig =
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{kBand, 0, 0, kBand, 128, 128});

using Up = BlockMmad<upConfig, MatrixType<half>, MatrixType<half>>;
using Down = BlockMmad<downConfig, MatrixType<half>, MatrixType<half>>;
using Bands = SwizzleScheduler<downConfig>;
using Graph = VisitorForward<DataType::F16, VisitorCompute<op::Gelu, Acc>>;  // The type of Forward<half>(Gelu(Acc{})).

// Tiles of X W1 go to the vector cores, and whole bands of Gelu(X W1) come back.
using RawTiles = TileChannel<Direction::CubeToVector, float, 4>;
using ActivatedBands = TileChannel<Direction::VectorToCube, half, 2>;

struct TwoProducts {
    Plan plans[2];
    Graph graph;
    GM_ADDR x;
    GM_ADDR w1;
    GM_ADDR w2;
    GM_ADDR y;
    GM_ADDR rawRing;
    GM_ADDR activatedRing;

    CUBEKIT_DEVICE void operator()() const {
        const KernelScope<> scope;
        CoreResources resources;
        RawTiles raw(resources, rawRing, kBand, kTileColumns);
        ActivatedBands activated(resources, activatedRing, kBand, Hidden());
        Bands bands(plans[1]);
        if ASCEND_IS_AIC {
            Multiply(resources, bands, raw, activated);
        } else {
            Activate(resources, bands, raw, activated);
        }
    }

    CUBEKIT_DEVICE uint32_t Hidden() const { return plans[0].problem.shape.n; }

    CUBEKIT_DEVICE uint32_t TileWidthAt(uint32_t column) const {
        return Hidden() - column < kTileColumns ? Hidden() - column : kTileColumns;
    }

    CUBEKIT_DEVICE void Multiply(CoreResources& resources, Bands& bands, RawTiles& raw,
                                 ActivatedBands& activated) const {
        const uint32_t tokens = plans[0].problem.shape.m;
        const uint32_t inputs = plans[0].problem.shape.k;
        const uint32_t outputs = plans[1].problem.shape.n;
        CubeBuffers<> buffers(resources, plans);
        Up up(resources, plans[0], buffers);
        Down down(resources, plans[1], buffers);
        BlockEpilogue<EpilogueStore, upConfig, float> storeRaw(resources, plans[0]);
        BlockEpilogue<EpilogueStore, downConfig, float> storeResult(resources, plans[1]);

        const auto sendBand = [&](const Task& band) {
            const auto rows =
                GlobalMatrix<half>(x, tokens, inputs, inputs).Tile(band.origin.m, 0, band.extent.m, inputs);
            for (uint32_t column = 0; band.extent.m != 0 && column < Hidden(); column += kTileColumns) {
                const uint32_t width = TileWidthAt(column);
                storeRaw.SetOutput(raw.Claim(band.extent.m, width));
                up(rows, GlobalMatrix<half>(w1, inputs, Hidden(), Hidden()).Tile(0, column, inputs, width), {},
                   storeRaw);
                raw.Publish();
            }
        };

        // The first product runs a band ahead, so the cube core need not wait for the vector cores.
        TaskWalk<Bands> walk(bands);
        for (sendBand(walk.Current()); !walk.IsDone(); walk.Advance()) {
            const Task& band = walk.Current();
            sendBand(walk.Next());
            storeResult.SetOutput(
                GlobalMatrix<float>(y, tokens, outputs, outputs).Tile(band.origin.m, 0, band.extent.m, outputs));
            down(activated.Await(band.extent.m, Hidden()), GlobalMatrix<half>(w2, Hidden(), outputs, outputs), {},
                 storeResult);
            activated.Release();
        }
    }

    CUBEKIT_DEVICE void Activate(CoreResources& resources, Bands& bands, RawTiles& raw,
                                 ActivatedBands& activated) const {
        BlockEpilogue<EpilogueVisitor<>, upConfig, float, Graph> epilogue(resources, plans[0].problem.shape, graph,
                                                                          nullptr);
        for (TaskWalk<Bands> walk(bands); !walk.IsDone(); walk.Advance()) {
            const uint32_t rows = walk.Current().extent.m;
            const uint32_t firstRow = walk.Current().origin.m + FirstOwnRow(rows);
            const GlobalMatrix<half> band = activated.Claim(rows, Hidden());
            for (uint32_t column = 0; column < Hidden(); column += kTileColumns) {
                const uint32_t width = TileWidthAt(column);
                epilogue({{OwnRows(raw.Await(rows, width))}, firstRow, column},
                         OwnRows(band.Tile(0, column, rows, width)));
                raw.Release();
            }
            activated.Publish();
        }
    }
};

namespace {

/// Multiples of 1/8 from -0.5 to 0.5, which half holds exactly.
std::vector<float> Pattern(uint32_t rows, uint32_t columns) {
    std::vector<float> values(size_t{rows} * columns);
    for (size_t i = 0; i < values.size(); ++i) {
        values[i] = static_cast<float>((i * i + i / columns) % 9) / 8 - 0.5F;
    }
    return values;
}

std::vector<float> Product(const std::vector<float>& a, const std::vector<float>& b, GemmCoord shape) {
    std::vector<float> c(size_t{shape.m} * shape.n);
    for (size_t i = 0; i < c.size(); ++i) {
        for (size_t k = 0; k < shape.k; ++k) {
            c[i] += a[i / shape.n * shape.k + k] * b[k * shape.n + i % shape.n];
        }
    }
    return c;
}

}  // namespace

int main() {
    const GemmCoord first{900, 600, 72};
    const GemmCoord second{first.m, 200, first.n};
    const uint32_t blocks = 2;
    Device device;
    auto x = device.Upload<half>(Pattern(first.m, first.k), {first.m, first.k});
    auto w1 = device.Upload<half>(Pattern(first.k, first.n), {first.k, first.n});
    auto w2 = device.Upload<half>(Pattern(second.k, second.n), {second.k, second.n});
    auto y = device.Allocate<float>({second.m, second.n});

    PlanRequest wholeRows;
    wholeRows.tiling.single.n = second.n;
    const PlannedTogether planned =
        PlanTogether({{"X W1", upConfig, {first, {DataType::F16}, {DataType::F16}, {DataType::F32}}},
                      {"H W2", downConfig, {second, {DataType::F16}, {DataType::F16}, {DataType::F32}}, wholeRows}},
                     device.GetChip());
    if (!planned.status) {
        fmt::print("{}\n", planned.reason);
        return 1;
    }

    const uint64_t rawBytes = RawTiles::WorkspaceBytes(blocks, kBand, kTileColumns);
    Workspace workspace = Workspace::Owning();
    Status status = workspace.Provide(rawBytes + ActivatedBands::WorkspaceBytes(blocks, kBand, first.n));
    if (status) {
        const TwoProducts kernel{{planned.plans[0], planned.plans[1]},
                                 Forward<half>(Gelu(Acc{})),
                                 AddressOf(x),
                                 AddressOf(w1),
                                 AddressOf(w2),
                                 AddressOf(y),
                                 workspace.At(0),
                                 workspace.At(rawBytes)};
        LaunchBody<cubekit::KernelType::MixAic1To2>(device.GetStream(), blocks, kernel);
        status = Synchronize(device.GetStream());
    }

    std::vector<float> hidden = Product(Pattern(first.m, first.k), Pattern(first.k, first.n), first);
    for (float& value : hidden) {
        value *= 0.5F * std::erfc(-value / std::sqrt(2.0F));
    }
    const std::vector<float> expected = Product(hidden, Pattern(second.k, second.n), second);
    const std::vector<float> result = status ? device.Download(y) : std::vector<float>(expected.size());
    bool isRight = true;
    for (size_t i = 0; i < expected.size(); ++i) {  // The hidden values were rounded to half.
        isRight = isRight && std::abs(result[i] - expected[i]) <= 0.05F + 0.002F * std::abs(expected[i]);
    }
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return status && isRight ? 0 : 1;
}
