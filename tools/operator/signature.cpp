#include "tools/operator/signature.hpp"

#include <algorithm>
#include <cctype>

#include "tools/operator/attributes.hpp"
#include "tools/operator/refuse.hpp"
#include "tools/operator/storage.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::folder {
namespace {

using op::Presence;
using testing::Extents;
using testing::OperatorCall;

gert::Shape ShapeOf(const Extents& extents) {
    gert::Shape shape;
    for (const int64_t extent : extents) {
        shape.AppendDim(extent);
    }
    return shape;
}

/// What a parameter may have at one position of the definition's lists.
template <class T>
std::vector<T> ChoicesAt(const std::vector<T>& list, bool takesAny, size_t position) {
    return takesAny || list.empty() ? list : std::vector<T>{list[std::min(position, list.size() - 1)]};
}

Words TypeNames(const op::Parameter& parameter) {
    Words names;
    for (const ge::DataType type : parameter.types) {
        if (std::count(names.begin(), names.end(), NameOf(type)) == 0) {
            names.push_back(NameOf(type));
        }
    }
    return names;
}

class Fitter {
public:
    Fitter(const HostLibrary& host, const OperatorCall& call)
        : host_(host), definition_(host.Definition()), call_(call) {
        for (const bool isOutput : {false, true}) {
            for (const op::Parameter& parameter : isOutput ? definition_.outputs : definition_.inputs) {
                asked_.arguments.push_back({&parameter, isOutput});
                positions_ = std::max({positions_, parameter.takesAnyListedType ? 0 : parameter.types.size(),
                                       parameter.takesAnyListedFormat ? 0 : parameter.formats.size()});
            }
        }
    }

    Signature First() const {
        Signature signature = asked_;
        Complete(signature, 0);
        return signature;
    }

    Signature Run() {
        RequireNames(call_.inputs, "input", true, false);
        RequireNames(call_.outputShapes, "output", false, true);
        RequireNames(call_.outputTypes, "output", false, true);
        RequireNames(call_.formats, "tensor", true, true);
        RequireNames(call_.expected, "tensor", true, true);
        RequireNames(call_.listLengths, "tensor", true, true);
        asked_.attributes = AttributesOf(host_.Name(), definition_, call_.attributes);
        for (Argument& argument : asked_.arguments) {
            if (argument.isOutput) {
                CountOutput(argument);
            } else {
                TakeInput(argument);
            }
        }
        std::optional<Signature> signature = Best();
        if (!signature) {
            RefuseTypes();
        }
        InferTypes(*signature);
        // An expected result may be in a wider type than any output's, so it is only a hint.
        for (Argument& argument : asked_.arguments) {
            if (const auto expected = call_.expected.find(argument.parameter->name);
                argument.isOutput && expected != call_.expected.end()) {
                Prefer(argument, expected->second.type);
            }
        }
        signature = Best();
        InferShapes(*signature);
        return *signature;
    }

private:
    template <class Map>
    void RequireNames(const Map& given, const char* kind, bool takesInputs, bool takesOutputs) const {
        Words names;
        for (const Argument& argument : asked_.arguments) {
            if (argument.isOutput ? takesOutputs : takesInputs) {
                names.push_back(argument.parameter->name);
            }
        }
        for (const auto& entry : given) {
            if (std::count(names.begin(), names.end(), entry.first) == 0) {
                Refuse("{} has no {} named '{}'; it has {}", host_.Name(), kind, entry.first, fmt::join(names, ", "));
            }
        }
    }

    void TakeInput(Argument& input) {
        const op::Parameter& parameter = *input.parameter;
        const auto [first, last] = call_.inputs.equal_range(parameter.name);
        for (auto entry = first; entry != last; ++entry) {
            const testing::Array& array = entry->second;
            const ElementType* element = FindElementType(array.type);
            if (element == nullptr || array.shape.size() > gert::Shape::kMaxDimNum || CountOf(array.shape) < 0 ||
                array.bytes.size() % element->hostBytes != 0 ||
                array.bytes.size() / element->hostBytes != static_cast<uint64_t>(CountOf(array.shape))) {
                Refuse("the input {} has {} bytes, which are no array of {} of shape ({}) with at most {} axes",
                       parameter.name, array.bytes.size(), NameOf(array.type), fmt::join(array.shape, ", "),
                       gert::Shape::kMaxDimNum);
            }
            if (entry != first && parameter.presence != Presence::List) {
                Refuse("the input {} is given twice, and is no list", parameter.name);
            }
            if (entry != first && array.type != input.type) {
                Refuse("the list {} holds both {} and {}", parameter.name, NameOf(input.type), NameOf(array.type));
            }
            input.type = array.type;
            input.shapes.push_back(array.shape);
            input.arrays.push_back(&array);
        }
        const auto differInRank = [](const Extents& a, const Extents& b) { return a.size() != b.size(); };
        if (std::adjacent_find(input.shapes.begin(), input.shapes.end(), differInRank) != input.shapes.end()) {
            asked_.warnings.push_back(fmt::format(
                "the tensors of {} differ in rank, and ListTensorDesc::GetDesc takes the first one's for all",
                parameter.name));
        }
        if (first == last && parameter.presence == Presence::Required) {
            Refuse("{} needs the input {}. It takes:\n  {}", host_.Name(), parameter.name,
                   fmt::join(Describe(definition_), "\n  "));
        }
    }

