// An operator's attributes, from text.
#pragma once

#include <map>
#include <string>

#include "register/operator_registry.hpp"

namespace cubekit::folder {

/// The given values, and the defaults of the rest. Throws OperatorError.
gert::RuntimeAttrs AttributesOf(const std::string& name, const detail::op::Definition& definition,
                                const std::map<std::string, std::string>& given);

inline bool IsNeeded(const detail::op::Attribute& attribute) { return attribute.isRequired && !attribute.hasDefault; }
/// How a value is written, such as "integers, as in 1,2".
const char* FormOf(const detail::op::Attribute& attribute);

}  // namespace cubekit::folder
