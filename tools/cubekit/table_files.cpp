#include "tools/cubekit/table_files.hpp"

#include <algorithm>
#include <filesystem>

#include "cubekit/host/tuning_file.hpp"
#include "tools/cubekit/json_report.hpp"

namespace cubekit::tool {
namespace {

template <class T>
Json JsonOfMember(T value) {
    if constexpr (std::is_enum_v<T>) {
        return detail::WordsFor(value).at(static_cast<size_t>(value));
    } else {
        return value;
    }
}

std::string TextOfJson(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

auto KeyWriter(Json& object) {
    return [&object](const char* key, auto... members) {
        const Json values = Json::array({JsonOfMember(members)...});
        object[key] = sizeof...(members) == 1 ? values[0] : values;
    };
}

Json JsonOfProduct(const TunedProduct& product) {
    Json object;
    detail::ForEachKeyOfProduct(product, KeyWriter(object));
    return object;
}

std::string TextOfEntry(const TuningEntry& entry) {
    Json kernel;
    detail::ForEachKeyOfKernel(entry.kernel, KeyWriter(kernel));
    return TextOfJson({{"name", entry.name},
                       {"modelled_us", entry.microseconds},
                       {"automatic_us", entry.automaticMicroseconds},
                       {"product", JsonOfProduct(entry.product)},
                       {"kernel", kernel}});
}

/// The flags that give the model these settings, whether flags or variables gave them.
std::string ModelFlagsOf(const testing::Settings& settings) {
    const Board& board = settings.board;
    return fmt::format("--l2 {}{}{}", testing::NameOf(settings.l2),
                       board.megahertz != 0 ? fmt::format(" --megahertz {}", board.megahertz) : "",
                       board.hbmGigabytesPerSecond != 0 ? fmt::format(" --hbm {}", board.hbmGigabytesPerSecond) : "");
}

}  // namespace

std::shared_ptr<const TuningTable> TableOfFlag(const Options& options, const Chip& chip) {
    try {
        return options.tablePath.empty() ? nullptr
                                         : std::make_shared<TuningTable>(LoadTuningTable(options.tablePath, chip));
    } catch (const TableError& error) {
        throw InputError("--table {}", error.what());
    }
}

TunedProduct TableKeyOf(const Job& job) {
    const std::optional<TunedProduct> product = detail::TunedProductOf(job.stored, job.fusion.weights, job.usesGraph);
    if (!product) {
        throw InputError("a table has no entries for {}", job.stored);
    }
    if (MayWrap(job)) {
        throw InputError("a table holds no such split: {}", Status{Rule::UnsafeSplit});
    }
    return *product;
}

std::vector<std::string> KeysThatDiffer(const TunedProduct& product, const TunedProduct& other) {
    const Json own = JsonOfProduct(product);
    const Json others = JsonOfProduct(other);
    std::vector<std::string> keys;
    for (const auto& member : own.items()) {
        if (const Json& value = member.value(); value != others[member.key()]) {
            keys.push_back(member.key() + ' ' + (value.is_string() ? value.get<std::string>() : value.dump()));
        }
    }
    return keys;
}

TuningEntry EntryOf(const std::string& name, const std::vector<Trial>& trials) {
    const auto start = std::find_if(trials.begin(), trials.end(), [](const Trial& trial) { return trial.isStart; });
    return {name, TableKeyOf(trials[0].job), KernelOf(trials[0]), trials[0].microseconds, start->microseconds};
}

TableWriter::TableWriter(const Options& options) {
    if (options.tableOut.empty()) {
        return;
    }
    file_.emplace("--out", options.tableOut);
    if (std::error_code error; std::filesystem::equivalent(options.tableOut, options.shapes, error)) {
        throw InputError("--out {} would replace the list of shapes", options.tableOut);
    }
    for (const auto& [flag, path] : options.InputFiles()) {
        file_->ExpectApartFrom(flag, path);
    }
}

void TableWriter::Write(const std::vector<TuningEntry>& entries, const testing::Settings& settings) const {
    if (!file_) {
        return;
    }
    // An entry to a line, so that tables can be compared and joined as text.
    std::vector<std::string> lines(entries.size());
    std::transform(entries.begin(), entries.end(), lines.begin(), TextOfEntry);
    const std::string text = fmt::format(
        "{{\n  \"format\": \"{}\",\n  \"version\": {},\n  \"soc\": \"{}\",\n  \"timed_with\": {},\n"
        "  \"entries\": [\n    {}\n  ]\n}}\n",
        detail::kTableFormat, detail::kTableVersion, settings.chip->name, TextOfJson(ModelFlagsOf(settings)),
        fmt::join(lines, ",\n    "));
    StagedFiles staged;
    staged.Write(*file_, text);
    staged.Commit();
}

}  // namespace cubekit::tool
