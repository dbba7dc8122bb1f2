// What a shared library that was built with `cubekit-cc --export-kernels` tells the program that loads it.
#pragma once

#include <cstdint>

#include "cubekit/emu/isa/runtime.hpp"

namespace cubekit::detail::emu {

struct ExportedType;

struct ExportedMember {
    const char* name;  ///< Empty for a parameter.
    uint64_t offset;
    const ExportedType* type;
    const ExportedMember* next;
};

struct ExportedType {
    enum class Kind : uint8_t { Opaque, Number, Pointer, Array, Struct };

    Kind kind = Kind::Opaque;
    uint64_t bytes = 0;         ///< 0 for void, and for a type that is only declared.
    const char* spelling = "";  ///< The compiler's text for a function, which ends with "T = " and the type's name.
    const char* number = "";    ///< A name from the table of element types, "f64" or "bool".
    const ExportedType* element = nullptr;  ///< Of an array or a pointer. Null for a pointer inside a struct.
    const ExportedMember* members = nullptr;
    const void* defaults = nullptr;  ///< The bytes of a struct with its members' initial values.
};

inline constexpr uint64_t kArgumentAlignment = 64;

/// The arguments of a launch lie in one block of that alignment, at the offsets of the parameters.
struct ExportedCall {
    void (*function)();
    const uint8_t* arguments;
};

/// The library's function `cubekit_exports` returns the first. They live as long as the process.
struct Export {
    enum class Kind : uint8_t { Kernel, Template, Struct };

    Kind kind;
    const char* name;                    ///< With its namespaces.
    const ExportedType* type = nullptr;  ///< A kernel's parameters are the members of this, the last first.
    const char* parameterNames = "";     ///< A comma follows each.
    void (*function)() = nullptr;
    void (*run)(const void* call) = nullptr;  ///< It takes an ExportedCall.
    CoreVariables variables{};
    const Export* next = nullptr;
};

}  // namespace cubekit::detail::emu
