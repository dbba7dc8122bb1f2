// The constructors of the vendor's parameter structs, most of which only store their arguments.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses)

/// Follows the members of `Struct`, and lists up to 10 of them in the order of the vendor's parameters. Each parameter
/// has its member's type. A class template needs a written constructor, from which its arguments can be deduced.
#define CUBEKIT_CONSTRUCTOR(Struct, ...) CUBEKIT_CONSTRUCTOR_WITH_DEFAULT(Struct, , __VA_ARGS__)

/// `initialiser`, such as `= 0`, goes to the last parameter.
#define CUBEKIT_CONSTRUCTOR_WITH_DEFAULT(Struct, initialiser, ...)                   \
    constexpr Struct(CUBEKIT_EACH(CUBEKIT_PARAMETER_FOR, __VA_ARGS__) initialiser) { \
        CUBEKIT_EACH(CUBEKIT_STORE_IN, __VA_ARGS__);                                 \
    }
#define CUBEKIT_PARAMETER_FOR(member) decltype(member) member##In
#define CUBEKIT_STORE_IN(member) member = member##In

/// F of each argument, with commas between.
#define CUBEKIT_EACH(F, ...) CUBEKIT_EACH_OF(__VA_ARGS__, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, count, ...) CUBEKIT_EACH_OF_##count
#define CUBEKIT_EACH_OF_1(F, first) F(first)
#define CUBEKIT_EACH_OF_2(F, first, ...) F(first), CUBEKIT_EACH_OF_1(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_3(F, first, ...) F(first), CUBEKIT_EACH_OF_2(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_4(F, first, ...) F(first), CUBEKIT_EACH_OF_3(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_5(F, first, ...) F(first), CUBEKIT_EACH_OF_4(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_6(F, first, ...) F(first), CUBEKIT_EACH_OF_5(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_7(F, first, ...) F(first), CUBEKIT_EACH_OF_6(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_8(F, first, ...) F(first), CUBEKIT_EACH_OF_7(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_9(F, first, ...) F(first), CUBEKIT_EACH_OF_8(F, __VA_ARGS__)
#define CUBEKIT_EACH_OF_10(F, first, ...) F(first), CUBEKIT_EACH_OF_9(F, __VA_ARGS__)

// NOLINTEND(bugprone-macro-parentheses)
