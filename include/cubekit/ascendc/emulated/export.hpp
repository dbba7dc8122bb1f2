// What `cubekit-cc --export-kernels` includes, and calls for each kernel and struct. The compiler supplies the layouts.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <utility>

#include "cubekit/ascendc/emulated/element_types.hpp"
#include "cubekit/ascendc/emulated/exported.hpp"

namespace cubekit::detail::emu {

/// Hidden, so that each library has its own.
__attribute__((visibility("hidden"))) inline const Export* firstExport = nullptr;

inline bool AddExport(Export entry) {
    entry.next = firstExport;
    firstExport = new Export(entry);
    return true;
}

template <class T>
const char* SpellingOf() {
    return __PRETTY_FUNCTION__;
}

template <class T, class = void>
inline constexpr bool kHasSize = false;
template <class T>
inline constexpr bool kHasSize<T, std::enable_if_t<std::is_object_v<T>, decltype(void(sizeof(T)))>> = true;

template <class T, class = void>
inline constexpr bool kIsStdArray = false;
template <class T>
inline constexpr bool kIsStdArray<T, std::void_t<typename T::value_type, decltype(std::tuple_size<T>::value)>> = true;

template <class T>
constexpr const char* NumberNameOf() {
    if constexpr (std::is_enum_v<T>) {
        return NumberNameOf<std::underlying_type_t<T>>();
    }
    return std::is_same_v<T, bool>         ? "bool"
           : std::is_same_v<T, double>     ? "f64"
           : TypeOf<T>() != DataType::None ? NameOf(TypeOf<T>())
                                           : nullptr;
}

/// `list` calls MemberList::Offer with every name that a member may have.
template <class Qualified, class Lister>
const ExportedType* DescribeType(const Lister& list);

template <class Record, class Lister>
struct MemberList {
    template <class Reach>
    void Offer(const char* name, Reach reach) {
        if constexpr (std::is_invocable_v<Reach, Record&>) {
            using Member = std::remove_pointer_t<std::invoke_result_t<Reach, Record&>>;
            if constexpr (kHasSize<Member>) {
                const uint64_t offset = reinterpret_cast<uint64_t>(reach(record)) - reinterpret_cast<uint64_t>(&record);
                if (offset < sizeof(Record)) {  // A static member lies elsewhere.
                    members = new ExportedMember{name, offset, DescribeType<Member>(list), members};
                }
            }
        }
    }

    Record& record;
    const Lister& list;
    const ExportedMember* members = nullptr;
};

template <class T, class Lister>
void DescribeStruct(ExportedType& type, const Lister& list) {
    struct alignas(T) Bytes {
        uint8_t bytes[sizeof(T)];
    };
    auto* bytes = new Bytes();
    if constexpr (std::is_aggregate_v<T> && std::is_default_constructible_v<T>) {
        try {
            ::new (static_cast<void*>(bytes)) T();
        } catch (...) {  // An initial value comes from a call that only a kernel can make.
        }
    }
    MemberList<T, Lister> members{*reinterpret_cast<T*>(bytes), list};
    list(members);
    type.kind = ExportedType::Kind::Struct;
    type.members = members.members;
    type.defaults = bytes;
}

template <class Qualified, class Lister>
const ExportedType* DescribeType(const Lister& list) {
    using T = std::remove_cv_t<Qualified>;
    using Kind = ExportedType::Kind;
    auto* type = new ExportedType;
    type->spelling = SpellingOf<T>();
    if constexpr (kHasSize<T>) {
        type->bytes = sizeof(T);
        if constexpr (std::is_pointer_v<T>) {
            type->kind = Kind::Pointer;
        } else if constexpr (std::is_array_v<T>) {
            type->kind = Kind::Array;
            type->element = DescribeType<std::remove_extent_t<T>>(list);
        } else if constexpr (kIsStdArray<T>) {
            type->kind = Kind::Array;
            type->element = DescribeType<typename T::value_type>(list);
        } else if constexpr (NumberNameOf<T>() != nullptr) {
            type->kind = Kind::Number;
            type->number = NumberNameOf<T>();
        } else if constexpr (std::is_class_v<T> || std::is_union_v<T>) {
            if constexpr (std::is_trivially_copyable_v<T>) {
                DescribeStruct<T>(*type, list);
            }
        }
    }
    return type;
}

/// Only a parameter's pointer is followed, since a struct may point to its own type.
template <class T, class Lister>
const ExportedType* DescribeParameter(const Lister& list) {
    auto* type = const_cast<ExportedType*>(DescribeType<T>(list));
    if constexpr (std::is_pointer_v<T>) {
        type->element = DescribeType<std::remove_pointer_t<T>>(list);
    }
    return type;
}

template <class... Parameters>
struct ArgumentBlock {
    static constexpr uint64_t OffsetOf(size_t index) {
        constexpr uint64_t kBytes[] = {sizeof(Parameters)..., 0};
        uint64_t offset = 0;
        for (size_t i = 0; i < index; ++i) {
            offset += (kBytes[i] + kArgumentAlignment - 1) / kArgumentAlignment * kArgumentAlignment;
        }
        return offset;
    }

    template <size_t... kIndices>
    static void Run(const ExportedCall& call, std::index_sequence<kIndices...> /*indices*/) {
        reinterpret_cast<void (*)(Parameters...)>(call.function)(
            *reinterpret_cast<std::decay_t<Parameters>*>(const_cast<uint8_t*>(call.arguments) + OffsetOf(kIndices))...);
    }
};

template <class... Parameters, class Lister>
bool ExportKernel(const char* name, const char* parameterNames, void (*kernel)(Parameters...),
                  [[maybe_unused]] const Lister& list) {
    using Block = ArgumentBlock<Parameters...>;
    auto* block = new ExportedType{ExportedType::Kind::Struct, Block::OffsetOf(sizeof...(Parameters))};
    [[maybe_unused]] size_t index = 0;
    ((block->members = new ExportedMember{"", Block::OffsetOf(index++),
                                          DescribeParameter<std::decay_t<Parameters>>(list), block->members}),
     ...);
    const auto run = [](const void* call) {
        Block::Run(*static_cast<const ExportedCall*>(call), std::index_sequence_for<Parameters...>());
    };
    return AddExport({Export::Kind::Kernel,
                      name,
                      block,
                      parameterNames,
                      reinterpret_cast<void (*)()>(kernel),
                      run,
                      {__start_cubekit_core_variables, __stop_cubekit_core_variables}});
}

inline bool ExportTemplate(const char* name) { return AddExport({Export::Kind::Template, name}); }

template <class T, class Lister>
bool ExportStruct(const char* name, const Lister& list) {
    return AddExport({Export::Kind::Struct, name, DescribeType<T>(list)});
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" inline __attribute__((visibility("default"), used)) const Export* cubekit_exports() { return firstExport; }

}  // namespace cubekit::detail::emu
