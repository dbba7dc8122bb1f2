#include "tools/cubekit/tiling_flags.hpp"

namespace cubekit::tool {

std::vector<std::string> TilingFlagsOf(const Options& options) {
    constexpr const char* kKernels[] = {"auto", "basic", "nd2nz", "splitk", "streamk"};
    constexpr const char* kConversions[] = {"none", "a", "b", "both", ""};
    const Tiling& t = options.tiling;
    const Schedule& schedule = options.schedule;
    std::vector<std::string> flags;
    const auto add = [&](bool isGiven, const char* flag, const std::string& value = "") {
        if (isGiven) {
            flags.push_back(value.empty() ? flag : fmt::format("{} {}", flag, value));
        }
    };
    const auto addCount = [&](const char* flag, uint32_t count) { add(count != 0, flag, std::to_string(count)); };
    const auto addCoord = [&](const char* flag, GemmCoord c) { add((c.m | c.n | c.k) != 0, flag, ToString(c)); };
    add(options.hasTemplate || options.switches.kind != Switches{}.kind, "--template", NameOf(options.switches.kind));
    add(options.switches.unitFlag, "--unit-flag");
    add(options.switches.kReorder, "--k-reorder");
    add(schedule.prefetches, "--prefetch");
    add(schedule.resident != Resident::None, "--resident", schedule.resident == Resident::A ? "a" : "b");
    add(schedule.vectorStores, "--vector-stores");
    addCoord("--single", t.single);
    addCoord("--base", t.base);
    addCount("--step-m", t.stepM);
    addCount("--step-n", t.stepN);
    addCount("--step-ka", t.stepKa);
    addCount("--step-kb", t.stepKb);
    addCount("--depth-a1", t.depthA1);
    addCount("--depth-b1", t.depthB1);
    // Any of the flags above says that the user is tuning, and this one says nothing else.
    add(options.isTuned && flags.empty(), "--template", NameOf(options.switches.kind));
    add(options.kernel != KernelName::Auto, "--kernel", kKernels[static_cast<uint8_t>(options.kernel)]);
    add(options.nd2nz != Nd2Nz::Auto, "--nd2nz", kConversions[static_cast<uint8_t>(options.nd2nz)]);
    add(schedule.isAtomic, "--atomic");
    add(t.swizzle.offset != 0, "--swizzle", ToString(t.swizzle));
    addCount("--cores", t.cores);
    add(options.weights.method != WeightMethod::Auto, "--weight-method", NameOf(options.weights.method));
    addCount("--team", options.weights.team);
    return flags;
}

Options WithoutTilingFlags(Options options) {
    options.kernel = KernelName::Auto;
    options.tiling = {};
    options.switches = {};
    options.schedule = {};
    options.hasTemplate = options.isTuned = false;
    options.nd2nz = Nd2Nz::Auto;
    options.weights.method = WeightMethod::Auto;
    options.weights.team = 0;
    return options;
}

}  // namespace cubekit::tool
