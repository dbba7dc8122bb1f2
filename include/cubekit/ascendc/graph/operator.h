// The graph's operator. No graph is built here, so it is only declared, for the callbacks that a graph would call.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "cubekit/ascendc/graph/tensor.h"

// Programs count on the vendor's header for these names. NOLINTBEGIN(misc-unused-using-decls)
using std::make_shared;
using std::map;
using std::pair;
using std::string;
using std::to_string;
using std::unique_ptr;
using std::vector;

namespace ge {

using std::function;
using std::shared_ptr;
using std::string;
using std::vector;
// NOLINTEND(misc-unused-using-decls)

class Operator {
public:
    Operator() = delete;

    std::string GetName() const;
    std::string GetOpType() const;
    graphStatus GetName(AscendString& name) const;
    graphStatus GetOpType(AscendString& type) const;
    size_t GetInputsSize() const;
    size_t GetOutputsSize() const;
    TensorDesc GetInputDesc(uint32_t index) const;
    TensorDesc GetInputDesc(const std::string& name) const;
    TensorDesc GetInputDescByName(const char* name) const;
    TensorDesc GetDynamicInputDesc(const char* name, uint32_t index) const;
    TensorDesc GetOutputDesc(uint32_t index) const;
    TensorDesc GetOutputDesc(const std::string& name) const;
    TensorDesc GetOutputDescByName(const char* name) const;
    graphStatus UpdateOutputDesc(const char* name, const TensorDesc& description);

    template <class T>
    graphStatus GetAttr(const std::string& name, T& value) const;
};

}  // namespace ge

namespace cubekit::detail::op {

/// What the chain of a REG_OP is made on. An operator is run from its OpDef, which says all that the chain does.
struct Prototype {
    constexpr Prototype Line() const { return *this; }
};

}  // namespace cubekit::detail::op

#define REG_OP(type) static_assert(sizeof(::cubekit::detail::op::Prototype()
#define INPUT(...) Line()
#define OPTIONAL_INPUT(...) Line()
#define DYNAMIC_INPUT(...) Line()
#define OUTPUT(...) Line()
#define DYNAMIC_OUTPUT(...) Line()
#define ATTR(...) Line()
#define REQUIRED_ATTR(...) Line()
#define DATATYPE(...) Line()
#define OP_END_FACTORY_REG(type) Line()) != 0);
