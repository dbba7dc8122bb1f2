// Tiling templates: keys made from a kernel's template arguments, and the kernel type of each selection.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/ascendc/graph/c_types.h"

#ifndef CUBEKIT_OPERATOR_HOST
#include "cubekit/ascendc/emulated/kernel_type.hpp"
#endif

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2

// Not the values of KernelMetaType.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 4
#define ASCENDC_TPL_MIX_AIC_1_0 5
#define ASCENDC_TPL_MIX_AIC_1_1 6
#define ASCENDC_TPL_MIX_AIC_1_2 7
#define ASCENDC_TPL_AICORE 8
#define ASCENDC_TPL_VECTORCORE 9
#define ASCENDC_TPL_MIX_AICORE 10
#define ASCENDC_TPL_MIX_VECTOR_CORE 11

// A type that follows an input or an output is listed as one of these numbers.
#define ASCENDC_TPL_INPUT(index) (100000000 + (index))
#define ASCENDC_TPL_OUTPUT(index) (900000000 + (index))

namespace AscendC {}  // namespace AscendC

constexpr uint64_t INVALID_TILING_KEY = ~uint64_t{0};

namespace cubekit::detail::emu {

/// A template parameter with its values, as declared or as selected.
struct TemplateParameter {
    std::string name;  ///< Empty for a part of a selection that is no parameter.
    uint32_t bits;
    bool isIndexed;  ///< The key holds the value's place in the declaration, and not the value.
    bool isKernelType;
    std::vector<uint64_t> values;
};
using TemplateParameters = std::vector<TemplateParameter>;

/// In the range modes, a count of inclusive pairs comes first, and single values may follow them.
inline std::vector<uint64_t> ExpandValues(int mode, const std::vector<uint64_t>& list) {
    if (mode == ASCENDC_TPL_UI_LIST) {
        return list;
    }
    std::vector<uint64_t> values;
    size_t at = 1;
    for (uint64_t range = 0; range < list.at(0); ++range, at += 2) {
        for (uint64_t value = list.at(at); value <= list.at(at + 1); ++value) {
            values.push_back(value);
        }
    }
    values.insert(values.end(), list.begin() + static_cast<int64_t>(at), list.end());
    return values;
}

/// All ones if the arguments do not suit the declaration. As the vendor's, it takes any value of a plain parameter, and
/// leaves 0 for the parameters past the last argument.
inline uint64_t EncodeKey(const TemplateParameters& declared, const std::vector<uint64_t>& arguments) {
    uint64_t key = 0;
    uint32_t shift = 0;
    for (size_t i = 0; i < std::min(declared.size(), arguments.size()); shift += declared[i++].bits) {
        const std::vector<uint64_t>& values = declared[i].values;
        const auto found = std::find(values.begin(), values.end(), arguments[i]);
        if ((declared[i].isIndexed && found == values.end()) || shift + declared[i].bits > 64) {
            return INVALID_TILING_KEY;
        }
        key |= (declared[i].isIndexed ? static_cast<uint64_t>(found - values.begin()) : arguments[i]) << shift;
    }
    return key;
}

/// The value of the named parameter in a key; all ones if there is none.
inline uint64_t DecodeKey(const TemplateParameters& declared, const std::string& name, uint64_t key) {
    for (const TemplateParameter& parameter : declared) {
        const uint64_t field = key & ((uint64_t{2} << (parameter.bits - 1)) - 1);
        if (parameter.name == name) {
            return !parameter.isIndexed              ? field
                   : field < parameter.values.size() ? parameter.values[field]
                                                     : ~uint64_t{0};
        }
        key = key >> 1 >> (parameter.bits - 1);
    }
    return ~uint64_t{0};
}

inline bool SelectTemplate(const TemplateParameters& declared, const std::vector<TemplateParameters>& selections,
                           uint64_t key, KernelType& type, bool& hasType) {
    const auto valueOf = [&](const TemplateParameter& p) {
        return p.name.empty() ? p.values.at(0) : DecodeKey(declared, p.name, key);
    };
    for (const TemplateParameters& selection : selections) {
        if (std::all_of(selection.begin(), selection.end(), [&](const TemplateParameter& p) {
                return std::find(p.values.begin(), p.values.end(), valueOf(p)) != p.values.end();
            })) {
            for (const TemplateParameter& parameter : selection) {
                if (parameter.isKernelType) {
                    const uint64_t code = std::min<uint64_t>(valueOf(parameter), ASCENDC_TPL_MIX_VECTOR_CORE);
                    type = static_cast<KernelType>(code < ASCENDC_TPL_MIX_AIV_1_0 ? code : code - 2);
                    hasType = true;
                }
            }
            return true;
        }
    }
    return false;
}

/// Any integer or enumerator.
struct ListedValue {
    template <class T>
    ListedValue(T given) : value(static_cast<uint64_t>(given)) {}  // NOLINT(google-explicit-constructor)
    operator uint64_t() const { return value; }                    // NOLINT(google-explicit-constructor)

