#include "tools/cubekit/tune_shapes.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <map>
#include <numeric>

#include "tools/cubekit/inputs.hpp"
#include "tools/cubekit/json_report.hpp"
#include "tools/cubekit/parallel.hpp"
#include "tools/cubekit/progress_bar.hpp"
#include "tools/cubekit/report.hpp"
#include "tools/cubekit/table_files.hpp"

namespace cubekit::tool {
namespace {

/// One row of the list. Members throw InputError.
struct Layer {
    Layer(ShapeRow listed, const RowParser& parse, const Chip& chip)
        : row(std::move(listed)), options(parse(row)), inputs(options, chip), start(Planned(options, chip)) {
        const GemmCoord shape = start.stored.shape;
        if (!options.soc.empty() && options.soc != chip.name) {
            throw InputError("it is for {}, and a table is for one chip, here {}; see --soc", options.soc, chip.name);
        }
        if (shape.m == 0 || shape.n == 0 || shape.k == 0) {
            throw InputError("{} is empty, and has nothing to tune", shape);
        }
        if (!MayBeTimed(start)) {
            throw TooManyInstructions();
        }
        ExpectRoom(OperandBytes(start.stored, start.fusion) + static_cast<double>(start.workspaceBytes), chip,
                   Use::Addresses);
    }

    Job Planned(const Options& asked, const Chip& chip) const {
        return PlanJob(inputs.GetProblem(), inputs.GetFusion(), asked, chip);
    }

    ShapeRow row;
    Options options;
    Inputs inputs;
    Job start;
    size_t entry = 0;
    std::string kernel{};
    double automatic = 0;
    double tuned = 0;
    size_t trials = 0;  ///< None, if an earlier row has the same entry.
};

class ListTuner {
public:
    ListTuner(const ShapeList& list, const Options& options, const RowParser& parse, const testing::Settings& settings)
        : path_(options.shapes), settings_(settings) {
        std::map<TunedProduct, size_t> known;
        for (const ShapeRow& row : list.rows) {
            AtLine(row, [&] {
                Layer& layer = layers.emplace_back(row, parse, *settings.chip);
                const auto [found, isNew] = known.emplace(TableKeyOf(layer.start), firsts_.size());
                layer.entry = found->second;
                if (isNew) {
                    firsts_.push_back(&layer);
                }
            });
        }
    }

    void Run() {
        SearchAll();
        const auto table = std::make_shared<TuningTable>(*settings_.chip);
        for (const TuningEntry& entry : entries) {
            table->Add(entry);
        }
        for (Layer& layer : layers) {
            if (layer.trials == 0) {
                AtLine(layer.row, [&] { TimeRepeat(layer, table); });
            }
        }
    }

    std::deque<Layer> layers;
    std::vector<TuningEntry> entries;

private:
    template <class Work>
    void AtLine(const ShapeRow& row, const Work& work) const {
        try {
            work();
        } catch (const std::runtime_error& error) {
            throw InputError("--shapes {}: line {}: {}", path_, row.line, error.what());
        }
    }

    static double EffortOf(const Layer* layer) { return SearchEffort(layer->start, layer->options.depth); }

    /// The longest go first, so that the threads end together.
    void SearchAll() {
        std::vector<Layer*> order = firsts_;
        std::stable_sort(order.begin(), order.end(),
                         [](const Layer* x, const Layer* y) { return EffortOf(x) > EffortOf(y); });
        const size_t threads = detail::emu::ThreadCount(settings_);
        ProgressBar progress(std::transform_reduce(order.begin(), order.end(), 0.0, std::plus<>(), EffortOf));
        entries.resize(order.size());
        ForEachInParallel(order.size(), threads, [&](size_t i) {
            Layer& layer = *order[i];
            AtLine(layer.row, [&] {
                const std::vector<Trial> trials =
                    Search(layer.inputs.GetProblem(), layer.inputs.GetFusion(), layer.options, settings_,
                           std::max<size_t>(threads / order.size(), 1),
                           [&](double share) { progress.Advance(static_cast<uint64_t>(share * EffortOf(&layer))); });
                const TuningEntry& entry = entries[layer.entry] = EntryOf(layer.row.name, trials);
                layer.kernel = KernelNameOf(trials[0].job);
                layer.automatic = entry.automaticMicroseconds;
                layer.tuned = entry.microseconds;
                layer.trials = trials.size();
            });
        });
    }

