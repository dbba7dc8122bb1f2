// Fits a call to an operator's definition: which of its builds serves, and the outputs' types and shapes.
#pragma once

#include <vector>

#include "cubekit_operator_folder.h"
#include "tools/operator/host_library.hpp"

namespace cubekit::folder {

/// An input or an output in one call. An absent one has no tensors.
struct Argument {
    const op::Parameter* parameter;
    bool isOutput;
    ge::DataType type = ge::DT_UNDEFINED;
    ge::Format format = ge::FORMAT_ND;
    std::vector<testing::Extents> shapes{};
    std::vector<const testing::Array*> arrays{};  ///< Of an input.
};

struct Signature {
    std::vector<Argument> arguments;  ///< The inputs, and then the outputs.
    size_t position = 0;              ///< In the definition's lists of types.
    gert::RuntimeAttrs attributes;
    Words warnings;

    op::Node Node(const std::string& name) const;
    /// The flags that define DTYPE_X, ORIG_DTYPE_X and FORMAT_X for each argument.
    Words TypeMacros(const Family& family) const;
    /// An output that has an input's name is that input, changed in place. Null for any other.
    const Argument* InputBehind(const Argument& output) const;
};

/// Throws OperatorError.
Signature Fit(const HostLibrary& host, const testing::OperatorCall& call);
/// The definition's first types, with no tensors.
Signature FirstSignature(const HostLibrary& host);

/// A line for each input, output and attribute.
Words Describe(const op::Definition& definition);

}  // namespace cubekit::folder
