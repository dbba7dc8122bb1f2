// Macros that declare a tiling struct. The host's class and the kernel's struct are one type here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace cubekit::detail::emu {

template <class Self>
struct TilingDefinition {
    size_t GetDataSize() const { return sizeof(Self); }

    /// Throws std::length_error if it does not fit.
    void SaveToBuffer(void* buffer, size_t capacity) const {
        if (capacity < sizeof(Self)) {
            throw std::length_error("SaveToBuffer: the tiling data is larger than the buffer");
        }
        std::memcpy(buffer, static_cast<const Self*>(this), sizeof(Self));
    }
};

}  // namespace cubekit::detail::emu

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BEGIN_TILING_DATA_DEF(Class) struct Class : ::cubekit::detail::emu::TilingDefinition<Class> {
#define END_TILING_DATA_DEF }

#define TILING_DATA_FIELD_DEF(Type, name)                       \
    void set_##name(Type cubekitValue) { name = cubekitValue; } \
    Type get_##name() const { return name; }                    \
    Type name {}

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                              \
    void set_##name(const Type* cubekitValues) { std::memcpy(name, cubekitValues, sizeof name); } \
    Type* get_##name() { return name; }                                                           \
    Type name[count] {}

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    Type name {}

/// Makes the class the one that GET_TILING_DATA reads. It stands in namespace optiling.
#define REGISTER_TILING_DATA_CLASS(Operator, Class) \
    struct CubekitOperator##Operator;               \
    Class CubekitDefaultTiling(CubekitOperator##Operator* = nullptr);
// NOLINTEND(bugprone-macro-parentheses)
