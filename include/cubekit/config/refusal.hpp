// A broken rule as a compile error. C++17 cannot put a number into a static_assert's text, so the numbers stand, each
// with its label, in the type that the compiler prints beside it: L0CCapacity<needs<262144>, has<131072>>.
#pragma once

#include <cstdint>

#include "cubekit/base/data_type.hpp"
#include "cubekit/config/status.hpp"

// clang-format off
// The rules whose messages hold numbers, as far as a config and types can break them: the text without the numbers.
#define CUBEKIT_NUMBERED_RULES(RULE) \
    RULE(InputTypes, a, b, "A and B must have one element type that the chip multiplies; see the table in docs/library.md") \
    RULE(OutputType, input, output, "a product of this input cannot be stored as this output; see the table in docs/library.md") \
    RULE(BiasType, input, bias, "a product of this input cannot take a bias of this type; see the table in docs/library.md") \
    RULE(L0ACapacity, needs, has, "the A tile does not fit L0A; reduce baseM or baseK") \
    RULE(L0BCapacity, needs, has, "the B tile does not fit L0B; reduce baseN or baseK") \
    RULE(L0CCapacity, needs, has, "the accumulator tile does not fit L0C; reduce baseM or baseN") \
    RULE(L1Capacity, needs, has, "the panels do not fit L1; reduce the steps, the depths or the base tile") \
    RULE(UbCapacity, needs, has, "the output tile does not fit UB; reduce baseM or baseN") \
    RULE(BiasTableCapacity, needs, has, "the bias does not fit the bias table; reduce baseN") \
    RULE(FixpipeCapacity, needs, has, "the scales do not fit the Fixpipe buffer; reduce baseN") \
    RULE(GraphCapacity, needs, has, "the graph does not fit UB; use fewer loads, stores or values that are alive at once, or a smaller baseN") \
    RULE(SharedL0, needs, has, "with isA2B2Shared, a base block must fit half of L0; reduce the base tile") \
    RULE(PanelBlocks, needs, has, "a panel has more base blocks than L1 holds; reduce the steps") \
    RULE(BaseAlignment, is, multiple_of, "a base extent is not a multiple of what its type needs; round it") \
    RULE(BaseExtent, is, limit, "a base extent is past what one Mmad takes; reduce it") \
    RULE(Extent, is, limit, "an extent is past the limit; split the problem") \
    RULE(Depth, is, panel, "an L1 depth is neither one panel nor two; make depthA1 stepM x stepKa or twice that, and depthB1 likewise")
// clang-format on

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): these names are read in a message.
namespace cubekit::detail::refused {

#define CUBEKIT_LABEL(name, Value) \
    template <Value kValue>        \
    struct name;                   \
    template <uint64_t kValue>     \
    using name##_label = name<static_cast<Value>(kValue)>;
// clang-format off
CUBEKIT_LABEL(a, DataType) CUBEKIT_LABEL(b, DataType) CUBEKIT_LABEL(input, DataType) CUBEKIT_LABEL(output, DataType)
CUBEKIT_LABEL(bias, DataType) CUBEKIT_LABEL(needs, uint64_t) CUBEKIT_LABEL(has, uint64_t) CUBEKIT_LABEL(is, uint64_t)
CUBEKIT_LABEL(multiple_of, uint64_t) CUBEKIT_LABEL(limit, uint64_t) CUBEKIT_LABEL(panel, uint64_t)
// clang-format on
#undef CUBEKIT_LABEL

            constexpr bool HasNumbers(const char* text) {
    while (*text != '\0' && *text != '{') {
        ++text;
    }
    return *text == '{';
}

/// Any other rule. The numbers are those of its message at run time, in their order.
template <Rule kRule, Field kField, uint64_t... kNumbers>
struct Refusal {
#define CUBEKIT_RULE(name, text, remedy)                                                  \
    static_assert(kRule != Rule::name || HasNumbers(text), "cubekit: " text "; " remedy); \
    static_assert(kRule != Rule::name || !HasNumbers(text), "cubekit: the rule " #name " is broken; " remedy);
    CUBEKIT_RULES(CUBEKIT_RULE)
#undef CUBEKIT_RULE
};

/// Success is the usual case, and costs the compiler nothing.
template <Field kField, uint64_t... kNumbers>
struct Refusal<Rule::Ok, kField, kNumbers...> {};

template <Rule kRule, Field kField, uint64_t kFirst, uint64_t kSecond, uint64_t kThird>
struct Choice {
    using Type = Refusal<kRule, kField, kFirst, kSecond, kThird>;
};

#define CUBEKIT_RULE(name, first, second, text)                                    \
    template <class First, class Second, Field kField>                             \
    struct name {                                                                  \
        static_assert(sizeof(First*) == 0, "cubekit: " text);                      \
    };                                                                             \
    template <Field kField, uint64_t kFirst, uint64_t kSecond, uint64_t kThird>    \
    struct Choice<Rule::name, kField, kFirst, kSecond, kThird> {                   \
        using Type = name<first##_label<kFirst>, second##_label<kSecond>, kField>; \
    };
CUBEKIT_NUMBERED_RULES(CUBEKIT_RULE)
#undef CUBEKIT_RULE

}  // namespace cubekit::detail::refused
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

namespace cubekit::detail {

/// Its instantiation fails, naming the rule and the numbers, unless `kStatus` is success.
template <const Status& kStatus>
using Verdict = typename refused::Choice<kStatus.rule, kStatus.field, kStatus.values[0], kStatus.values[1],
                                         kStatus.values[2]>::Type;

template <const Status& kStatus>
inline constexpr bool kRequire = sizeof(Verdict<kStatus>) != 0;

}  // namespace cubekit::detail
