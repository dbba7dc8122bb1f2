// The kinds of flag that `run`, `profile` and `tune` have, over CLI11.
#pragma once

#include <CLI/CLI.hpp>

#include <array>
#include <charconv>
#include <functional>
#include <map>
#include <string>

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {

/// Reads decimal numbers joined by 'x', such as 128x256x64. `form` shows the user what is expected.
template <size_t kCount>
std::array<uint32_t, kCount> ParseNumbers(const std::string& flag, const std::string& text, const char* form) {
    std::array<uint32_t, kCount> numbers{};
    const char* at = text.data();
    const char* end = at + text.size();
    for (size_t i = 0; i < kCount; ++i) {
        const auto [next, error] = std::from_chars(at, end, numbers[i]);
        if (error == std::errc::result_out_of_range || numbers[i] > kMaxExtent) {
            throw InputError("{} {}: a number is past the limit of {}", flag, text, kMaxExtent);
        }
        const bool isLast = i + 1 == kCount;
        if (error != std::errc{} || (next == end) != isLast || (!isLast && *next != 'x' && *next != 'X')) {
            throw InputError("{} takes {}, not '{}'", flag, form, text);
        }
        at = isLast ? end : next + 1;
    }
    return numbers;
}

inline GemmCoord ParseCoord(const std::string& flag, const std::string& text) {
    const auto [m, n, k] = ParseNumbers<3>(flag, text, "MxNxK, such as 128x256x64");
    return {m, n, k};
}

/// Adds flags to a command, under one heading of its help.
class FlagAdder {
public:
    FlagAdder(CLI::App& command, std::string group) : command_(command), group_(std::move(group)) {}

    CLI::Option* Add(const std::string& flag, const std::string& value, const std::string& help,
                     const std::function<void(const std::string&)>& take) {
        return command_.add_option_function<std::string>(flag, take, help)->type_name(value)->group(group_);
    }

    template <class T>
    CLI::Option* Switch(const std::string& flag, T& target, const T& value, const std::string& help) {
        return command_
            .add_flag_callback(
                flag, [&target, value] { target = value; }, help)
            ->group(group_);
    }

    CLI::Option* Path(const std::string& flag, std::string& path, const std::string& help) {
        return Add(flag, "FILE", help, [flag, &path](const std::string& text) {
            if (text.empty()) {
                throw InputError("{} was given an empty file name", flag);
            }
            path = text;
        });
    }

    CLI::Option* Count(const std::string& flag, uint32_t& count, const std::string& help, uint32_t limit = kMaxExtent,
                       uint32_t least = 1) {
        return Add(flag, "N", help, [flag, &count, limit, least](const std::string& text) {
            count = ParseNumbers<1>(flag, text, "a whole number")[0];
            if (count < least || count > limit) {
                throw InputError("{} is {}, outside {} to {}", flag, count, least, limit);
            }
        });
    }

    template <class T>
    CLI::Option* Choice(const std::string& flag, T& target, const std::map<std::string, T>& choices,
                        const std::string& help) {
        std::string names;
        for (const auto& choice : choices) {
            names += (names.empty() ? "" : "|") + choice.first;
        }
        return Add(flag, names, help, [flag, &target, choices, names](const std::string& text) {
            if (choices.count(text) == 0) {
                throw InputError("{} takes {}, not '{}'", flag, names, text);
            }
            target = choices.at(text);
        });
    }

private:
    CLI::App& command_;
    std::string group_;
};

inline void AddModelFlags(FlagAdder flags, ModelFlags& model) {
    CLI::Option* l2 =
        flags.Choice<std::string>("--l2", model.l2, {{"warm", "warm"}, {"cold", "cold"}, {"profiler", "profiler"}},
                                  "What L2 holds: what the same launch left, other data, or nothing, as under msprof "
                                  "op (default: CUBEKIT_L2, or warm)");
    flags.Switch<std::string>("--cold", model.l2, "cold", "The same as --l2 cold")->excludes(l2);
    flags.Count("--megahertz", model.board.megahertz,
                "The board's clock (default: CUBEKIT_MHZ, or the chip's usual one)", Board::kMostMegahertz,
                Board::kLeastMegahertz);
    flags.Count("--hbm", model.board.hbmGigabytesPerSecond,
                "The GB/s that the board reads from HBM (default: CUBEKIT_HBM, or the chip's usual rate)",
                Board::kMostHbm, Board::kLeastHbm);
}

}  // namespace cubekit::tool