    uint64_t value;
};

/// A braced list may end in a comma.
inline std::vector<uint64_t> ValueList(std::initializer_list<ListedValue> values) {
    return {values.begin(), values.end()};
}

}  // namespace cubekit::detail::emu

// `cubekit op` reads the declarations from the preprocessor's output, and then builds one instance of the kernel.
#if defined(CUBEKIT_OPERATOR_KERNEL) && !defined(CUBEKIT_SCAN)
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#elif !defined(CUBEKIT_SCAN)

#define CUBEKIT_TPL_PLAIN(name, bits, isKernelType, ...)                                  \
    ::cubekit::detail::emu::TemplateParameter {                                           \
        name, bits, false, isKernelType, ::cubekit::detail::emu::ValueList({__VA_ARGS__}) \
    }
#define CUBEKIT_TPL_INDEXED(name, bits, mode, ...)                                                       \
    ::cubekit::detail::emu::TemplateParameter {                                                          \
        name, bits, true, false,                                                                         \
            ::cubekit::detail::emu::ExpandValues(mode, ::cubekit::detail::emu::ValueList({__VA_ARGS__})) \
    }

#define ASCENDC_TPL_DTYPE_DECL(name, ...) CUBEKIT_TPL_PLAIN(#name, 8, false, __VA_ARGS__)
#define ASCENDC_TPL_DATATYPE_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_DECL(name, ...) CUBEKIT_TPL_PLAIN(#name, 8, false, __VA_ARGS__)
#define ASCENDC_TPL_BOOL_DECL(name, ...) CUBEKIT_TPL_PLAIN(#name, 1, false, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) CUBEKIT_TPL_PLAIN(#name, 8, true, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, mode, ...) CUBEKIT_TPL_INDEXED(#name, bits, mode, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_FORMAT_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_BOOL_DECL
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, mode, ...) CUBEKIT_TPL_INDEXED(#name, 0, mode, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_SEL(type) CUBEKIT_TPL_PLAIN("", 0, true, type)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) CUBEKIT_TPL_PLAIN("", 0, false, __VA_ARGS__)
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) CUBEKIT_TPL_PLAIN("", 0, false, 0)
#define ASCENDC_TPL_ARGS_SEL(...) \
    ::cubekit::detail::emu::TemplateParameters { __VA_ARGS__ }

/// A source file holds one operator's declaration and selections.
#define ASCENDC_TPL_ARGS_DECL(Operator, ...) \
    static const ::cubekit::detail::emu::TemplateParameters cubekitTemplateParameters { __VA_ARGS__ }
#ifdef CUBEKIT_OPERATOR_HOST
#define ASCENDC_TPL_SEL(...)
#else
#define ASCENDC_TPL_SEL(...)                                                                                         \
    [[maybe_unused]] static const auto cubekitTemplateSelections = ::cubekit::detail::emu::thisFile.selectTemplate = \
        [](uint64_t key, ::cubekit::KernelType& type, bool& hasType) {                                               \
            return ::cubekit::detail::emu::SelectTemplate(cubekitTemplateParameters, {__VA_ARGS__}, key, type,       \
                                                          hasType);                                                  \
        }
#endif
#endif

#define GET_TPL_TILING_KEY(...) \
    ::cubekit::detail::emu::EncodeKey(cubekitTemplateParameters, ::cubekit::detail::emu::ValueList({__VA_ARGS__}))
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
