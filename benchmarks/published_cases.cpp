#include "benchmarks/published_cases.hpp"

#include <fstream>
#include <sstream>
#include <stdexcept>

#include "cubekit/cubekit.hpp"
#include "cubekit/emu/timing/dry_run.hpp"

namespace cubekit::calibration {
namespace {

bool Has(const Row& row, const char* word) { return row.Text("switches").find(word) != std::string::npos; }

PlanRequest RequestOf(const Row& row) {
    PlanRequest request{
        {row["cores"], {row["single_m"], row["single_n"], 0}, {row["base_m"], row["base_n"], row["base_k"]}},
        Switches{}};
    Tiling& tiling = request.tiling;
    // A published step may be longer than K.
    const auto steps = [&](const char* column) {
        return std::min(row[column], detail::CeilDiv(row["k"], row["base_k"]));
    };
    tiling.stepKa = steps("step_ka");
    tiling.stepKb = steps("step_kb");
    tiling.depthA1 = std::min(row["depth_a1"], 2 * tiling.stepKa);
    tiling.depthB1 = std::min(row["depth_b1"], 2 * tiling.stepKb);
    tiling.stepM = tiling.stepN = 1;
    tiling.swizzle = {static_cast<uint32_t>(row.Text("swizzle")[0] - '0'),
                      static_cast<SwizzleDirection>(row.Text("swizzle")[2] - '0')};
    request.switches->kind = row.Text("template") == "norm" ? MatmulTemplate::Norm : MatmulTemplate::Mdl;
    request.switches->unitFlag = Has(row, "unit_flag");
    request.switches->kReorder = Has(row, "k_reorder");
    request.switches->preload = Has(row, "preload_n") ? Preload::N : Preload::None;
    return request;
}

/// bfloat16 takes the same time as half.
template <class In>
Status Multiply(const Row& row) {
    const Device device;
    const uint32_t m = row["m"];
    const uint32_t n = row["n"];
    const uint32_t k = row["k"];
    const Matrix<In> a({m, k});
    const Matrix<In> stored({k, n});
    const MatrixView<In> b{
        stored.data, {k, n}, 0, row["trans_b"] != 0, row.Text("b_format") == "NZ" ? Format::Nz : Format::Nd};
    const Matrix<float> wide({m, n});
    const Matrix<half> narrow({m, n});
    const GemmOptions options(RequestOf(row), row.Text("kernel") == "nd2nz" ? Nd2Nz::B : Nd2Nz::None);
    if constexpr (std::is_same_v<In, int8_t>) {
        const Matrix<float> rows({m, 1});
        const Matrix<float> columns({1, n});
        return Gemm(device, a, b, Store(narrow, GeluTanh(Acc{} * PerColumn(columns) * PerRow(rows))), options);
    } else if (row.Text("kernel") == "gelu") {
        return Gemm(device, a, b, Store(wide, GeluTanh(Acc{})), options);
    } else {
        return row.Text("c_type") == "fp32" ? Gemm(device, a, b, Store(wide, Acc{}), options)
                                            : Gemm(device, a, b, Store(narrow, Acc{}), options);
    }
}

/// Each core reads a band of rows, a tile at a time.
void Copy(const Row& row) {
    const bool isToUb = row.Text("kernel") == "copy_to_ub";
    const uint32_t n = row["n"];
    const uint32_t band = row["single_m"];
    const auto height = static_cast<uint16_t>(row["base_m"]);
    const uint32_t width = row["base_n"];
    const Matrix<half> source({row["m"], n});
    const auto kernel = [&] {
        AscendC::GlobalTensor<half> gm;
        gm.SetGlobalBuffer(source.data + AscendC::GetBlockIdx() * band * n);
        const AscendC::LocalTensor<half> tile(isToUb ? AscendC::TPosition::VECIN : AscendC::TPosition::A1, 0,
                                              height * width);
        for (uint64_t down = 0; down < band; down += height) {
            for (uint32_t across = 0; across < n; across += width) {
                const uint32_t columns = std::min(width, n - across);
                if (isToUb) {
                    AscendC::DataCopyPad(tile, gm[down * n + across],
                                         AscendC::DataCopyExtParams{height, 2 * columns, 2 * (n - columns), 0, 0},
                                         AscendC::DataCopyPadExtParams<half>{});
                } else {
                    AscendC::DataCopy(tile, gm[down * n + across],
                                      AscendC::Nd2NzParams(1, height, static_cast<uint16_t>(columns), 0,
                                                           static_cast<uint16_t>(n), height, 1, 0));
                }
            }
        }
    };
    LaunchKernel({isToUb ? KernelType::AivOnly : KernelType::AicOnly, row["cores"]}, kernel);
}

}  // namespace

Case CaseOfA2(const Row& row) {
    testing::Settings settings;
    settings.chip = &testing::ChipNamed(row.Text("soc"));
    detail::emu::DryRun run(settings);
    const bool isMatmul = row["k"] != 0;
    if (!isMatmul) {
        Copy(row);
    } else if (const Status status = row.Text("type") == "int8" ? Multiply<int8_t>(row) : Multiply<half>(row);
               !status) {
        throw std::runtime_error(row.Text("id") + ": " + ToString(status));
    }
    detail::emu::Localities localities = LocalitiesOf(run.recordings.at(0), true);
    return {row.Text("id"),
            row.Text("study"),
            isMatmul,
            row["includes_launch"] != 0,
            {row.Number("total_us"), 0, 0, row.Number("mte2_us")},
            std::move(run.recordings[0]),
            std::move(localities)};
}

std::vector<Row> ReadRows(const std::string& path) {
    std::ifstream file(path);
    std::string header;
    if (!std::getline(file, header)) {
        throw std::runtime_error("cannot read " + path);
    }
    std::vector<Row> rows;
    for (std::string line; std::getline(file, line);) {
        std::istringstream names(header);
        std::istringstream values(line);
        Row& row = rows.emplace_back();
        for (std::string name; std::getline(names, name, ',');) {
            std::getline(values, row.cells[name], ',');
        }
    }
    return rows;
}

}  // namespace cubekit::calibration