    /// A list is as long as the call's shapes or expected results make it, or else as the first list among the inputs.
    size_t LengthOf(const Argument& output) {
        const std::string& name = output.parameter->name;
        const size_t stated = std::max(call_.outputShapes.count(name), call_.expected.count(name));
        const size_t least = std::max(stated, call_.listLengths.count(name) != 0 ? call_.listLengths.at(name) : 0);
        if (output.parameter->presence != Presence::List) {
            if (least > 1) {
                Refuse("the output {} is given {} times, and is no list", name, least);
            }
            return 1;
        }
        for (const Argument& input : asked_.arguments) {
            if (input.isOutput || input.parameter->presence != Presence::List || input.shapes.empty()) {
                continue;
            }
            if (stated != 0 && least < input.shapes.size() && call_.outputShapes.count(name) == 0) {
                asked_.warnings.push_back(
                    fmt::format("the list {} has only the {} tensors that are expected, though {} has {}", name, least,
                                input.parameter->name, input.shapes.size()));
            }
            return stated != 0 ? least : std::max(least, input.shapes.size());
        }
        return least;
    }

    void CountOutput(Argument& output) {
        const std::string& name = output.parameter->name;
        const Argument* input = asked_.InputBehind(output);
        if (input != nullptr && call_.outputShapes.count(name) != 0) {
            Refuse("the output {0} is the input {0}, changed in place, so it cannot be given a shape", name);
        }
        output.shapes.assign(input != nullptr ? input->shapes.size() : LengthOf(output), {ge::UNKNOWN_DIM_NUM});
        if (call_.outputTypes.count(name) != 0) {
            output.type = call_.outputTypes.at(name);
        } else if (input != nullptr) {
            output.type = input->type;
        }
    }

    /// Fills in each open type and format from that position. False if it differs from one that is fixed.
    bool Complete(Signature& signature, size_t position) const {
        signature.position = position;
        bool fits = true;
        for (Argument& argument : signature.arguments) {
            const op::Parameter& parameter = *argument.parameter;
            std::vector<ge::DataType> types = ChoicesAt(parameter.types, parameter.takesAnyListedType, position);
            std::vector<ge::Format> formats = ChoicesAt(parameter.formats, parameter.takesAnyListedFormat, position);
            for (const Argument& source : signature.arguments) {
                types = !source.isOutput && source.parameter->name == parameter.typeSource ? std::vector{source.type}
                                                                                           : types;
                formats = !source.isOutput && source.parameter->name == parameter.formatSource
                              ? std::vector{source.format}
                              : formats;
            }
            if (argument.type == ge::DT_UNDEFINED && !types.empty()) {
                argument.type = types[0];
            }
            const auto given = call_.formats.find(parameter.name);
            const bool hasNd = formats.empty() || std::count(formats.begin(), formats.end(), ge::FORMAT_ND) != 0;
            argument.format = given != call_.formats.end() ? given->second : hasNd ? ge::FORMAT_ND : formats[0];
            fits = fits && std::count(types.begin(), types.end(), argument.type) != 0 &&
                   (formats.empty() || std::count(formats.begin(), formats.end(), argument.format) != 0) &&
                   (argument.shapes.empty() ||
                    (HasType(host_.ChipFamily(), argument.type) && CanStore(argument.type, argument.format)));
        }
        return fits;
    }

    /// Of the positions that fit, the first with the fewest tensors in another format than ND.
    std::optional<Signature> Best() const {
        const auto cost = [](const Signature& signature) {
            return std::count_if(signature.arguments.begin(), signature.arguments.end(), [](const Argument& argument) {
                return !argument.shapes.empty() && argument.format != ge::FORMAT_ND;
            });
        };
        std::optional<Signature> best;
        for (size_t position = 0; position < positions_; ++position) {
            if (Signature signature = asked_;
                Complete(signature, position) && (!best || cost(signature) < cost(*best))) {
                best = signature;
            }
        }
        return best;
    }

