// The outcome of timing a launch, as values. Every time is modelled, and in microseconds.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "cubekit/emu/control/settings.hpp"

namespace cubekit::testing {

/// The pipes as the vendor's profiler names them.
enum class Column : uint8_t { Mac, Mte1, Mte2, Fixpipe, Scalar, Vector, AivMte2, AivMte3 };
inline constexpr const char* kColumnNames[] = {"mac",    "mte1",   "mte2",     "fixpipe",
                                               "scalar", "vector", "aiv_mte2", "aiv_mte3"};

enum class Level : uint8_t { Hbm, L2Read, L2Write, L0A, L0B };
inline constexpr const char* kLevelNames[] = {"hbm", "l2_read", "l2_write", "l0a", "l0b"};

/// A way in which a line wastes time that its author can win back.
enum class Loss : uint8_t {
    None,
    NeedlessWait,  ///< A barrier or a wait holds back work that does not depend on what it waits for.
    SingleBuffer,  ///< It waits for its one buffer to be free again.
    LateFlag,      ///< A cross-core flag is set later than the data are ready.
    Unaligned,     ///< A copy's rows in GM do not start with a line of L2.
    ShortCopies,   ///< A copy moves few bytes at a time, or short rows.
    BankConflict,  ///< A vector instruction's operands meet in a bank of UB.
    ScalarAccess,  ///< The scalar unit moves elements one by one.
    FewBuffers,    ///< It waits for a free buffer, though it has several.
};

constexpr const char* NameOf(Loss loss) {
    constexpr const char* kNames[] = {"none",         "needless-wait", "single-buffer", "late-flag",  "unaligned",
                                      "short-copies", "bank-conflict", "scalar-access", "few-buffers"};
    return kNames[static_cast<uint8_t>(loss)];
}

/// One kind of instruction that one of the user's lines issues, on one kind of core.
struct LineProfile {
    std::string file;
    uint32_t line = 0;
    std::string operand;      ///< If the line calls the library: what that was working on, such as "A". Or empty.
    std::string instruction;  ///< As in the reference, such as "Mmad" or "WaitFlag<MTE2_V>".
    std::string pipe;         ///< "MTE2", "M", ...
    bool isOnVectorCore = false;

    uint64_t count = 0;               ///< How often it ran, over all cores.
    double busyMicroseconds = 0;      ///< How long it kept its pipe busy, as a mean over the cores that ran it.
    double waitMicroseconds = 0;      ///< How long it held its pipe back, as such a mean.
    double criticalMicroseconds = 0;  ///< Its part of the critical path.
    std::optional<size_t> awaited;    ///< The entry of Profile::lines that it waited longest for.

    Loss loss = Loss::None;
    double gainMicroseconds = 0;  ///< How much sooner the launch ends in a replay without that loss.
};

/// A stretch of the timeline, in which a pipe works or waits.
struct Slice {
    size_t line = 0;  ///< In Profile::lines.
    uint32_t block = 0;
    bool isOnVectorCore = false;
    uint32_t core = 0;  ///< What GetBlockIdx returns there.
    double start = 0;
    double end = 0;
    bool isWait = false;
    bool isCritical = false;
    std::optional<size_t> cause;  ///< Of a wait: the entry of Profile::slices that ended it.
};

/// Instructions of one line that follow each other on the critical path.
struct PathStep {
    size_t line = 0;    ///< In Profile::lines.
    uint32_t core = 0;  ///< What GetBlockIdx returns there.
    double start = 0;
    double end = 0;
};

struct Profile {
    static constexpr size_t kMaxSlices = 200000;

    double PipeMicroseconds(Column column) const { return pipes[static_cast<int>(column)]; }
    uint64_t Bytes(Level level) const { return bytes[static_cast<int>(level)]; }

    /// The busiest pipe.
    Column Bottleneck() const {
        return static_cast<Column>(std::max_element(std::begin(pipes), std::end(pipes)) - std::begin(pipes));
    }

    const char* BottleneckName() const {
        return PipeMicroseconds(Bottleneck()) != 0 ? kColumnNames[static_cast<int>(Bottleneck())] : "none";
    }

    std::string file;  ///< Of the launch.
    uint32_t line = 0;
    const Chip* chip = nullptr;
    L2State l2 = L2State::Warm;
    bool isCalibrated = true;

    double microseconds = 0;
    double launchMicroseconds = 0;               ///< The part of that in which no core runs.
    double pipes[std::size(kColumnNames)] = {};  ///< Means over the cores that have the pipe.
    uint64_t bytes[std::size(kLevelNames)] = {};
    double cubeUtilisation = 0;  ///< Of all the chip's cube units, padding included.

    /// Those with a loss come first, by their gain, of which FewBuffers counts half since it needs more memory. The
    /// others follow by their part of the critical path.
    std::vector<LineProfile> lines;
    /// The chain of instructions, each waiting for the one before, that ends last. Its times leave out the launch's.
    std::vector<PathStep> criticalPath;
    std::vector<Slice> slices;      ///< Only if a timeline was asked for.
    double tracedMicroseconds = 0;  ///< The slices are complete up to here.
};

/// How much a profile says. Each level adds to the one before, and takes longer.
enum class ProfileDepth : uint8_t {
    Totals,
    Lines,   ///< The lines and the critical path.
    Losses,  ///< What each line could gain.
};

struct ProfileOptions {
    /// False skips the products and the floating-point vector work, and turns the checks off. The outputs are then
    /// junk, and the times are right unless the kernel branches on such values.
    bool computes = true;
    ProfileDepth depth = ProfileDepth::Losses;
    bool hasTimeline = false;  ///< Keep the slices, and so the lines too.
};

}  // namespace cubekit::testing

namespace cubekit::detail::emu {

using testing::Column, testing::kColumnNames, testing::kLevelNames, testing::Level, testing::LineProfile, testing::Loss,
    testing::Profile, testing::ProfileDepth, testing::ProfileOptions;

}  // namespace cubekit::detail::emu
