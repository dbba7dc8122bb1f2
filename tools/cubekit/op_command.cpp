#include "tools/cubekit/op_command.hpp"

#include <charconv>
#include <cstdlib>
#include <map>

#include "cubekit/emu/timing/picture.hpp"
#include "exe_graph/runtime/tiling_context.h"
#include "tools/cubekit/array_file.hpp"
#include "tools/cubekit/launches.hpp"
#include "tools/cubekit/op_guard.hpp"
#include "tools/cubekit/op_report.hpp"

namespace cubekit::tool {
namespace {

using Pairs = std::multimap<std::string, std::string>;

Pairs PairsIn(const char* flag, const std::vector<std::string>& words, bool mayRepeat) {
    Pairs pairs;
    for (const std::string& word : words) {
        const size_t equals = word.find('=');
        if (equals == 0 || equals == std::string::npos) {
            throw InputError("{} takes a name, '=' and a value, not '{}'", flag, word);
        }
        if (!mayRepeat && pairs.count(word.substr(0, equals)) != 0) {
            throw InputError("{} names {} twice", flag, word.substr(0, equals));
        }
        pairs.emplace(word.substr(0, equals), word.substr(equals + 1));
    }
    return pairs;
}

/// Extents joined by 'x'. A scalar has none.
testing::Extents ExtentsIn(const std::string& text) {
    testing::Extents shape;
    const char* end = text.data() + text.size();
    for (const char* at = text.data(); at != end;) {
        const auto [next, error] = std::from_chars(at, end, shape.emplace_back());
        if (error != std::errc{} || shape.back() < 0 || shape.size() > gert::Shape::kMaxDimNum ||
            (next != end && (next + 1 == end || (*next != 'x' && *next != 'X')))) {
            throw InputError("--output-shape takes up to {} extents such as 4x5, not '{}'", gert::Shape::kMaxDimNum,
                             text);
        }
        at = next == end ? end : next + 1;
    }
    return shape;
}

testing::OperatorCall CallFor(const OpOptions& options) {
    testing::OperatorCall call;
    for (const auto& [name, type] : PairsIn("--dtype", options.types, false)) {
        call.outputTypes[name] = TypeNamed(type);
    }
    const std::map<std::string, ge::DataType> types = call.outputTypes;
    for (const auto& [name, path] : PairsIn("--input", options.inputs, true)) {
        call.inputs.emplace(name, ReadArray("--input " + name, path,
                                            types.count(name) != 0 ? std::optional(types.at(name)) : std::nullopt));
        call.outputTypes.erase(name);
    }
    for (const auto& [name, path] : PairsIn("--expect", options.expected, true)) {
        testing::Array& array = call.expected.emplace(name, ReadArray("--expect " + name, path, std::nullopt))->second;
        const ge::DataType named = types.count(name) != 0 ? types.at(name) : array.type;
        if (array.type == ge::DT_UINT16 && (named == ge::DT_FLOAT16 || named == ge::DT_BF16)) {
            array.type = named;  // The file holds the bits, as an input's may.
        }
    }
    for (const auto& [name, text] : PairsIn("--attr", options.attributes, false)) {
        call.attributes[name] = text;
    }
    for (const auto& [name, text] : PairsIn("--output-shape", options.outputShapes, true)) {
        call.outputShapes.emplace(name, ExtentsIn(text));
    }
    for (const auto& [name, text] : PairsIn("--format", options.formats, false)) {
        call.formats[name] = FormatNamed(text);
    }
    for (const auto& entry : PairsIn("--output", options.outputs, true)) {
        ++call.listLengths[entry.first];
    }
    call.isDeterministic = options.isDeterministic;
    call.isProfiled = options.isProfiled;
    call.isTraced = !options.trace.empty();
    return call;
}

testing::OperatorOptions BuildOptionsFor(const OpOptions& options) {
    // A flag takes the place of its variable, so that a bad value there no longer matters.
    if (!options.soc.empty()) {
        setenv("CUBEKIT_SOC", testing::ChipNamed(options.soc).name, 1);
    } else if (detail::emu::Environment("CUBEKIT_SOC").empty()) {
        setenv("CUBEKIT_SOC", testing::OperatorFolder::ChipFor(options.folder, testing::Settings().chip)->name, 1);
    }
    if (!options.check.empty()) {
        setenv("CUBEKIT_CHECK", options.check.c_str(), 1);
    }
    const testing::Settings settings = SettingsWith(options.model);
    testing::OperatorOptions build;
    build.settings = settings;
    build.name = options.name;
    build.opbase = options.opbase;
    build.compiler = std::filesystem::read_symlink("/proc/self/exe").replace_filename("cubekit-cc");
    for (const std::string& folder : options.includes) {
        build.flags.push_back("-I" + folder);
    }
    for (const std::string& macro : options.defines) {
        build.flags.push_back("-D" + macro);
    }
    if (!options.autoSync.empty()) {
        build.autoSync = options.autoSync == "on";
    }
    if (!options.instrument.empty()) {
        build.instruments = options.instrument == "on";
    }
    return build;
}

/// Where a run's results go. No file may serve twice, or hold an expected result. An output may replace an input.
struct Destinations {
    explicit Destinations(const OpOptions& options) {
        std::vector<std::pair<const char*, std::string>> taken;
        for (const auto& entry : PairsIn("--expect", options.expected, true)) {
            taken.emplace_back("--expect", entry.second);
        }
        const auto expectFree = [&](const OutputFile& file) {
            for (const auto& [flag, path] : taken) {
                file.ExpectApartFrom(flag, path);
            }
        };
        for (const auto& [name, path] : PairsIn("--output", options.outputs, true)) {
            expectFree(files.emplace(name, OutputFile::ForArray("--output " + name, path))->second);
            taken.emplace_back("--output", path);
        }
        for (const auto& entry : PairsIn("--input", options.inputs, true)) {
            taken.emplace_back("--input", entry.second);
        }
        if (!options.trace.empty()) {
            expectFree(trace.emplace("--trace", options.trace));
        }
    }

