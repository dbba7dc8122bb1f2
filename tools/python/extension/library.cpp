// The library's products and attention, through the flags and the parts of `cubekit run`.
#include <algorithm>
#include <map>

#include "tools/cubekit/attention_job.hpp"
#include "tools/cubekit/inputs.hpp"
#include "tools/cubekit/job.hpp"
#include "tools/cubekit/run_flags.hpp"
#include "tools/cubekit/table_files.hpp"
#include "tools/python/extension/binding.hpp"

namespace cubekit::python {
namespace {

struct LibraryResult {
    DataType type = DataType::None;
    std::vector<int64_t> shape;
    std::string bytes;
};

tool::Options OptionsOf(std::vector<std::string> flags) {
    tool::Options options;
    CLI::App command;
    AddRunFlags(command, tool::Command::Run, options);
    std::reverse(flags.begin(), flags.end());  // As CLI11 takes them.
    try {
        command.parse(flags);
    } catch (const CLI::Error& error) {
        throw tool::InputError("{}", error.what());
    }
    return options;
}

/// The findings say why a launch has failed.
std::string BytesAfter(const Status& status, const tool::Buffer& result, DataType type,
                       const std::vector<int64_t>& shape) {
    if (!status && status.rule != Rule::LaunchFailed) {
        throw tool::InputError("{}", status);
    }
    uint64_t count = 1;
    for (const int64_t extent : shape) {
        count *= static_cast<uint64_t>(extent);
    }
    return {result.data, result.data + BytesOf(type, count)};
}

LibraryResult Multiply(tool::Options options, const Chip& chip) {
    options.table = TableOfFlag(options, chip);
    const tool::Inputs inputs(options, chip);
    const tool::Job job = PlanJob(inputs.GetProblem(), inputs.GetFusion(), options, chip);
    const tool::Operands operands = inputs.Load(chip, job.workspaceBytes);
    const std::vector<int64_t> shape = tool::ShapeOfResult(job.stored);
    const DataType type = job.stored.c.type;
    return {type, shape, BytesAfter(RunJob(Device(), job, operands), operands.c, type, shape)};
}

LibraryResult Attend(const tool::Options& options, const Chip& chip) {
    const tool::AttentionInputs inputs(options, chip);
    AttentionTiling request = options.attention.tiling;
    request.cores = options.tiling.cores;
    const tool::AttentionJob job = PlanJob(inputs.GetProblem(), request, chip);
    const tool::AttentionArrays arrays = inputs.Load(chip, job.workspaceBytes);
    const HeadsShape out = job.problem.Out();
    const std::vector<int64_t> shape{out.batch, out.heads, out.length, out.size};
    return {job.problem.type, shape, BytesAfter(RunJob(Device(), job, arrays), arrays.out, job.problem.type, shape)};
}

/// The name that a flag gives it, its .npy header, and the address and the count of its bytes.
using LentRow = std::tuple<std::string, nb::bytes, uint64_t, uint64_t>;

nb::tuple RunLibrary(const std::vector<std::string>& flags, const std::vector<LentRow>& rows, const nb::dict& given) {
    std::map<std::string, tool::LentArray> lent;
    for (const auto& [name, header, address, bytes] : rows) {
        lent[name] = {{header.c_str(), header.size()}, {reinterpret_cast<const char*>(address), bytes}};
    }
    testing::Settings settings = SettingsOf(given);
    settings.autoSync = false;  // The library's kernels do not rely on it.
    Record record;
    LibraryResult result;
    WithEmulator([&] {
        const tool::Options options = OptionsOf(flags);
        testing::Emulation emulation(settings);
        const tool::LentArrays loan(lent);
        result = options.attention.AreGiven() ? Attend(options, *settings.chip) : Multiply(options, *settings.chip);
        record.findings = emulation.TakeFindings();
    });
    return nb::make_tuple(std::move(record), NameOf(result.type), result.shape,
                          nb::bytearray(result.bytes.data(), result.bytes.size()));
}

}  // namespace

void BindLibrary(nb::module_& module) { module.def("run_library", RunLibrary); }

}  // namespace cubekit::python
