// What passes between `cubekit op` and the library that it builds from an operator's kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "cubekit/emu/isa/runtime.hpp"

namespace cubekit::detail::op {

enum class FieldKind : uint8_t { Signed, Unsigned, Float, Half, Bfloat };

/// A member of the tiling data, on the way down from the whole struct.
struct FieldPath {
    const FieldPath* outer;  ///< Null for the struct itself.
    const char* name;        ///< Null for an element of an array of structs.
    size_t index;
};

class FieldList {
public:
    virtual ~FieldList() = default;

    /// A number, or with a count other than 0 an array of numbers.
    virtual void Add(const FieldPath& path, const void* address, FieldKind kind, size_t bytes, size_t count) = 0;
    /// The kernel reads the tiling data as a struct of that size. Cores call it from several threads at once.
    virtual void Offer(size_t bytes, void (*listFields)(const void* data, FieldList& list)) = 0;
};

struct KernelCall {
    emu::LaunchRequest request;
    void* const* arguments;
    FieldList* fields;
};

}  // namespace cubekit::detail::op