    std::multimap<std::string, OutputFile> files;
    std::optional<OutputFile> trace;
};

void Warn(const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) {
        fmt::print(stderr, "cubekit: warning: {}\n", warning);
    }
}

/// Calls `visit(name, the entry's value, the tensor)` for each entry. Repeats of a name go through a list in order.
template <class Value, class Visit>
void ForEachTensor(const std::multimap<std::string, Value>& entries, const testing::OperatorRun& run,
                   const Visit& visit) {
    for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
        const auto item = std::distance(entries.lower_bound(entry->first), entry);
        if (static_cast<size_t>(item) >= run.tensors.count(entry->first)) {
            throw InputError("{} is named {} times, and this run has {} such tensors", entry->first,
                             entries.count(entry->first), run.tensors.count(entry->first));
        }
        const std::string label =
            entries.count(entry->first) == 1 ? entry->first : fmt::format("{}[{}]", entry->first, item);
        visit(label, entry->second, std::next(run.tensors.lower_bound(entry->first), item)->second);
    }
}

}  // namespace

ExitStatus RunOperator(const OpOptions& options) {
    const testing::OperatorOptions build = BuildOptionsFor(options);
    testing::OperatorCall call = CallFor(options);
    const auto [files, trace] = Destinations(options);

    std::optional<OpGuard> guard(std::in_place, options.json);
    const testing::OperatorFolder op(options.folder, build);
    for (const std::string& function : op.Unlinked()) {
        Warn({"no source defines " + function + "; a call of it will fail"});
    }
    Warn(op.Warnings());
    if (options.onlyBuilds) {
        op.BuildKernel();
        guard.reset();
        PrintBuilt(op, options.json);
        return kSuccess;
    }

    const Pairs namedTypes = PairsIn("--dtype", options.types, false);
    for (auto& [name, array] : call.inputs) {
        if (namedTypes.count(name) == 0) {
            array.type = TypeOfInput("--input " + name, name, array, op.TypesOf(name));
        }
    }
    const testing::WriteLog writes;  // So that a mismatch names its writer.
    OpOutcome outcome{op.Name(), build.settings.chip, op.Run(call)};
    guard.reset();
    Warn(outcome.run.warnings);
    const testing::OperatorRun& run = outcome.run;
    outcome.ok = run.ok;
    ForEachTensor(files, run, [](const auto&...) {});
    ForEachTensor(call.expected, run,
                  [&](const std::string& label, const testing::Array& expected, const testing::Array& got) {
                      outcome.comparisons.emplace_back(
                          label, Compare(got, AsBitsOf(got.type, "--expect " + label, expected), options.tolerance));
                      outcome.ok = outcome.ok && outcome.comparisons.back().second.mismatch.empty();
                  });
    if (trace && run.ok && !run.profile) {
        throw InputError("--trace: the run has no launch that can be timed");
    }
    // A wrong result is written too, since its author will want to look at it.
    StagedFiles staged;
    ForEachTensor(files, run, [&](const std::string& /*label*/, const OutputFile& file, const testing::Array& array) {
        WriteArray(staged, file, array);
    });
    if (trace && run.profile) {
        staged.Write(*trace, detail::emu::TraceFor(options.trace, *run.profile));
    }
    staged.Commit();
    PrintRun(outcome, options.json);
    return outcome.ok ? kSuccess : kWrongResult;
}

}  // namespace cubekit::tool
