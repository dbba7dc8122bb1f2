// Statuses, tilings, plans and configs as text, and through fmt.
#pragma once

#include "cubekit/base/macros.hpp"

#if !defined(FMT_HEADER_ONLY) && !defined(CUBEKIT_PRECOMPILED)
#define FMT_HEADER_ONLY 1
#endif
#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "cubekit/config/get_mm_config.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/config/status_text.hpp"
#include "cubekit/config/validate_switches.hpp"

namespace cubekit {

constexpr const char* NameOf(MatmulTemplate kind) {
    constexpr const char* kNames[] = {"norm", "mdl", "specialmdl", "ibshare"};
    return kNames[static_cast<uint8_t>(kind)];
}

namespace detail {

template <int = 0>
std::string TextOf(const Status& status) {
    return StatusText(status).Get();
}
CUBEKIT_BUILT_ONCE(TextOf);

}  // namespace detail

inline std::string ToString(const Status& status) { return detail::TextOf(status); }

inline std::string ToString(const GemmCoord& coord) { return fmt::format("{}x{}x{}", coord.m, coord.n, coord.k); }

inline std::string ToString(const Swizzle& swizzle) {
    return fmt::format("{}x{}", swizzle.offset, static_cast<int>(swizzle.direction));
}

inline std::string ToString(const Tiling& t) {
    return fmt::format(
        "cores {}, single {}, base {}, steps M {} N {} Ka {} Kb {}, depths A1 {} B1 {}, L0 buffers A {} B {} C {}, "
        "swizzle {}",
        t.cores, ToString(t.single), ToString(t.base), t.stepM, t.stepN, t.stepKa, t.stepKb, t.depthA1, t.depthB1,
        t.dbL0A, t.dbL0B, t.dbL0C, ToString(t.swizzle));
}

/// The template, and the switches that are on, by their names in MatmulConfig.
inline std::string ToString(const Switches& switches) {
    const detail::SwitchValues values = detail::ValuesOf(switches);
    std::string text;
    for (const detail::SwitchValue* item = values.items + detail::kTemplateFields; item != std::end(values.items);
         ++item) {
        if (item->value != item->usual) {
            text += fmt::format("{}{}", text.empty() ? " with " : ", ", NameOf(item->field));
            text += item->value != 1 ? fmt::format(" {}", item->value) : "";
        }
    }
    return NameOf(switches.kind) + text;
}

inline std::string ToString(const Storage& storage) {
    constexpr const char* kFormats[] = {"", " nz", " sparse", " in L1"};
    return fmt::format("{}{}{}", NameOf(storage.type), storage.transposed ? "^T" : "",
                       kFormats[static_cast<uint8_t>(storage.format)]);
}

inline std::string ToString(const Problem& p) {
    constexpr const char* kGroupings[] = {"", "products", "groups along M", "groups along K"};
    const std::string groups =
        p.groups.kind != Grouping::None
            ? fmt::format(" in {} {}", p.groups.count, kGroupings[static_cast<uint8_t>(p.groups.kind)])
            : "";
    return fmt::format("{}{}{}{}, {} x {}{}{} -> {}", ToString(p.shape), groups, p.isGated ? ", gated" : "",
                       p.IsScaled() ? ", MX" : "", ToString(p.a), ToString(p.b), p.bias != DataType::None ? " + " : "",
                       p.bias != DataType::None ? NameOf(p.bias) : "", ToString(p.c));
}

inline std::string ToString(const Schedule& s) {
    constexpr const char* kSplits[] = {"whole tiles", "split-K", "stream-K"};
    constexpr const char* kResidents[] = {"", ", A resident", ", B resident"};
    return fmt::format("{}{}{}{}{}", s.isAtomic ? "atomic " : "", kSplits[static_cast<uint8_t>(s.split)],
                       kResidents[static_cast<uint8_t>(s.resident)], s.prefetches ? ", prefetch" : "",
                       s.vectorStores ? ", vector stores" : "");
}

inline std::string ToString(const Plan& plan) {
    const std::string schedule = ToString(plan.schedule);
    return fmt::format("{}; {}; {}{}", ToString(plan.problem), ToString(plan.switches), ToString(plan.tiling),
                       schedule != ToString(Schedule{}) ? "; " + schedule : "");
}

/// The template and the sizes that the config fixes; the others print as 0.
inline std::string ToString(const MatmulConfig& config) {
    return fmt::format("{}; {}", config.isDynamic ? "dynamic" : ToString(detail::SwitchesOf(config)),
                       ToString(detail::WithFixedSizes({}, config)));
}

namespace detail {

template <int = 0>
fmt::format_context::iterator Pad(const fmt::formatter<fmt::string_view>& style, const std::string& text,
                                  fmt::format_context& context) {
    return style.format(text, context);
}
CUBEKIT_BUILT_ONCE(Pad);

template <int = 0>
const char* ReadStyle(fmt::formatter<fmt::string_view>& style, fmt::format_parse_context& context) {
    return style.parse(context);
}
CUBEKIT_BUILT_ONCE(ReadStyle);

template <class T>
inline constexpr bool kHasText =
    kCountOf<T, Status, GemmCoord, Swizzle, Tiling, Switches, Schedule, Problem, Plan, MatmulConfig> != 0;

template <class T>
struct TextFormatter : fmt::formatter<fmt::string_view> {
    template <class Context>
    constexpr const char* parse(Context& context) {  // NOLINT(readability-identifier-naming): fmt's name.
        if (__builtin_is_constant_evaluated()) {
            return fmt::formatter<fmt::string_view>::parse(context);
        }
        return ReadStyle(*this, context);
    }

    template <class Context>
    auto format(const T& value, Context& context) const {  // NOLINT(readability-identifier-naming): fmt's name.
        if constexpr (std::is_same_v<Context, fmt::format_context>) {
            return Pad(*this, ToString(value), context);
        } else {
            return fmt::formatter<fmt::string_view>::format(ToString(value), context);
        }
    }
};

}  // namespace detail
}  // namespace cubekit

template <class T>
struct fmt::formatter<T, char, std::enable_if_t<cubekit::detail::kHasText<T>>> : cubekit::detail::TextFormatter<T> {};
