// How a name that cubekit does not emulate fails: calling it stops the build with the reason. Naming it in a template
// that is never instantiated does not.
#pragma once

namespace cubekit::detail::emu {

template <class... Types>
inline constexpr bool kNever = false;

}  // namespace cubekit::detail::emu

/// For a function template. Any function of the user's with that name matches better.
#define CUBEKIT_REFUSE_CALL(Name, reason)                                                           \
    template <class... Types>                                                                       \
    int Name(...) {                                                                                 \
        static_assert(::cubekit::detail::emu::kNever<Types...>, #Name " is not emulated: " reason); \
        return 0;                                                                                   \
    }

/// For any number of plain functions, which become objects of the class `Group`.
#define CUBEKIT_REFUSE_FUNCTIONS(Group, reason, ...)                                                       \
    struct Group {                                                                                         \
        template <class... Types>                                                                          \
        int operator()(const Types&... /*arguments*/) const {                                              \
            static_assert(::cubekit::detail::emu::kNever<Types...>, "this call is not emulated: " reason); \
            return 0;                                                                                      \
        }                                                                                                  \
    };                                                                                                     \
    inline constexpr Group __VA_ARGS__