    /// Fixes an output's type, if it is still open and some position then fits.
    void Prefer(Argument& output, ge::DataType type) {
        if (output.type == ge::DT_UNDEFINED) {
            output.type = type;
            output.type = Best() ? type : ge::DT_UNDEFINED;
        }
    }

    [[noreturn]] void RefuseTypes() const {
        Words given;
        for (const Argument& argument : asked_.arguments) {
            const op::Parameter& parameter = *argument.parameter;
            if (argument.type == ge::DT_UNDEFINED) {
                continue;
            }
            if (parameter.typeSource.empty() &&
                std::count(parameter.types.begin(), parameter.types.end(), argument.type) == 0) {
                Refuse("{} of {} cannot be {}; it can be {}", parameter.name, host_.Name(), NameOf(argument.type),
                       fmt::join(TypeNames(parameter), ", "));
            }
            if (FindElementType(argument.type) != nullptr && !HasType(host_.ChipFamily(), argument.type)) {
                Refuse("{} of {} cannot be {} on {}; only the 950 has that type", parameter.name, host_.Name(),
                       NameOf(argument.type), host_.ChipFamily().name);
            }
            const auto format = call_.formats.find(parameter.name);
            given.push_back(
                parameter.name + " " + NameOf(argument.type) +
                (format != call_.formats.end() ? std::string(" in ") + ge::GetFormatName(format->second) : ""));
        }
        Refuse("the definition of {} has no build for {} together, in formats that are row-major or FRACTAL_NZ",
               host_.Name(), fmt::join(given, ", "));
    }

    /// A single operator's call on a card takes its outputs' types from the caller, so a type that the definition lacks
    /// does no harm there, and is only a warning here.
    void InferTypes(const Signature& first) {
        const auto isOpen = [](const Argument& argument) {
            return argument.isOutput && argument.type == ge::DT_UNDEFINED;
        };
        if (!definition_.functions.inferType ||
            std::none_of(asked_.arguments.begin(), asked_.arguments.end(), isOpen)) {
            return;
        }
        gert::InferDataTypeContext context(first.Node(host_.Name()));
        host_.Call("the inference of types", [&] { return definition_.functions.inferType(&context); });
        size_t index = 0;
        for (Argument& argument : asked_.arguments) {
            if (argument.isOutput && !argument.shapes.empty()) {
                const ge::DataType inferred = context.GetOutputDataType(index);
                Prefer(argument, inferred);
                if (argument.type == ge::DT_UNDEFINED) {
                    asked_.warnings.push_back(fmt::format(
                        "{} infers {} for {}, which its definition lacks for these inputs; a graph would fail there",
                        host_.Name(), NameOf(inferred), argument.parameter->name));
                }
                index += argument.shapes.size();
            }
        }
    }

    /// Each output tensor's shape after the operator's inference, which starts from `start`.
    std::vector<Extents> Inferred(const Signature& signature, size_t outputs, const Extents& start) const {
        gert::InferShapeContext context(signature.Node(host_.Name()));
        for (size_t i = 0; i < outputs; ++i) {
            *context.GetOutputShape(i) = ShapeOf(start);
        }
        host_.Call("the inference of shapes", [&] { return definition_.functions.inferShape(&context); });
        std::vector<Extents> shapes;
        for (size_t i = 0; i < outputs; ++i) {
            const gert::Shape& shape = *context.GetOutputShape(i);
            shapes.emplace_back(&shape[0], &shape[0] + shape.GetDimNum());
        }
        return shapes;
    }

    void InferShapes(Signature& signature) const {
        size_t outputs = 0;
        for (const Argument& argument : signature.arguments) {
            outputs += argument.isOutput ? argument.shapes.size() : 0;
        }
        const Extents unknown{ge::UNKNOWN_DIM_NUM};
        std::vector<Extents> inferred(outputs, unknown);
        std::vector<Extents> fromUnknown = inferred;
        if (definition_.functions.inferShape != nullptr && call_.outputShapes.size() < outputs) {
            // Functions append to the scalar that they are handed. A second start tells a scalar that was inferred from
            // one that was left.
            inferred = Inferred(signature, outputs, {});
            if (std::count(inferred.begin(), inferred.end(), Extents{}) != 0) {
                fromUnknown = Inferred(signature, outputs, unknown);
            }
        }
        size_t index = 0;
        for (Argument& output : signature.arguments) {
            for (size_t item = 0; output.isOutput && item < output.shapes.size(); ++item, ++index) {
                const bool isInferred =
                    inferred[index].empty() ? fromUnknown[index].empty() : CountOf(inferred[index]) >= 0;
                output.shapes[item] = ShapeFor(signature, output, item, inferred[index], isInferred);
            }
            if (std::any_of(output.shapes.begin(), output.shapes.end(),
                            [](const Extents& shape) { return CountOf(shape) < 0; })) {
                if (output.parameter->presence != Presence::Optional) {
                    Refuse("{0} does not say what shape {1} has; give it, as in --output-shape {1}=4x5", host_.Name(),
                           output.parameter->name);
                }
                output.shapes.clear();
            }
        }
    }

