// The command line of `cubekit`.
#include <CLI/CLI.hpp>

#include <algorithm>
#include <new>
#include <string>

#include "tools/cubekit/op_command.hpp"
#include "tools/cubekit/report.hpp"
#include "tools/cubekit/row_flags.hpp"
#include "tools/cubekit/run.hpp"

namespace cubekit::tool {
namespace {

void AddOpFlags(CLI::App& command, OpOptions& options) {
    const auto addList = [&](const char* flag, std::vector<std::string>& list, const char* value, const char* help) {
        return command.add_option(flag, list, help)
            ->type_name(value)
            ->expected(1)
            ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
            ->allow_extra_args(false);
    };
    const auto addTolerance = [&](const char* flag, std::optional<double>& bound, const char* help) {
        command
            .add_option_function<double>(
                flag, [&bound](double value) { bound = value; }, help)
            ->check(CLI::Range(0.0, 1e9))
            ->needs("--expect");
    };
    command.add_option("folder", options.folder, "It holds op_host and op_kernel")->type_name("DIR")->required();
    command.add_option("--name", options.name, "Which operator, if the folder defines several");
    addList("--input", options.inputs, "NAME=FILE",
            "A .npy file. Leave out an optional input; repeat the flag for a list");
    addList("--attr", options.attributes, "NAME=VALUE", "An attribute; a list is written 1,2,3");
    addList("--output", options.outputs, "NAME=FILE", "Where to write an output, or an input that the kernel changes");
    addList("--output-shape", options.outputShapes, "NAME=4x5", "For an operator that does not say");
    addList("--expect", options.expected, "NAME=FILE", "Compare, with a tolerance that fits the type");
    addTolerance("--rtol", options.tolerance.relative, "Another tolerance, as a part of each expected value");
    addTolerance("--atol", options.tolerance.absolute, "Another tolerance, as a difference");
    addList("--dtype", options.types, "NAME=TYPE", "An output's type, or the type whose bits an input's file holds");
    addList("--format", options.formats, "NAME=FORMAT",
            "How a tensor lies on the device, such as NZ; its file stays row-major");
    addList("-I", options.includes, "DIR", "A folder of headers");
    addList("-D", options.defines, "NAME[=VALUE]", "A macro");
    command
        .add_option("--soc", options.soc,
                    "The chip (default: CUBEKIT_SOC, or Ascend910B1, or a 950 for an operator that needs one)")
        ->type_name("NAME");
    command
        .add_option("--opbase", options.opbase,
                    "A checkout of the vendor's opbase, for the 950 (default: CUBEKIT_OPBASE, or one in or beside the "
                    "repository)")
        ->type_name("DIR");
    command.add_option("--check", options.check, kCheckHelp)->check(CLI::IsMember({"off", "on", "strict"}));
    command
        .add_option("--auto-sync", options.autoSync,
                    "The compiler's automatic synchronisation (default: as the build files say)")
        ->check(CLI::IsMember({"on", "off"}));
    command
        .add_option("--instrument", options.instrument,
                    "Check raw pointers, integer overflow and unset variables too (default: on, where it can be had)")
        ->check(CLI::IsMember({"on", "off"}));
    command.add_flag("--deterministic", options.isDeterministic, "Ask the operator for the same bits in every run");
    command
        .add_option("--trace", options.trace,
                    "Write the modelled timeline: for Perfetto, or a picture if it ends in .svg")
        ->type_name("FILE");
    command.add_flag("--profile", options.isProfiled, "Show where the modelled time goes, line by line");
    AddModelFlags({command, "Options"}, options.model);
    command.add_flag("--json", options.json, "Print one JSON object");
    CLI::Option* build = command.add_flag("--build", options.onlyBuilds,
                                          "Only build, for the definition's first types, and show the signature");
    for (const char* flag :
         {"--input", "--attr", "--output", "--output-shape", "--expect", "--dtype", "--format", "--check",
          "--deterministic", "--trace", "--profile", "--l2", "--cold", "--megahertz", "--hbm"}) {
        build->excludes(flag);
    }
}

int Main(int argc, char** argv) {
    Options options;
    try {
        CLI::App app{"Matmul on an emulated Ascend chip", "cubekit"};
        app.set_version_flag("--version", "cubekit " CUBEKIT_VERSION);
        app.require_subcommand(0, 1);
        AddRunFlags(*app.add_subcommand("run", "Compute a product or attention, and verify it"), Command::Run, options);
        AddRunFlags(*app.add_subcommand("profile", "Model its time on the chip, without computing it"),
                    Command::Profile, options);
        CLI::App& tune = *app.add_subcommand("tune", "Search for the tiling that is fastest under that model");
        AddRunFlags(tune, Command::Tune, options);
        OpOptions opOptions;
        CLI::App& op = *app.add_subcommand("op", "Build an operator's folder, and run it with its own tiling function");
        AddOpFlags(op, opOptions);
        try {
            app.parse(argc, argv);
        } catch (const CLI::Success& success) {
            return app.exit(success);
        }
        if (app.get_subcommands().empty()) {
            throw InputError("give a command, as in: cubekit run --shape 1024x4095x1024");
        }
        if (!options.shapes.empty()) {
            RowFlags flags(tune);
            return Run(options, [&](const ShapeRow& row) { return flags.Parse(row); });
        }
        return op.parsed() ? RunOperator(opOptions) : Run(options);
    } catch (const std::bad_alloc&) {
        PrintRefusal("the host ran out of memory", options.json);
    } catch (const std::exception& error) {
        PrintRefusal(error.what(), std::find(argv, argv + argc, std::string("--json")) != argv + argc);
    }
    return kBadInput;
}

}  // namespace
}  // namespace cubekit::tool

int main(int argc, char** argv) { return cubekit::tool::Main(argc, argv); }
