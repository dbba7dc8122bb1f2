// The inputs, outputs and attributes of an operator's definition.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/ascendc/register/op_impl_registry.h"
#include "cubekit/emu/compute/float_bits.hpp"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class DependScope : uint32_t { ALL, TILING };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class ScalarType : uint32_t { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar : cubekit::detail::op::FillValue {
    template <class T>
    ScalarVar(ScalarType type, T value) {
        const auto real = static_cast<float>(value);
        if (type == ScalarType::FLOAT32) {
            bytes = sizeof real;
            std::memcpy(&bits, &real, sizeof real);
        } else if (type == ScalarType::FLOAT16) {
            bytes = 2;
            bits = cubekit::detail::emu::FloatToHalf(real);
        } else {
            bytes = 8U >> static_cast<uint32_t>(type) / 2;
            bits = static_cast<uint64_t>(static_cast<int64_t>(value));
        }
    }
};

class OpParamDef {
    using Self = OpParamDef;

public:
    explicit OpParamDef(const char* name) : cubekitRecord{name} {}

    Self& ParamType(Option option) {
        cubekitRecord.presence = static_cast<cubekit::detail::op::Presence>(option);
        return *this;
    }

    Self& DataType(std::vector<ge::DataType> types) {
        cubekitRecord.types = std::move(types);
        return *this;
    }

    Self& Format(std::vector<ge::Format> formats) {
        cubekitRecord.formats = std::move(formats);
        return *this;
    }

    Self& DataTypeList(std::vector<ge::DataType> types) {
        cubekitRecord.takesAnyListedType = true;
        return DataType(std::move(types));
    }

    Self& FormatList(std::vector<ge::Format> formats) {
        cubekitRecord.takesAnyListedFormat = true;
        return Format(std::move(formats));
    }

    Self& Follow(const char* input, FollowType what = FollowType::ALL) {
        for (const auto& [part, source] : {std::pair{FollowType::DTYPE, &cubekitRecord.typeSource},
                                           {FollowType::FORMAT, &cubekitRecord.formatSource},
                                           {FollowType::SHAPE, &cubekitRecord.shapeSource}}) {
            if (what == part || what == FollowType::ALL) {
                *source = input;
            }
        }
        return *this;
    }

    Self& InitValue(const std::vector<ScalarVar>& values) {
        cubekitRecord.initialValues.assign(values.begin(), values.end());
        return *this;
    }
    Self& InitValue(const ScalarVar& value) { return InitValue(std::vector{value}); }
    Self& InitValue(uint64_t value) { return InitValue(ScalarVar(ScalarType::UINT8, value)); }

    Self& OutputShapeDependOnCompute() {
        cubekitRecord.isShapedByKernel = true;
        return *this;
    }

    CUBEKIT_NO_EFFECT(Self, UnknownShapeFormat, const std::vector<ge::Format>&)
    CUBEKIT_NO_EFFECT(Self, DataTypeForBinQuery, const std::vector<ge::DataType>&)
    CUBEKIT_NO_EFFECT(Self, FormatForBinQuery, const std::vector<ge::Format>&)
    CUBEKIT_NO_EFFECT(Self, ValueDepend, Option, DependScope = DependScope::ALL)
    CUBEKIT_NO_EFFECT(Self, AutoContiguous, )
    CUBEKIT_NO_EFFECT(Self, IgnoreContiguous, )
    CUBEKIT_NO_EFFECT(Self, Scalar, )
    CUBEKIT_NO_EFFECT(Self, ScalarList, )
    CUBEKIT_NO_EFFECT(Self, To, ge::DataType)
    CUBEKIT_NO_EFFECT(Self, To, const char*)
    CUBEKIT_NO_EFFECT(Self, Version, uint32_t)
    CUBEKIT_NO_EFFECT(Self, Comment, const char*)

    cubekit::detail::op::Parameter cubekitRecord;
};

class OpAttrDef {
    using Self = OpAttrDef;

public:
    explicit OpAttrDef(const char* name) : cubekitRecord{name} {}

    Self& AttrType(Option option) {
        cubekitRecord.isRequired = option != OPTIONAL;
        return *this;
    }
    bool IsRequired() const { return cubekitRecord.isRequired; }

    // With no argument, each gives the type alone.
#define CUBEKIT_ATTRIBUTE(Name, empty, ...)                 \
    Self& Name() { return Set<__VA_ARGS__>(empty, false); } \
    Self& Name(__VA_ARGS__ value) { return Set<__VA_ARGS__>(value, true); }
    CUBEKIT_ATTRIBUTE(Bool, false, bool)
    CUBEKIT_ATTRIBUTE(Float, 0, float)
    CUBEKIT_ATTRIBUTE(Int, 0, int64_t)
    CUBEKIT_ATTRIBUTE(String, "", const char*)
    CUBEKIT_ATTRIBUTE(ListBool, {}, const std::vector<bool>&)
    CUBEKIT_ATTRIBUTE(ListFloat, {}, const std::vector<float>&)
    CUBEKIT_ATTRIBUTE(ListInt, {}, const std::vector<int64_t>&)
    CUBEKIT_ATTRIBUTE(ListListInt, {}, const std::vector<std::vector<int64_t>>&)
#undef CUBEKIT_ATTRIBUTE

    CUBEKIT_NO_EFFECT(Self, Version, uint32_t)
    CUBEKIT_NO_EFFECT(Self, Comment, const char*)

    cubekit::detail::op::Attribute cubekitRecord;

private:
    template <class T>
    Self& Set(T value, bool isDefault) {
        cubekitRecord.value = cubekit::detail::op::AttributeValue(value);
        cubekitRecord.hasDefault = isDefault;
        return *this;
    }
};

}  // namespace ops

namespace cubekit::detail::op {

/// Parameters or attributes, in the order in which they were first named.
template <class Def>
struct NamedList {
    Def& operator[](const char* name) {
        for (Def& item : items) {
            if (item.cubekitRecord.name == name) {
                return item;
            }
        }
        return items.emplace_back(name);
    }

    std::list<Def> items;
};

}  // namespace cubekit::detail::op
