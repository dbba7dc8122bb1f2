#include "tools/cubekit/input_types.hpp"

#include <string>

#include "cubekit/config/validate_weights.hpp"
#include "tools/cubekit/weight_inputs.hpp"

namespace cubekit::tool {
namespace {

constexpr const char* kSmallFloatsHint =
    "; if these are the bits of a small float, name it with --dtype e4m3, e5m2, hif8, e2m1 or e1m2";

/// The type that the inputs have so far, and the words for where it came from.
struct Claim {
    DataType type;
    std::string source;
};

/// A file gives its type if none is claimed yet, and otherwise must hold that one.
void Weigh(const InputFile& file, bool isB, Claim& claim) {
    const NpyHeader& header = *file.Header();
    if (claim.type == DataType::None) {
        claim = {header.type, file.Label() + " holds"};
    }
    const DataType type = claim.type;
    if (type != DataType::None && !HoldsType(header, type)) {
        const bool isOtherSmallFloat = isB && IsSmallFloat(type) && IsSmallFloat(header.type);
        const char* hint = isB && detail::IsWidened(header.type, type)
                               ? "; give --scales if these are quantised weights"
                           : isOtherSmallFloat  ? "; name B's own type with --b-dtype"
                           : IsSmallFloat(type) ? "; save the bits of each element as a uint8"
                                                : "";
        throw InputError("{}: the types do not match: it holds {}, and {} {}{}", file.Label(), ElementsOf(header),
                         claim.source, NameOf(type), hint);
    }
    if (!IsFloating(type) && type != DataType::I8 && type != DataType::I4) {
        throw InputError("{}: it holds {}, and the chip multiplies f16, bf16, f32 or i8{}", file.Label(),
                         ElementsOf(header),
                         BitsOf(type) == 16  ? "; add --dtype bf16 if these are the bits of bfloat16"
                         : BitsOf(type) <= 8 ? kSmallFloatsHint
                                             : "");
    }
}

/// The library's rules refuse most of these too, but cannot name the flags.
void CheckSmallFloats(InputTypes types, const Options& options, const Chip& chip) {
    const bool hasScales = options.mx.AreGiven();
    const DataType small = IsSmallFloat(types.a) ? types.a : types.b;
    if (!chip.architecture.abilities.mx && (hasScales || IsSmallFloat(small))) {
        throw InputError("{} needs an Ascend 950, and the chip is {}; add --soc 950PR_9589",
                         IsSmallFloat(small) ? NameOf(small) : "an MX product", chip.name);
    }
    const bool areFp8 = detail::IsFp8(types.a) && detail::IsFp8(types.b);
    const bool areFp4 = detail::IsFp4(types.a) && detail::IsFp4(types.b);
    const bool areWeights = detail::IsFp4(types.b) && detail::IsStreamed(types.b, types.a, chip.architecture);
    if (IsSmallFloat(types.b) && types.a != types.b && !areFp8 && !areFp4 && !areWeights) {
        throw InputError("a B of {} does not go with an A of {}; make --dtype {}", NameOf(types.b), NameOf(types.a),
                         detail::IsFp4(types.b)   ? "an fp4 or fp8 type, f16 or bf16"
                         : detail::IsFp8(types.b) ? "e4m3 or e5m2"
                                                  : "the same");
    }
    if (areWeights && !IsSmallFloat(types.a) && !options.mx.a.empty()) {
        throw InputError("--a-scales is for an A of fp8 or fp4, and A is {}; see --row-scales", NameOf(types.a));
    }
    if (hasScales && !areFp8 && !areFp4 && !areWeights) {
        throw InputError("MX scales go with e4m3, e5m2, e2m1 or e1m2, and the inputs are {} and {}; see --dtype",
                         NameOf(types.a), NameOf(types.b));
    }
    if (detail::IsFp4(types.b) && !hasScales) {
        throw InputError("{} is multiplied only with MX scales; give {}--b-scales, or --mx to draw them",
                         NameOf(types.b), areWeights ? "" : "--a-scales and ");
    }
    if (hasScales && !options.mx.draws && ((options.mx.a.empty() && !areWeights) || options.mx.b.empty())) {
        throw InputError("--a-scales and --b-scales go together; give both, or add --mx to draw the other");
    }
}

}  // namespace

InputTypes TypesOfInputs(const Options& options, const std::optional<InputFile>& a, const std::optional<InputFile>& b,
                         const Chip& chip) {
    Claim claim{options.type, "--dtype says"};
    if (a && a->Header()) {
        Weigh(*a, false, claim);
    }
    Claim own{options.typeB, "--b-dtype says"};
    if (b && b->Header() && !options.weights.AreGiven()) {
        Weigh(*b, true, own.type != DataType::None ? own : claim);
    }
    InputTypes types{claim.type == DataType::None ? DataType::F16 : claim.type, own.type};
    if (options.weights.AreGiven()) {
        types.b = TypeOfWeights(options.weights, types.a, b);
    } else if (types.b == DataType::None) {
        types.b = types.a;
    }
    CheckSmallFloats(types, options, chip);
    return types;
}

}  // namespace cubekit::tool
