// Reads a table of published timings.
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "benchmarks/published_cases.hpp"
#include "cubekit/emu/emulator.hpp"
#include "cubekit/emu/timing/dry_run.hpp"

namespace cubekit::calibration {
namespace {

Kind KindOf(const Row& row) {
    if (row["heads"] != 0 || row.Text("kernel") == "weight_only") {
        return Kind::Other;
    }
    return row["k"] == 0 ? Kind::Stream : row["base_m"] == 0 ? Kind::Library : Kind::Tiled;
}

}  // namespace

Case CaseOf(const Row& row, void (*launch)(const Row&)) {
    testing::Settings settings;
    settings.chip = &testing::ChipNamed(row.Text("soc"));
    const bool hasUnknownClock = row.Text("board_mhz") == "unknown";
    settings.board = {hasUnknownClock ? 0 : row["board_mhz"], row["board_hbm"]};
    detail::emu::DryRun run(settings);
    launch(row);
    if (run.recordings.size() != 1) {
        throw std::runtime_error(row.Text("id") + ": the kernel failed");
    }
    Case result;
    result.id = row.Text("id");
    result.study = row.Text("study");
    result.publisher = row.Text("publisher");
    for (const char* column : {"soc", "m", "n", "k", "type"}) {
        result.problem += row.Text(column) + ' ';
    }
    result.hasUnknownClock = hasUnknownClock;
    result.kind = KindOf(row);
    result.includesLaunch = row.Text("includes_launch") != "0";
    // Under the unit flag, the profiler's time for Fixpipe is mostly its wait for the last Mmads.
    result.published = {row.Number("total_us"),
                        row.Number("mac_us"),
                        row.Number("mte1_us"),
                        row.Number("mte2_us"),
                        row["unit_flag"] != 0 ? 0 : row.Number("fixpipe_us"),
                        row.Number("vec_us")};
    result.recording = std::move(run.recordings[0]);
    // A sample would meet its share of the first misses, and so too many, in an empty L2.
    const bool isSample = row["sample"] > 1;
    result.localities =
        LocalitiesOf(result.recording, isSample ? testing::L2State::Warm : testing::L2StateNamed(row.Text("l2")));
    result.scale.fill(isSample ? row["sample"] : 1);
    return result;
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