    /// The first of these that is known: the input that it is, the call's, the inferred, the followed input's, the
    /// expected.
    Extents ShapeFor(const Signature& signature, const Argument& output, size_t item, const Extents& inferred,
                     bool isInferred) const {
        const std::string& name = output.parameter->name;
        const auto step = static_cast<std::ptrdiff_t>(item);
        if (const Argument* input = signature.InputBehind(output)) {
            return input->shapes[item];
        }
        if (item < call_.outputShapes.count(name)) {
            return std::next(call_.outputShapes.lower_bound(name), step)->second;
        }
        if (isInferred) {
            return inferred;
        }
        for (const Argument& input : signature.arguments) {
            if (!input.isOutput && input.parameter->name == output.parameter->shapeSource &&
                item < input.shapes.size()) {
                return input.shapes[item];
            }
        }
        return item < call_.expected.count(name) ? std::next(call_.expected.lower_bound(name), step)->second.shape
                                                 : inferred;
    }

    const HostLibrary& host_;
    const op::Definition& definition_;
    const OperatorCall& call_;
    Signature asked_;  ///< A type that is not fixed yet is DT_UNDEFINED.
    size_t positions_ = 1;
};

}  // namespace

op::Node Signature::Node(const std::string& name) const {
    op::Node node{name, {}, {}, attributes};
    for (const Argument& argument : arguments) {
        const gert::StorageFormat format(argument.format == ge::FORMAT_FRACTAL_NZ ? ge::FORMAT_ND : argument.format,
                                         argument.format);
        std::vector<gert::Tensor> tensors;
        for (size_t i = 0; i < argument.shapes.size(); ++i) {
            const Extents& shape = argument.shapes[i];
            const gert::StorageShape shapes(ShapeOf(shape),
                                            ShapeOf(StorageExtents(shape, argument.type, argument.format)));
            void* values = argument.isOutput ? nullptr : const_cast<uint8_t*>(argument.arrays[i]->bytes.data());
            tensors.emplace_back(shapes, format, argument.isOutput ? gert::kOnDeviceHbm : gert::kOnHost, argument.type,
                                 values);
        }
        (argument.isOutput ? node.outputs : node.inputs).Add(tensors);
    }
    return node;
}

Words Signature::TypeMacros(const Family& family) const {
    Words flags;
    for (const Argument& argument : arguments) {
        std::string name = argument.parameter->name + (InputBehind(argument) != nullptr ? "_ref" : "");
        std::transform(name.begin(), name.end(), name.begin(), [](unsigned char c) { return std::toupper(c); });
        flags.push_back(fmt::format("-DDTYPE_{}={}", name, KernelTypeName(argument.type, family)));
        flags.push_back(fmt::format("-DORIG_DTYPE_{}={}", name, op::RowOf(argument.type).name));
        flags.push_back(fmt::format("-DFORMAT_{}=FORMAT_{}", name, ge::GetFormatName(argument.format)));
    }
    return flags;
}

const Argument* Signature::InputBehind(const Argument& output) const {
    const auto found = std::find_if(arguments.begin(), arguments.end(), [&](const Argument& input) {
        return output.isOutput && !input.isOutput && input.parameter->name == output.parameter->name;
    });
    return found != arguments.end() ? &*found : nullptr;
}

Signature Fit(const HostLibrary& host, const OperatorCall& call) { return Fitter(host, call).Run(); }

Signature FirstSignature(const HostLibrary& host) { return Fitter(host, {}).First(); }

Words Describe(const op::Definition& definition) {
    Words lines;
    for (const bool isOutput : {false, true}) {
        for (const op::Parameter& parameter : isOutput ? definition.outputs : definition.inputs) {
            const char* presence = parameter.presence == Presence::List       ? "a list of "
                                   : parameter.presence == Presence::Optional ? "optional, "
                                                                              : "";
            const std::string types = parameter.typeSource.empty()
                                          ? fmt::format("{}", fmt::join(TypeNames(parameter), " | "))
                                          : "the type of " + parameter.typeSource;
            lines.push_back(
                fmt::format("{:<9}{}: {}{}", isOutput ? "output" : "input", parameter.name, presence, types));
        }
    }
    for (const op::Attribute& attribute : definition.attributes) {
        lines.push_back(fmt::format("attr     {}: {}{}", attribute.name, IsNeeded(attribute) ? "" : "optional, ",
                                    FormOf(attribute)));
    }
    return lines;
}

}  // namespace cubekit::folder
