// Macros that declare a tiling struct. The host's class and the kernel's struct have one layout, which is the vendor's:
// a nested struct starts and ends at a multiple of 8 bytes, and so does the saved data.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>  // Programs count on the vendor's header to bring it.
#include <stdexcept>
#include <string>
#include <utility>

#include "cubekit/ascendc/graph/ascend_string.h"
#include "cubekit/ascendc/securec.h"

namespace cubekit::detail::emu {

/// The structs that SetDataPtr has tied to a buffer. Each is saved there when it ends, or when the tiling function
/// does.
class TilingBindings {
public:
    using Object = std::pair<const void*, size_t>;

    static void Bind(Object object, void* buffer) { All()[object] = buffer; }

    static void Flush(Object object) {
        if (const auto binding = All().extract(object)) {
            std::memcpy(binding.mapped(), object.first, object.second);
        }
    }

    static void FlushAll() {
        while (!All().empty()) {
            Flush(All().begin()->first);
        }
    }

private:
    static std::map<Object, void*>& All() {
        static auto* const bindings = new std::map<Object, void*>;  // Static structs end after a static map would.
        return *bindings;
    }
};

/// The length of each array field, by "Class.field". It may be any of the host's constants, which no kernel sees.
inline std::map<std::string, size_t>& TilingArrayLengths() {
    static std::map<std::string, size_t> lengths;
    return lengths;
}

template <class Self>
struct TilingDefinition {
    size_t GetDataSize() const { return (sizeof(Self) + 7) / 8 * 8; }

    /// Throws std::length_error if it does not fit.
    void SaveToBuffer(void* buffer, size_t capacity) const {
        if (capacity < sizeof(Self)) {
            throw std::length_error("SaveToBuffer: the tiling data is larger than the buffer");
        }
        std::memcpy(buffer, static_cast<const Self*>(this), sizeof(Self));
    }

#ifdef CUBEKIT_OPERATOR_HOST  // Elsewhere a kernel may read the same type, which must then be trivial.
    void SetDataPtr(void* buffer) { TilingBindings::Bind({this, sizeof(Self)}, buffer); }
    ~TilingDefinition() { TilingBindings::Flush({this, sizeof(Self)}); }
#endif
};

}  // namespace cubekit::detail::emu

// The scan that writes a kernel's structs reads these macros' names from the preprocessor's output.
#ifndef CUBEKIT_SCAN
// NOLINTBEGIN(bugprone-macro-parentheses)
#ifdef CUBEKIT_OPERATOR_HOST
#define CUBEKIT_NOTE_TILING_CLASS(Class) static constexpr const char* kCubekitClass = #Class;
#define CUBEKIT_NOTE_TILING_ARRAY(name, count)                                                   \
    static inline const size_t kCubekitLength##name =                                            \
        ::cubekit::detail::emu::TilingArrayLengths()[kCubekitClass + ::std::string("." #name)] = \
            static_cast<size_t>(count);
#else
#define CUBEKIT_NOTE_TILING_CLASS(Class)
#define CUBEKIT_NOTE_TILING_ARRAY(name, count)
#endif

#define BEGIN_TILING_DATA_DEF(Class)                                 \
    struct Class : ::cubekit::detail::emu::TilingDefinition<Class> { \
        CUBEKIT_NOTE_TILING_CLASS(Class)
#define END_TILING_DATA_DEF \
    }                       \
    ;

// Each ends with a function, after which a semicolon is optional.
#define TILING_DATA_FIELD_DEF(Type, name)                             \
    Type name{};                                                      \
    void set_##name(Type cubekitValue) { this->name = cubekitValue; } \
    Type get_##name() const { return this->name; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                                           \
    CUBEKIT_NOTE_TILING_ARRAY(name, count)                                                                     \
    Type name[count]{};                                                                                        \
    void set_##name(const Type* cubekitValues) { std::memmove(this->name, cubekitValues, sizeof this->name); } \
    Type* get_##name() { return this->name; }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) \
    alignas(8) Type name{};                      \
    uint64_t:                                    \
    0;                                           \
    Type& get_##name() { return this->name; }

/// Makes the class the one that GET_TILING_DATA reads. It stands in namespace optiling.
#define REGISTER_TILING_DATA_CLASS(Operator, Class) \
    struct CubekitOperator##Operator##Class;        \
    Class CubekitDefaultTiling(CubekitOperator##Operator##Class* = nullptr);
// NOLINTEND(bugprone-macro-parentheses)
#endif
