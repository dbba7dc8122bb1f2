// Statuses, tilings, plans and configs as text, and through fmt.
#pragma once

#ifndef FMT_HEADER_ONLY
#define FMT_HEADER_ONLY 1
#endif
#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "cubekit/config/plan.hpp"
#include "cubekit/config/status.hpp"

namespace cubekit {

constexpr const char* NameOf(Rule rule) {
    constexpr const char* kNames[] = {"Ok",
#define CUBEKIT_RULE_STRING(name, text, remedy) #name,
                                      CUBEKIT_RULES(CUBEKIT_RULE_STRING)
#undef CUBEKIT_RULE_STRING
    };
    return kNames[static_cast<uint8_t>(rule)];
}

constexpr const char* NameOf(Field field) {
    constexpr const char* kNames[] = {"",
#define CUBEKIT_FIELD_STRING(name) #name,
                                      CUBEKIT_FIELDS(CUBEKIT_FIELD_STRING)
#undef CUBEKIT_FIELD_STRING
    };
    return kNames[static_cast<uint8_t>(field)];
}

constexpr const char* NameOf(MatmulTemplate kind) { return kind == MatmulTemplate::Mdl ? "mdl" : "norm"; }

/// "ok", or the field, the broken rule with its numbers, a remedy, and the rule's name.
inline std::string ToString(const Status& status) {
    constexpr const char* kTexts[] = {"ok",
#define CUBEKIT_RULE_TEXT(name, text, remedy) text "; " remedy,
                                      CUBEKIT_RULES(CUBEKIT_RULE_TEXT)
#undef CUBEKIT_RULE_TEXT
    };
    const auto type = [&](int i) {
        return status.values[i] <= static_cast<uint64_t>(DataType::U64)
                   ? NameOf(static_cast<DataType>(status.values[i]))
                   : "";
    };
    const std::string text = fmt::format(fmt::runtime(kTexts[static_cast<uint8_t>(status.rule)]), status.values[0],
                                         status.values[1], status.values[2], type(0), type(1));
    const std::string field = status.field != Field::None ? std::string(NameOf(status.field)) + ": " : "";
    return status ? text : fmt::format("{}{} [{}]", field, text, NameOf(status.rule));
}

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

inline std::string ToString(const Switches& switches) {
    return fmt::format("{}{}", NameOf(switches.kind), switches.unitFlag ? " with unit flag" : "");
}

inline std::string ToString(const Problem& p) {
    return fmt::format("{}, {}{} x {}{}{}{} -> {}", ToString(p.shape), NameOf(p.a.type), p.a.transposed ? "^T" : "",
                       NameOf(p.b.type), p.b.transposed ? "^T" : "", p.bias != DataType::None ? " + " : "",
                       p.bias != DataType::None ? NameOf(p.bias) : "", NameOf(p.c.type));
}

inline std::string ToString(const Plan& plan) {
    return fmt::format("{}; {}; {}", ToString(plan.problem), ToString(plan.switches), ToString(plan.tiling));
}

/// The template and the sizes that the config fixes; the others print as 0.
inline std::string ToString(const MatmulConfig& config) {
    return fmt::format("{}; {}", config.isDynamic ? "dynamic" : ToString(detail::SwitchesOf(config)),
                       ToString(detail::WithFixedSizes({}, config)));
}

namespace detail {

template <class T>
struct TextFormatter : fmt::formatter<fmt::string_view> {
    template <class Context>
    auto format(const T& value, Context& context) const {  // NOLINT(readability-identifier-naming): fmt's name.
        return fmt::formatter<fmt::string_view>::format(ToString(value), context);
    }
};

}  // namespace detail
}  // namespace cubekit

template <>
struct fmt::formatter<cubekit::Status> : cubekit::detail::TextFormatter<cubekit::Status> {};
template <>
struct fmt::formatter<cubekit::GemmCoord> : cubekit::detail::TextFormatter<cubekit::GemmCoord> {};
template <>
struct fmt::formatter<cubekit::Swizzle> : cubekit::detail::TextFormatter<cubekit::Swizzle> {};
template <>
struct fmt::formatter<cubekit::Tiling> : cubekit::detail::TextFormatter<cubekit::Tiling> {};
template <>
struct fmt::formatter<cubekit::Switches> : cubekit::detail::TextFormatter<cubekit::Switches> {};
template <>
struct fmt::formatter<cubekit::Problem> : cubekit::detail::TextFormatter<cubekit::Problem> {};
template <>
struct fmt::formatter<cubekit::Plan> : cubekit::detail::TextFormatter<cubekit::Plan> {};
template <>
struct fmt::formatter<cubekit::MatmulConfig> : cubekit::detail::TextFormatter<cubekit::MatmulConfig> {};
