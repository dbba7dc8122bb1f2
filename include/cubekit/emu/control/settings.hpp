// How the emulator runs, from the environment or from a test.
#pragma once

#include <sched.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <string>
#include <thread>

#include "cubekit/arch/chip.hpp"

namespace cubekit::testing {

/// The host instructions that do the arithmetic. All give the same bits.
enum class HostIsa : uint8_t { Best, Portable, Avx2, Avx512, Neon };

/// What a timed launch finds in L2.
enum class L2State : uint8_t {
    Carried,   ///< What the timed launches before it have left. The first finds none of its data.
    Warm,      ///< What a run of the same launch would have left.
    Cold,      ///< Other data, as in a stream of layers. For each line that it writes, a line goes to HBM.
    Profiler,  ///< Nothing, as under `msprof op`, which clears L2. Its code is not there either.
};

constexpr const char* NameOf(L2State state) {
    constexpr const char* kNames[] = {"carried", "warm", "cold", "profiler"};
    return kNames[static_cast<uint8_t>(state)];
}

struct Settings {
    static constexpr uint32_t kMaxThreads = 1024;

    const Chip* chip = &kChips[0];
    uint32_t threads = 0;  ///< 0: all that the process may use.
    HostIsa hostIsa = HostIsa::Best;
    /// Mmad also sums the padding along K. The reference says that the chip does not; a field report says it does.
    bool mmadReadsKPadding = false;
    bool checks = true;    ///< False leaves only the checks that keep the host's memory safe.
    bool autoSync = true;  ///< False judges every kernel as if built with --cce-auto-sync=off.
    uint8_t devices = 1;   ///< Cards of that chip. They share one memory.
    /// Cores start in HF32 mode, as they do on the chip after a kernel that left it on.
    bool startsWithHf32 = false;
    /// With `checks`: every warning is an error, and rules that the vendor's own programs break are added.
    bool strict = false;
    /// With `checks`: a NaN or an infinity that reaches the host is traced to the instruction that made it.
    bool tracesNonFinite = false;
    // These two change only modelled times.
    L2State l2 = L2State::Carried;
    Board board{};
};

/// Throws std::invalid_argument, listing the chips, if there is none of that name.
inline const Chip& ChipNamed(const std::string& name) {
    if (const Chip* chip = FindChip(name.c_str())) {
        return *chip;
    }
    std::string known;
    for (const Chip& chip : kChips) {
        known += (known.empty() ? "" : ", ") + std::string(chip.name);
    }
    throw std::invalid_argument("unknown chip '" + name + "'; the chips are " + known);
}

/// Throws std::invalid_argument, listing the states, if there is none of that name.
inline L2State L2StateNamed(const std::string& name) {
    for (const L2State state : {L2State::Carried, L2State::Warm, L2State::Cold, L2State::Profiler}) {
        if (name == NameOf(state)) {
            return state;
        }
    }
    throw std::invalid_argument("unknown state '" + name + "'; give carried, warm, cold or profiler");
}

}  // namespace cubekit::testing

namespace cubekit::detail::emu {

using testing::HostIsa;
using testing::L2State;
using testing::Settings;

inline uint32_t ThreadCount(const Settings& settings) {
    if (settings.threads != 0) {
        return settings.threads;
    }
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return static_cast<uint32_t>(CPU_COUNT(&allowed));
    }
#endif
    return std::max(std::thread::hardware_concurrency(), 1U);
}

/// Empty if the variable is not set.
inline std::string Environment(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr ? value : "";
}

/// `unset` if the variable is not set. Throws std::invalid_argument unless it is a whole number within the limits.
inline uint32_t NumberFromEnvironment(const char* variable, uint32_t least, uint32_t most, uint32_t unset) {
    const std::string text = Environment(variable);
    char* end = nullptr;
    const int64_t number = std::strtoll(text.c_str(), &end, 10);
    if (!text.empty() && (*end != '\0' || number < least || number > most)) {
        throw std::invalid_argument(variable + (" is '" + text) + "'; give a whole number from " +
                                    std::to_string(least) + " to " + std::to_string(most));
    }
    return text.empty() ? unset : static_cast<uint32_t>(number);
}

/// Throws std::invalid_argument, naming the variable, on a bad value. An empty variable counts as unset.
inline Settings SettingsFromEnvironment(Settings settings) {
    if (const std::string name = Environment("CUBEKIT_SOC"); !name.empty()) {
        try {
            settings.chip = &testing::ChipNamed(name);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(std::string("CUBEKIT_SOC: ") + error.what());
        }
    }
    settings.threads = NumberFromEnvironment("CUBEKIT_THREADS", 1, Settings::kMaxThreads, settings.threads);
    Board& board = settings.board;
    board.megahertz =
        NumberFromEnvironment("CUBEKIT_MHZ", Board::kLeastMegahertz, Board::kMostMegahertz, board.megahertz);
    board.hbmGigabytesPerSecond =
        NumberFromEnvironment("CUBEKIT_HBM", Board::kLeastHbm, Board::kMostHbm, board.hbmGigabytesPerSecond);
    if (const std::string text = Environment("CUBEKIT_L2"); !text.empty()) {
        try {
            settings.l2 = testing::L2StateNamed(text);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(std::string("CUBEKIT_L2: ") + error.what());
        }
    }
    if (const std::string text = Environment("CUBEKIT_CHECK"); !text.empty()) {
        if (text != "on" && text != "off" && text != "strict") {
            throw std::invalid_argument("CUBEKIT_CHECK is '" + text + "'; give off, on or strict");
        }
        settings.checks = text != "off";
        settings.strict = text == "strict";
    }
    if (const std::string text = Environment("CUBEKIT_TRACE_NAN"); !text.empty()) {
        if (text != "on" && text != "off") {
            throw std::invalid_argument("CUBEKIT_TRACE_NAN is '" + text + "'; give on or off");
        }
        settings.tracesNonFinite = text == "on";
    }
    return settings;
}

}  // namespace cubekit::detail::emu
