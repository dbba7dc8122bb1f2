// The flags of `run`, `profile` and `tune`.
#pragma once

#include <utility>

#include "cubekit/testing/emulation.hpp"
#include "tools/cubekit/flag_adder.hpp"

namespace cubekit::tool {

inline constexpr const char* kCheckHelp =
    "The checker's level; strict fails on a warning (default: CUBEKIT_CHECK, or on)";

inline constexpr const char* kWeightsGroup = "Quantised weights";
inline constexpr const char* kAttentionGroup = "Attention, in place of a product";
inline constexpr const char* kRunningGroup = "Running";

inline std::map<std::string, DataType> WithSmallFloats(std::map<std::string, DataType> types) {
    for (const DataType type : {DataType::E4M3, DataType::E5M2, DataType::HIF8, DataType::E2M1, DataType::E1M2}) {
        types[NameOf(type)] = type;
    }
    return types;
}

inline void AddProblem(FlagAdder flags, Options& options) {
    flags.Add("--shape", "MxNxK", "Seeded random inputs, or the shape of raw inputs",
              [&options](const std::string& text) { options.shape = ParseCoord("--shape", text); });
    flags.Path("--a", options.a, "A, as .npy or raw .bin");
    flags.Path("--b", options.b, "B, as .npy or raw .bin");
    const std::map<std::string, DataType> floats{
        {"f16", DataType::F16}, {"bf16", DataType::BF16}, {"f32", DataType::F32}};
    auto inputs = WithSmallFloats(floats);
    auto outputs = floats;
    inputs["i8"] = outputs["i8"] = DataType::I8;
    inputs["i4"] = DataType::I4;
    outputs["i32"] = DataType::I32;
    flags.Choice("--dtype", options.type, inputs, "Type of the inputs (default: that of the files, or f16)");
    flags.Choice("--b-dtype", options.typeB, WithSmallFloats({{"i8", DataType::I8}, {"i4", DataType::I4}}),
                 "B's own type. With i8 or i4, B is (q - zeros) * scales");
    flags.Choice("--out-dtype", options.outType, outputs, "Type of the result (default: f32, or i32)");
    flags.Switch("--trans-a", options.transposeA, true, "A is stored [K, M]");
    flags.Switch("--trans-b", options.transposeB, true, "B is stored [N, K]");
    flags.Choice("--b-format", options.formatB, {{"nd", Format::Nd}, {"nz", Format::Nz}},
                 "B is stored in rows, or in fractals (default: nd)");
}

inline void AddGroups(FlagAdder flags, Options& options) {
    flags.Count("--batch", options.batch, "So many products of that shape (default: as the files say)", kMaxGroups);
    flags
        .Choice("--shared", options.shared, {{"a", Shared::A}, {"b", Shared::B}},
                "The batch has only one of that input")
        ->needs("--batch");
    flags.Path("--groups", options.groups, "The size of each group: 70,0,30; 4x25 for four of 25; or a .npy file")
        ->type_name("LIST|FILE")
        ->excludes("--batch");
    flags
        .Choice("--group-axis", options.groupAxis, {{"m", Grouping::AlongM}, {"k", Grouping::AlongK}},
                "m: each group has its rows and a B (default); k: each has its part of K and a result")
        ->needs("--groups");
}

inline void AddFusion(FlagAdder flags, Options& options) {
    flags.Path("--bias", options.bias, "N values, added to every row");
    flags.Path("--residual", options.residual, "M x N values, added before the activation");
    flags.Path("--row-scales", options.rowScales, "M values that scale the product, as for each token");
    flags.Path("--column-scales", options.columnScales, "N values that scale the product, as for each channel");
    flags.Switch("--random-bias", options.randomBias, true, "Add a seeded random bias")->excludes("--bias");
    flags.Switch("--random-residual", options.randomResidual, true, "Add a seeded random residual")
        ->excludes("--residual");
    flags.Switch("--random-row-scales", options.randomRowScales, true, "Seeded random scales for the rows")
        ->excludes("--row-scales");
    flags.Switch("--random-column-scales", options.randomColumnScales, true, "Seeded random scales for the columns")
        ->excludes("--column-scales");
    flags.Choice("--activation", options.activation, {std::begin(kActivations), std::end(kActivations)},
                 "Applied last; gelu is the erf form");
    flags.Switch("--gated", options.isGated, true, "The activation of the first half of N times the second half");
    flags.Switch("--swiglu", options.isGated, true, "--gated --activation silu")
        ->excludes("--activation")
        ->excludes("--gated");
}

inline void AddWeights(FlagAdder flags, WeightOptions& weights) {
    flags.Choice("--group-size", weights.groupSize, {{"32", 32}, {"64", 64}, {"128", 128}},
                 "Rows of B that share their scales (default: as --scales says, or all)");
    flags.Path("--scales", weights.scales, "[K / G, N], N values, or one");
    flags.Path("--zeros", weights.zeros, "Zero points, of the same shapes")->needs("--scales");
    flags.Switch("--per-tensor", weights.isPerTensor, true, "Draw one scale for all of B")
        ->excludes("--scales")
        ->excludes("--group-size");
    flags.Switch("--no-zeros", weights.drawsZeros, false, "Draw scales, but no zero points")->excludes("--scales");
    flags.Choice("--weight-method", weights.method,
                 {{"auto", WeightMethod::Auto},
                  {"dequantise", WeightMethod::Dequantise},
                  {"split-activations", WeightMethod::SplitActivations}},
                 "dequantise forbids the method that rounds A, and split-activations forces it");
    flags.Count("--team", weights.team, "Blocks that share each dequantised panel of B");
}

inline void AddMx(FlagAdder flags, MxFlags& mx) {
    flags.Path("--a-scales", mx.a, "[M, K / 32], the bits of e8m0");
    flags.Path("--b-scales", mx.b, "[K / 32, N], the bits of e8m0");
    flags.Switch("--mx", mx.draws, true, "Draw the scales that no file gives");
}

inline void AddAttention(FlagAdder flags, AttentionFlags& attention) {
    flags.Add("--attention", "BxHxHKVxSQxSKVxD", "Batch, heads, heads of keys, queries, keys and head size",
              [&attention](const std::string& text) {
                  attention.shape =
                      ParseNumbers<6>("--attention", text, "BxHxHKVxSQxSKVxD, such as 1x32x8x512x512x128");
              });
    flags.Path("--q", attention.q, "Queries, [B, H, SQ, D]");
    flags.Path("--k", attention.k, "Keys, [B, HKV, SKV, D]");
    flags.Path("--v", attention.v, "Values, [B, HKV, SKV, D]");
    flags.Switch("--causal", attention.mask.isCausal, true, "Hide later keys; the last query is at the last key");
    flags.Count("--window", attention.mask.window, "A query sees only keys that are less than so far from it");
    flags.Count("--page-size", attention.pageSize, "Lay K and V out as a paged cache, with so many keys in a page");
    flags.Count("--tile-rows", attention.tiling.tileRows, "The most heads times queries that a core holds");
    flags.Count("--step-keys", attention.tiling.stepKeys, "The most keys that it takes at a time");
}

inline void AddComputing(FlagAdder flags, Options& options) {
    flags.Path("--out", options.out, "Where to write the result: .npy, or raw under any other name");
    flags.Add("--seed", "N", "Seed of random inputs (default: 1)", [&options](const std::string& text) {
        options.seed = ParseNumbers<1>("--seed", text, "a whole number")[0];
    });
    flags.Add("--check", "off|on|strict", kCheckHelp, [&options](const std::string& text) { options.check = text; })
        ->check(CLI::IsMember({"off", "on", "strict"}).description(""));
    flags.Switch("--no-verify", options.verify, false, "Skip the comparison with the reference");
}

inline void AddTiling(FlagAdder flags, Options& options) {
    Tiling& tiling = options.tiling;
    flags.Add("--soc", "NAME", "The chip (default: CUBEKIT_SOC, or Ascend910B1)",
              [&options](const std::string& name) { options.soc = testing::ChipNamed(name).name; });
    flags.Count("--cores", tiling.cores, "Cube cores to use");
    flags.Choice("--kernel", options.kernel,
                 {{"auto", KernelName::Auto},
                  {"basic", KernelName::Basic},
                  {"nd2nz", KernelName::Nd2Nz},
                  {"splitk", KernelName::SplitK},
                  {"streamk", KernelName::StreamK}},
                 "nd2nz converts the operands first; splitk and streamk share K among the cores (default: auto)");
    flags.Choice("--nd2nz", options.nd2nz,
                 {{"none", Nd2Nz::None}, {"a", Nd2Nz::A}, {"b", Nd2Nz::B}, {"both", Nd2Nz::Both}},
                 "The operands that the vector cores convert first, under any kernel");
    flags.Switch("--atomic", options.schedule.isAtomic, true, "Add the parts of splitk or streamk in any order");
    flags.Choice("--resident", options.schedule.resident, {{"a", Resident::A}, {"b", Resident::B}},
                 "Keep that operand in L1 from task to task");
    flags.Switch("--prefetch", options.schedule.prefetches, true,
                 "Fetch a tile's first panels during the tile before (mdl only)");
    flags.Switch("--vector-stores", options.schedule.vectorStores, true, "Let the vector cores store the result");
    flags.Choice("--template", options.switches.kind,
                 {{"norm", MatmulTemplate::Norm},
                  {"mdl", MatmulTemplate::Mdl},
                  {"specialmdl", MatmulTemplate::SpecialMdl},
                  {"ibshare", MatmulTemplate::IbShare}},
                 "How L1 is filled (default: mdl)");
    flags.Switch("--unit-flag", options.switches.unitFlag, true, "Let Fixpipe follow Mmad fractal by fractal");
    flags.Switch("--k-reorder", options.switches.kReorder, true, "Start each core at another panel of K (mdl only)");
    flags.Add("--single", "MxNxK", "One task",
              [&tiling](const std::string& text) { tiling.single = ParseCoord("--single", text); });
    flags.Add("--base", "MxNxK", "One Mmad",
              [&tiling](const std::string& text) { tiling.base = ParseCoord("--base", text); });
    flags.Count("--step-m", tiling.stepM, "Base blocks along M in a panel of A");
    flags.Count("--step-n", tiling.stepN, "Base blocks along N in a panel of B");
    flags.Count("--step-ka", tiling.stepKa, "Base blocks along K in a panel of A");
    flags.Count("--step-kb", tiling.stepKb, "Base blocks along K in a panel of B");
    flags.Count("--depth-a1", tiling.depthA1, "Base blocks of A in L1: one panel or two");
    flags.Count("--depth-b1", tiling.depthB1, "Base blocks of B in L1: one panel or two");
    flags.Add("--swizzle", "OFFSETxDIRECTION", "3x0: bands of 3 tile rows; 3x1: of 3 tile columns",
              [&tiling](const std::string& text) {
                  const auto [offset, direction] = ParseNumbers<2>("--swizzle", text, "OFFSETxDIRECTION, such as 3x0");
                  if (offset == 0 || direction > 1) {
                      throw InputError("--swizzle {}: the offset is at least 1, and the direction 0 or 1", text);
                  }
                  tiling.swizzle = {offset, static_cast<SwizzleDirection>(direction)};
              });
}

inline void AddTable(FlagAdder flags, Command which, Options& options) {
    if (which != Command::Tune) {
        flags.Path("--table", options.tablePath,
                   "Take the kernel from a table that tune wrote, if it has this product");
        return;
    }
    flags.Path("--out", options.tableOut, "Write the winners as a table, for --table and for Gemm");
    CLI::Option* shapes =
        flags.Path("--shapes", options.shapes, "A CSV file with the columns M, N and K; other flags are its defaults")
            ->needs("--out");
    for (const char* flag : {"--shape", "--a", "--b", "--attention", "--q", "--k", "--v", "--trace"}) {
        shapes->excludes(flag);
    }
    flags.Choice("--search", options.depth, {{"full", SearchDepth::Full}, {"quick", SearchDepth::Quick}},
                 "quick times fewer plans of a large product (default: full, but quick with --shapes)");
}

/// A flag that the launch would not read is a mistake.
inline void RefuseStrayFlags(const CLI::App& command, const Options& options) {
    const bool isAttention = options.attention.AreGiven();
    for (const CLI::Option* flag : command.get_options([](const CLI::Option* any) { return any->count() != 0; })) {
        const std::string name = flag->get_name();
        const std::string& group = flag->get_group();
        const bool servesAll = group == kRunningGroup || name == "--dtype" || name == "--soc" || name == "--cores";
        if (isAttention && !servesAll && group != kAttentionGroup) {
            throw InputError("{} is for products, and does not apply to attention", name);
        }
        if (!isAttention && group == kAttentionGroup) {
            throw InputError("{} needs --attention, or --q, --k and --v", name);
        }
        if (IsSmallFloat(options.typeB) && group == kWeightsGroup) {
            throw InputError("{} is for weights of i8 or i4; MX scales come from --a-scales and --b-scales", name);
        }
        if (!options.weights.AreGiven() && group == kWeightsGroup) {
            throw InputError("{} is for quantised weights, and needs --b-dtype", name);
        }
    }
}

/// Notes what depends on which flags were given, and not on their values.
inline void NoteGivenFlags(const CLI::App& command, Options& options) {
    options.hasTemplate = command.count("--template") != 0;
    for (const char* flag :
         {"--template", "--unit-flag", "--k-reorder", "--single", "--base", "--step-m", "--step-n", "--step-ka",
          "--step-kb", "--depth-a1", "--depth-b1", "--prefetch", "--resident", "--vector-stores"}) {
        options.isTuned = options.isTuned || command.count(flag) != 0;
    }
    if (command.count("--swiglu") != 0) {
        options.activation = Activation::Silu;
    }
}

inline void AddRunFlags(CLI::App& command, Command which, Options& options) {
    command.callback([&command, which, &options] {
        options.command = which;
        options.listsLines = which == Command::Profile;
        const ModelFlags& model = options.model;
        const bool saysModel =
            !model.l2.empty() || model.board.megahertz != 0 || model.board.hbmGigabytesPerSecond != 0;
        if (which == Command::Run && saysModel && !options.json && options.trace.empty()) {
            throw InputError(
                "--l2, --cold, --megahertz and --hbm change the modelled time, which `run` gives only with --json or "
                "--trace");
        }
        if (!IsSmallFloat(options.typeB)) {
            options.weights.type = std::exchange(options.typeB, DataType::None);
        }
        if (options.shapes.empty()) {  // Otherwise each row is judged.
            RefuseStrayFlags(command, options);
        }
        NoteGivenFlags(command, options);
    });
    AddProblem({command, "Problem"}, options);
    AddGroups({command, "Several products"}, options);
    AddFusion({command, "Fused with the product"}, options);
    AddWeights({command, kWeightsGroup}, options.weights);
    AddMx({command, "MX scales, on the 950"}, options.mx);
    AddAttention({command, kAttentionGroup}, options.attention);
    AddTiling({command, "Chip and tiling (the tiler fills in what is left out)"}, options);
    FlagAdder flags(command, kRunningGroup);
    flags.Count("--threads", options.threads, "Host threads (default: CUBEKIT_THREADS, or all)",
                testing::Settings::kMaxThreads);
    if (which == Command::Run) {
        AddComputing(flags, options);
    }
    AddModelFlags(flags, options.model);
    flags.Path("--trace", options.trace, "Write the modelled timeline: for Perfetto, or a picture if it ends in .svg");
    flags.Switch("--json", options.json, true, "Print one JSON object");
    AddTable({command, "Tuning tables"}, which, options);
}

}  // namespace cubekit::tool
