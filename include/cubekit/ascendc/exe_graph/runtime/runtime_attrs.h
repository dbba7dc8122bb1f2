// An operator's attributes, which its functions read by position and with no check of the type.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace gert {

class ContinuousVector {
public:
    template <class T>
    explicit ContinuousVector(const std::vector<T>& values) : size_(values.size()), words_(values.size() + 1) {
        static_assert(sizeof(T) <= sizeof(uint64_t));
        for (size_t i = 0; i < size_; ++i) {
            const T value = values[i];
            std::memcpy(reinterpret_cast<char*>(words_.data()) + i * sizeof value, &value, sizeof value);
        }
    }

    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return words_.data(); }

private:
    size_t size_;
    std::vector<uint64_t> words_;
};

template <class T>
class TypedContinuousVector : public ContinuousVector {
public:
    explicit TypedContinuousVector(const std::vector<T>& values) : ContinuousVector(values) {}

    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class ContinuousVectorVector {
public:
    explicit ContinuousVectorVector(const std::vector<std::vector<int64_t>>& lists)
        : lists_(lists.begin(), lists.end()) {}

    size_t GetSize() const { return lists_.size(); }
    const ContinuousVector* Get(size_t index) const { return index < lists_.size() ? &lists_[index] : nullptr; }

private:
    std::vector<ContinuousVector> lists_;
};

}  // namespace gert

namespace cubekit::detail::op {

enum class AttributeKind : uint8_t { Bool, Float, Int, String, ListBool, ListFloat, ListInt, ListListInt };

/// A value in the form that GetAttrPointer gives.
class AttributeValue {
public:
    explicit AttributeValue(bool value) : AttributeValue(AttributeKind::Bool, InWord(value)) {}
    explicit AttributeValue(float value) : AttributeValue(AttributeKind::Float, InWord(value)) {}
    explicit AttributeValue(int64_t value) : AttributeValue(AttributeKind::Int, InWord(value)) {}
    explicit AttributeValue(const char* text) : kind(AttributeKind::String) {
        const auto held = std::make_shared<std::string>(text);
        address = {held, held->c_str()};
    }
    explicit AttributeValue(const std::vector<bool>& list) : AttributeValue(AttributeKind::ListBool, InList(list)) {}
    explicit AttributeValue(const std::vector<float>& list) : AttributeValue(AttributeKind::ListFloat, InList(list)) {}
    explicit AttributeValue(const std::vector<int64_t>& list) : AttributeValue(AttributeKind::ListInt, InList(list)) {}
    explicit AttributeValue(const std::vector<std::vector<int64_t>>& lists)
        : AttributeValue(AttributeKind::ListListInt, std::make_shared<gert::ContinuousVectorVector>(lists)) {}

    AttributeKind kind;
    std::shared_ptr<const void> address;

private:
    AttributeValue(AttributeKind of, std::shared_ptr<const void> at) : kind(of), address(std::move(at)) {}

    /// Shipped code reads a scalar by a type of another width, so each has a whole word.
    template <class T>
    static std::shared_ptr<const void> InWord(T value) {
        auto word = std::make_shared<uint64_t>(0);
        std::memcpy(word.get(), &value, sizeof value);
        return word;
    }

    template <class T>
    static std::shared_ptr<const void> InList(const std::vector<T>& list) {
        return std::make_shared<gert::TypedContinuousVector<T>>(list);
    }
};

}  // namespace cubekit::detail::op

namespace gert {

/// The getters return null past the last attribute.
class RuntimeAttrs {
public:
    RuntimeAttrs() = default;
    explicit RuntimeAttrs(std::vector<cubekit::detail::op::AttributeValue> values) : values_(std::move(values)) {}

    size_t GetAttrNum() const { return values_.size(); }

    template <class T>
    const T* GetAttrPointer(size_t index) const {
        return index < values_.size() ? static_cast<const T*>(values_[index].address.get()) : nullptr;
    }

    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    const TypedContinuousVector<float>* GetListFloat(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<float>>(index);
    }
    const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
        return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
    }
    const ContinuousVectorVector* GetListListInt(size_t index) const {
        return GetAttrPointer<ContinuousVectorVector>(index);
    }

private:
    std::vector<cubekit::detail::op::AttributeValue> values_;
};

}  // namespace gert
