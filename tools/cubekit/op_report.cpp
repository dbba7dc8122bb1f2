#include "tools/cubekit/op_report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "cubekit/emu/timing/profile_text.hpp"
#include "tools/cubekit/report.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::tool {
namespace {

using OpJson = nlohmann::ordered_json;

void PrintObject(const OpJson& object) {
    fmt::print("{}\n", object.dump(-1, ' ', false, OpJson::error_handler_t::replace));
}

/// An array's zeros at the end are counted, and not shown.
std::string TextOf(const testing::TilingField& field) {
    if (!field.isArray) {
        return field.values.at(0);
    }
    const auto end = std::find_if(field.values.rbegin(), field.values.rend(), [](const std::string& value) {
                         return value != "0";
                     }).base();
    const std::string rest =
        end == field.values.end()
            ? ""
            : fmt::format("{}{} zeros", end == field.values.begin() ? "" : ", then ", field.values.end() - end);
    return fmt::format("[{}{}]", fmt::join(field.values.begin(), end, ", "), rest);
}

/// JSON has no infinity and no NaN, so those stay text.
OpJson JsonOf(const testing::TilingField& field) {
    OpJson values = OpJson::array();
    for (const std::string& text : field.values) {
        values.push_back(OpJson::accept(text) ? OpJson::parse(text) : OpJson(text));
    }
    return field.isArray ? values : values.at(0);
}

void PrintRunAsJson(const OpOutcome& outcome) {
    const testing::OperatorRun& run = outcome.run;
    OpJson object{{"ok", outcome.ok},
                  {"operator", outcome.name},
                  {"soc", outcome.chip->name},
                  {"tiling_key", run.key},
                  {"blocks", run.blocks},
                  {"workspace_bytes", run.workspaceBytes},
                  {"tiling_bytes", run.tilingData.size()},
                  {"tiling", OpJson::object()},
                  {"outputs", OpJson::array()},
                  {"findings", OpJson::array()},
                  {"warnings", run.warnings},
                  {"verification", OpJson::array()},
                  {"host_seconds", run.hostSeconds},
                  {"modelled_us", nullptr},
                  {"pipes_us", nullptr}};
    for (const testing::TilingField& field : run.fields) {
        object["tiling"][field.name] = JsonOf(field);
    }
    for (const std::string& name : run.outputNames) {
        for (auto entry = run.tensors.lower_bound(name); entry != run.tensors.upper_bound(name); ++entry) {
            object["outputs"].push_back(
                {{"name", name}, {"dtype", folder::NameOf(entry->second.type)}, {"shape", entry->second.shape}});
        }
    }
    for (const testing::Finding& finding : run.findings) {
        object["findings"].push_back(OpJson::parse(ToJson(finding), nullptr, false));
    }
    for (const auto& [name, comparison] : outcome.comparisons) {
        object["verification"].push_back({{"name", name},
                                          {"checked", comparison.checked},
                                          {"wrong", comparison.wrong},
                                          {"largest_error", comparison.largestError},
                                          {"mismatch", comparison.mismatch},
                                          {"where", comparison.details ? comparison.details->where : ""}});
    }
    if (run.profile) {
        object.update(OpJson::parse('{' + detail::emu::JsonMembers(*run.profile) + '}'));
    }
    PrintObject(object);
}

}  // namespace

void PrintBuilt(const testing::OperatorFolder& op, bool json) {
    if (json) {
        PrintObject(
            {{"ok", true}, {"operator", op.Name()}, {"signature", op.Signature()}, {"unlinked", op.Unlinked()}});
    } else {
        fmt::print("operator {}\n{}\nverdict  the host side and the kernel build\n", op.Name(),
                   fmt::join(op.Signature(), "\n"));
    }
}

void PrintRun(const OpOutcome& outcome, bool json) {
    const testing::OperatorRun& run = outcome.run;
    for (const testing::Finding& finding : run.findings) {
        fmt::print(stderr, "{}\n", ToString(finding));
    }
    if (json) {
        PrintRunAsJson(outcome);
        return;
    }
    fmt::print("operator {}\nchip     {}, emulated\n", outcome.name, outcome.chip->name);
    if (run.blocks == 0) {
        fmt::print("launch   none, since every output is empty\n");
    } else {
        fmt::print("launch   key {}, {} blocks, a workspace of {} bytes\n", run.key, run.blocks, run.workspaceBytes);
    }
    for (const testing::TilingField& field : run.fields) {
        fmt::print("{:<9}{} = {}\n", &field == run.fields.data() ? "tiling" : "", field.name, TextOf(field));
    }
    for (const std::string& name : run.outputNames) {
        for (auto entry = run.tensors.lower_bound(name); entry != run.tensors.upper_bound(name); ++entry) {
            fmt::print("output   {}: {} ({})\n", name, folder::NameOf(entry->second.type),
                       fmt::join(entry->second.shape, ", "));
        }
    }
    if (run.profile) {
        fmt::print("time     {:.2f} us, modelled; the bottleneck is {}\n", run.profile->microseconds,
                   run.profile->BottleneckName());
        PrintLineTable(*run.profile, 20);
    }
    for (const auto& [name, comparison] : outcome.comparisons) {
        if (comparison.mismatch.empty()) {
            fmt::print("verdict  {}: all {} elements match (largest error {:.2g})\n", name, comparison.checked,
                       comparison.largestError);
        } else {
            fmt::print("verdict  {}: WRONG in {} of {} elements; {}\n", name, comparison.wrong, comparison.checked,
                       comparison.mismatch);
        }
        if (const auto& details = comparison.details; details && !details->where.empty()) {
            fmt::print("where    {}\n", details->where);
        }
        if (const auto& details = comparison.details; details && details->isWriterKnown) {
            fmt::print("writer   {}\n",
                       details->writer ? ToString(*details->writer) : "no instruction wrote the first");
        }
    }
    if (outcome.comparisons.empty() || !run.ok) {
        fmt::print("verdict  {}\n",
                   run.ok ? "no errors; not verified (give --expect)" : "FAILED: the kernel has errors");
    }
}

}  // namespace cubekit::tool
