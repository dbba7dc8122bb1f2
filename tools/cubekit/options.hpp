// What `cubekit` was asked to do.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/config/attention_plan.hpp"
#include "cubekit/config/conversion.hpp"
#include "cubekit/host/format.hpp"
#include "cubekit/tiler/tuning_table.hpp"
#include "tools/cubekit/fusion.hpp"

namespace cubekit::tool {

enum ExitStatus : int { kSuccess = 0, kWrongResult = 1, kBadInput = 2 };

/// Bad usage or input. The message names the cause.
class InputError : public std::runtime_error {
public:
    template <class... Arguments>
    explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
        : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

enum class Command : uint8_t { Run, Profile, Tune };

enum class KernelName : uint8_t { Auto, Basic, Nd2Nz, SplitK, StreamK };

/// A quick search is the full one where that is cheap, and otherwise times only the most promising plans.
enum class SearchDepth : uint8_t { Full, Quick };

/// The input of which a batch has only one.
enum class Shared : uint8_t { Neither, A, B };

/// B[k, n] = (q[k, n] - zeros[k / groupSize, n]) scales[k / groupSize, n].
struct WeightOptions {
    DataType type = DataType::None;
    uint32_t groupSize = 0;
    std::string scales;
    std::string zeros;
    bool isPerTensor = false;  ///< Of random tables.
    bool drawsZeros = true;    ///< The same.
    WeightMethod method = WeightMethod::Auto;
    uint32_t team = 0;

    bool AreGiven() const { return type != DataType::None || !scales.empty(); }
};

struct MxFlags {
    std::string a;
    std::string b;
    bool draws = false;  ///< The scales that no file gives are random.

    bool AreGiven() const { return draws || !a.empty() || !b.empty(); }
};

struct AttentionFlags {
    std::optional<std::array<uint32_t, 6>> shape;  ///< Batch, heads, heads of keys, queries, keys, head size.
    std::string q;
    std::string k;
    std::string v;
    AttentionMask mask;
    uint32_t pageSize = 0;
    AttentionTiling tiling;  ///< But for the cores.

    bool AreGiven() const { return shape || !q.empty() || !k.empty() || !v.empty(); }
};

/// What the flags say of the board and of its L2. What they leave empty or 0 comes from the environment.
struct ModelFlags {
    std::string l2;
    Board board;
};

/// An empty path or name, a type of None and a size of 0 were not given.
struct Options {
    /// The flags that can name a file to read, and their values.
    std::vector<std::pair<const char*, std::string>> InputFiles() const {
        return {{"--a", a},
                {"--b", b},
                {"--bias", bias},
                {"--residual", residual},
                {"--row-scales", rowScales},
                {"--column-scales", columnScales},
                {"--groups", groups},
                {"--scales", weights.scales},
                {"--zeros", weights.zeros},
                {"--a-scales", mx.a},
                {"--b-scales", mx.b},
                {"--q", attention.q},
                {"--k", attention.k},
                {"--v", attention.v},
                {"--table", tablePath},
                {"--shapes", shapes}};
    }

    Command command = Command::Run;
    std::optional<GemmCoord> shape;
    std::string a;
    std::string b;
    std::string bias;
    std::string residual;
    std::string rowScales;
    std::string columnScales;
    std::string out;
    DataType type = DataType::None;
    DataType typeB = DataType::None;  ///< A small float. Integers are among the weights' options.
    DataType outType = DataType::None;
    bool transposeA = false;
    bool transposeB = false;
    Format formatB = Format::Nd;
    bool randomBias = false;
    bool randomResidual = false;
    bool randomRowScales = false;
    bool randomColumnScales = false;
    Activation activation = Activation::None;
    bool isGated = false;
    uint32_t batch = 0;
    Shared shared = Shared::Neither;
    std::string groups;  ///< A list of sizes, or a file.
    Grouping groupAxis = Grouping::AlongM;
    std::optional<uint64_t> seed;
    WeightOptions weights;
    MxFlags mx;
    AttentionFlags attention;

    std::string soc;
    KernelName kernel = KernelName::Auto;
    Tiling tiling;
    Switches switches;
    Schedule schedule;  ///< But for its split, which `kernel` names.
    bool hasTemplate = false;
    bool isTuned = false;  ///< The switches and the schedule are as given, and not left to the automatic choice.
    Nd2Nz nd2nz = Nd2Nz::Auto;

    std::string tablePath;
    std::shared_ptr<const TuningTable> table;  ///< Once it is loaded.
    std::string shapes;
    std::string tableOut;
    SearchDepth depth = SearchDepth::Full;

    ModelFlags model;
    bool listsLines = false;  ///< The profile has a table of the kernel's lines.
    std::string trace;

    uint32_t threads = 0;
    std::string check;
    bool verify = true;
    bool json = false;
};

}  // namespace cubekit::tool