    /// A row may differ from the first of its entry in what no key holds, such as its activation.
    void TimeRepeat(Layer& layer, std::shared_ptr<const TuningTable> table) const {
        const Layer& first = *firsts_[layer.entry];
        if (layer.row.flags == first.row.flags) {
            layer.kernel = first.kernel;
            layer.automatic = first.automatic;
            layer.tuned = first.tuned;
            return;
        }
        Options options = layer.options;
        options.table = std::move(table);
        const Job job = layer.Planned(options, *settings_.chip);
        const std::optional<double> automatic = ModelledTime(layer.start, options, settings_);
        const std::optional<double> tuned = ModelledTime(job, options, settings_);
        if (!automatic || !tuned) {
            throw TooManyInstructions();
        }
        layer.kernel = KernelNameOf(job);
        layer.automatic = *automatic;
        layer.tuned = *tuned;
    }

    std::string path_;
    const testing::Settings& settings_;
    std::vector<Layer*> firsts_;  ///< The row that each entry is tuned for.
};

void PrintLayers(const ListTuner& tuner, const Options& options, const Chip& chip, double seconds) {
    fmt::print(
        "chip     {}, emulated; the times are modelled, in us\n\n{:>5} {:>5} {:>10} {:>10} {:>5} {:>5}  {:7}  "
        "product\n",
        chip.name, "line", "entry", "automatic", "tuned", "gain", "tried", "kernel");
    double automatic = 0;
    double tuned = 0;
    for (const Layer& layer : tuner.layers) {
        fmt::print("{:5} {:5} {:10.2f} {:10.2f} {:4.0f}% {:>5}  {:7}  {}{}{}\n", layer.row.line, layer.entry + 1,
                   layer.automatic, layer.tuned, 100 * (1 - layer.tuned / layer.automatic),
                   layer.trials != 0 ? std::to_string(layer.trials) : "-", layer.kernel, layer.start.stored,
                   layer.row.name.empty() ? "" : "; ", layer.row.name);
        automatic += layer.automatic;
        tuned += layer.tuned;
    }
    fmt::print("{:>11} {:10.2f} {:10.2f} {:4.0f}%\n\ntable    {} has {} {} for {} {}; tuning took {:.1f} s, measured\n",
               "all", automatic, tuned, 100 * (1 - tuned / automatic), options.tableOut, tuner.entries.size(),
               tuner.entries.size() == 1 ? "entry" : "entries", tuner.layers.size(),
               tuner.layers.size() == 1 ? "row" : "rows", seconds);
}

Json JsonOfLayers(const ListTuner& tuner) {
    Json rows = Json::array();
    for (const Layer& layer : tuner.layers) {
        const GemmCoord shape = layer.start.stored.shape;
        rows.push_back({{"line", layer.row.line},
                        {"name", layer.row.name},
                        {"shape", {shape.m, shape.n, shape.k}},
                        {"product", ToString(layer.start.stored)},
                        {"entry", layer.entry + 1},
                        {"kernel", layer.kernel},
                        {"automatic_us", layer.automatic},
                        {"modelled_us", layer.tuned},
                        {"tried", layer.trials}});
    }
    return rows;
}

}  // namespace

void TuneShapes(const Options& options, const RowParser& parse, const testing::Settings& settings) {
    const auto start = std::chrono::steady_clock::now();
    const ShapeList list = ReadShapeList(options.shapes);
    const TableWriter writer(options);
    ListTuner tuner(list, options, parse, settings);
    if (!options.json) {
        PrintLines("note", list.notes);
        std::fflush(stdout);
    }
    tuner.Run();
    writer.Write(tuner.entries, settings);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (options.json) {
        Print({{"ok", true},
               {"host_seconds", elapsed.count()},
               {"soc", settings.chip->name},
               {"entries", tuner.entries.size()},
               {"rows", JsonOfLayers(tuner)},
               {"notes", list.notes}});
    } else {
        PrintLayers(tuner, options, *settings.chip, elapsed.count());
    }
}

}  // namespace cubekit::tool
