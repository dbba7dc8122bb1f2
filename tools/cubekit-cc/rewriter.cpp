#include "tools/cubekit-cc/rewriter.hpp"

#include <utility>

#include "tools/cubekit-cc/array_rewriter.hpp"
#include "tools/cubekit-cc/exports.hpp"
#include "tools/cubekit-cc/key_rewriter.hpp"
#include "tools/cubekit-cc/launch_rewriter.hpp"
#include "tools/cubekit-cc/type_names.hpp"

namespace cubekit::cc {
namespace {

/// It comes first, since the other steps copy parameters as they are spelt.
std::string RewriteShortFloats(std::string_view source) {
    if (source.find("__bf16") == std::string_view::npos && source.find("__fp16") == std::string_view::npos) {
        return std::string(source);
    }
    Editor editor(source);
    for (size_t i = 0; i < editor.Size(); ++i) {
        if (editor.IsAmong(i, {"__bf16", "__fp16"}) && !IsInstalledHeader(editor.Location(i))) {
            editor.Remove(i, i);
            editor.After(i) = editor.Text(i) == "__bf16" ? "::bfloat16_t" : "::half";
        }
    }
    return editor.Result();
}

class Rewriter {
public:
    Rewriter(std::string_view source, const RewriteOptions& options)
        : editor_(source), types_(editor_), options_(options) {
        if (options.exports && (options.pass == Pass::Only || options.pass == Pass::Host)) {
            exports_.emplace(source, editor_);
        }
    }

    Rewritten Run() {
        for (size_t i = 0; i < editor_.Size(); ++i) {
            if (editor_.IsTriple(i, '<') && editor_.Text(i - 1) != "operator") {
                RewriteLaunch(editor_, i, options_.npuArch, templateKernels_);
            } else if (editor_.Text(i) == "__cubekit_simd_vf__") {
                MarkVectorFunction(i);
            } else if (const size_t length = AttributeAt(i); length != 0) {
                editor_.Remove(i, i + length - 1);
                if (options_.pass == Pass::Rules) {
                    MarkForRules(i, length);
                }
                i += length - 1;
            } else {
                FollowDeclaration(i);
            }
        }
        const std::string end = !options_.exports ? ""
                                : exports_        ? exports_->AtEnd(*options_.exports)
                                                  : Exports::AtEndOfHalf(*options_.exports);
        return {editor_.Result() + end, std::move(kernels_)};
    }

private:
    /// What is known of the declaration that is being read.
    struct Declaration {
        bool isKernel = false;
        bool isTemplate = false;
        bool isDeviceCode = false;
        bool isOwnToFile = false;  ///< Other files have their own copy, or cannot call it.
        bool opensScope = false;   ///< A namespace, or a block of extern "C".
        std::string type;
        std::string scheduleMode;  ///< In its brackets, or empty.
        size_t parameters = 0;     ///< Their opening bracket.
    };

    /// The tokens of one of the device compiler's attributes, in any order among a declaration's; 0 if none starts
    /// here.
    size_t AttributeAt(size_t i) {
        const std::string_view text = editor_.Text(i);
        if (text.empty() || (text[0] != '_' && text[0] != '[')) {  // Nearly every token of a source.
            return 0;
        }
        const auto isAttribute = [&](const char* name) {
            return editor_.Spells(i, {"__attribute__", "(", "(", name, ")", ")"});
        };
        declaration_.isKernel = declaration_.isKernel || text == "__cubekit_global__";
        declaration_.isDeviceCode =
            declaration_.isDeviceCode || text == "__aicore__" || editor_.Spells(i, {"[", "aicore", "]"});
        if (text == "__cubekit_global__" || text == "__aicore__") {
            return 1;
        }
        if (text == "__cubekit_cube__" || text == "__cubekit_vector__" || isAttribute("aic") || isAttribute("aiv")) {
            const bool isCube = text == "__cubekit_cube__" || isAttribute("aic");
            declaration_.type = isCube ? "::cubekit::KernelType::AicOnly" : "::cubekit::KernelType::AivOnly";
            return text == "__attribute__" ? 6 : 1;
        }
        if (text == "__cubekit_schedmode__") {
            if (editor_.Text(i + 1) != "(") {
                editor_.Refuse(i, "__schedmode__ takes the mode, as in __schedmode__(1)");
            }
            declaration_.scheduleMode = editor_.Line(i + 1, editor_.Match(i + 1) + 1);
            return editor_.Match(i + 1) - i + 1;
        }
        const bool isRatio = editor_.Spells(i, {"[", "[", "bisheng", ":", ":", "core_ratio"});
        if (text == "__cubekit_mix__" || isRatio) {
            const size_t open = i + (isRatio ? 6 : 1);
            if (editor_.Text(open) != "(") {
                editor_.Refuse(i, "__mix__ takes the numbers of cube and vector cores, as in __mix__(1, 2)");
            }
            declaration_.type =
                "::cubekit::detail::emu::MixType<" + editor_.Line(open + 1, editor_.Match(open)) + ">()";
            return editor_.Match(isRatio ? i : open) - i + 1;
        }
        const size_t length = editor_.Spells(i, {"[", "aicore", "]"}) ? 3
                              : editor_.Spells(i, {"[", "host", ",", "aicore", "]"}) ||
                                      editor_.Spells(i, {"[", "aicore", ",", "host", "]"})
                                  ? 5
                                  : 0;
        // An index of that name is followed by an operator.
        const bool declares = editor_.IsWord(i + length) || editor_.IsOneOf(i + length, "~{") ||
                              editor_.Spells(i + length, {":", ":"}) || editor_.Spells(i + length, {"[", "["});
        return declares ? length : 0;
    }

    /// Kernels call a vector function like any other, so its body must say where it starts and ends.
    void MarkVectorFunction(size_t marker) {
        editor_.Remove(marker, marker);
        size_t i = marker;
        while (i < editor_.Size() && !editor_.IsOneOf(i, "{;")) {
            i = (editor_.IsOneOf(i, "([") ? editor_.Match(i) : i) + 1;
        }
        if (editor_.Text(i) == "{") {
            editor_.After(i) = " const ::cubekit::detail::emu::VectorScope cubekitScope;";
        }
    }

    void MarkForRules(size_t i, size_t length) {
        const bool isList = editor_.Text(i) == "[" && editor_.Text(i + 1) != "[";
        const std::string mark = editor_.Text(i) == "__cubekit_global__"                      ? "kernel"
                                 : editor_.Text(i) == "__aicore__" || (isList && length == 3) ? "aicore"
                                 : isList                                                     ? "host, aicore"
                                                                                              : "";
        // A lambda needs no mark, and clang takes none before its parameters.
        if (!mark.empty() && editor_.Text(i + length) != "(") {
            editor_.After(i) = " __attribute__((annotate(\"" + mark + "\"))) ";
        }
    }

    void FollowDeclaration(size_t& i) {
        const std::string_view text = editor_.Text(i);
        declaration_.isTemplate = declaration_.isTemplate || text == "template";
        declaration_.isOwnToFile =
            declaration_.isOwnToFile || editor_.IsAmong(i, {"inline", "static", "constexpr", "auto"});
        declaration_.opensScope =
            declaration_.opensScope || text == "namespace" || editor_.Spells(i, {"extern", "\"C\"", "{"});
        if (options_.launchers) {
            types_.Follow(i);
        }
        if (text == "(" && declaration_.isKernel) {
            const std::string_view before = editor_.Text(i - 1);
            if ((editor_.IsWord(i - 1) || before == ">") &&
                !editor_.IsAmong(i - 1, {"__attribute__", "noexcept", "decltype"})) {
                declaration_.parameters = i;
                if (declaration_.isTemplate) {
                    templateKernels_.emplace(before);
                }
            }
            i = editor_.Match(i);  // A default argument may hold braces.
        } else if (editor_.IsOneOf(i, "{};")) {
            const bool opensBody = text == "{" && i >= bodyEnd_ && !declaration_.opensScope;
            if (opensBody && options_.pass == Pass::Host) {
                bodyEnd_ = editor_.Match(i);
            }
            if (declaration_.isKernel && text == "{" && options_.pass != Pass::Rules) {
                RewriteKernel(i);
            } else if (opensBody && options_.pass == Pass::Host && declaration_.isDeviceCode &&
                       !declaration_.isOwnToFile && !declaration_.isTemplate) {
                TestCoreAtRunTime(i);
            }
            declaration_ = {};
        }
    }

    /// Other files' kernels call the host pass's copy of a device function, on either kind of core.
    void TestCoreAtRunTime(size_t open) {
        for (size_t i = open; i < bodyEnd_; ++i) {
            if (editor_.Text(i) != "if" || !editor_.IsAmong(i + 1, {"constexpr", "("})) {
                continue;
            }
            const size_t condition = editor_.Text(i + 1) == "(" ? i + 1 : i + 2;
            const size_t end = editor_.Match(condition);
            bool hasTemplate = false;  // Its arguments must stay constants.
            for (size_t at = condition; at < end; ++at) {
                hasTemplate = hasTemplate || editor_.Text(at) == "<";
            }
            for (size_t at = condition; at < end && !hasTemplate; ++at) {
                if (editor_.Text(at) == "g_coreType") {
                    editor_.Remove(at, at);
                    editor_.After(at) = "::cubekit::detail::emu::CoreType()";
                    if (condition != i + 1) {
                        editor_.Remove(i + 1, i + 1);
                    }
                }
            }
        }
    }

    void RewriteKernel(size_t& open) {
        const size_t close = editor_.Match(open);
        const bool isHalf = options_.pass == Pass::Cube || options_.pass == Pass::Vector;
        if (!isHalf) {
            editor_.After(open) =
                " if (::cubekit::detail::emu::AnswersQuery({__func__, __PRETTY_FUNCTION__, "
                "&::cubekit::detail::emu::thisFile" +
                (declaration_.type.empty() ? "" : ", true, " + declaration_.type) + "}" +
                (declaration_.scheduleMode.empty() ? "" : ", " + declaration_.scheduleMode) + ")) { return; }";
            if (std::exchange(hasSeenKernel_, true)) {
                editor_.After(open) += " static_cast<void>(&::cubekit::detail::emu::SeveralKernelsMark<>::kIsMade);";
            }
        }
        if (options_.pass == Pass::Only && !options_.launchers && !exports_) {
            return;
        }
        if (declaration_.parameters == 0) {
            editor_.Refuse(open, "expected a kernel's parameters before its body");
        }
        const KernelSignature& kernel = kernels_.emplace_back(SignatureAt(declaration_.parameters));
        if (isHalf) {
            WrapInHalf(kernel, open, close);
            return;
        }
        if (options_.pass == Pass::Host) {
            editor_.After(open) += CallOfHalves(kernel);
            editor_.Remove(open, close);
            editor_.Before(open) += "{";
            editor_.After(close) = "}";
            open = close;
        }
        if (options_.launchers && !kernel.isTemplate) {
            editor_.After(close) += LauncherDefinition(kernel, options_.npuArch, *options_.launchers);
        }
        if (exports_) {
            editor_.After(close) += exports_->AfterKernel(kernel, declaration_.parameters);
        }
    }

    /// The body moves to a local class, whose function can be named, and so be offered to the host's stub before main.
    void WrapInHalf(const KernelSignature& kernel, size_t open, size_t close) {
        const std::string parameters =
            editor_.Line(declaration_.parameters, editor_.Match(declaration_.parameters) + 1);
        std::string name = kernel.name;  // So a debugger finds it, unless it would hide what the body calls.
        for (size_t i = open; i < close; ++i) {
            name += name == kernel.name && editor_.Text(i) == name ? "Body" : "";
            // The macros that declare a type find their kernel by these.
            if (editor_.IsAmong(i, {"__PRETTY_FUNCTION__", "__func__"})) {
                editor_.Remove(i, i);
                editor_.After(i) = editor_.Text(i) == "__func__" ? "\"" + kernel.name + "\"" : "cubekitKernel";
            }
        }
        editor_.After(open) =
            " static constexpr const char* cubekitKernel = __PRETTY_FUNCTION__; struct CubekitHalf { enum { kIsCube "
            "= " +
            std::string(options_.pass == Pass::Cube ? "1" : "0") +
            " }; static const char* Signature() { return cubekitKernel; } static void (*Entry())() { return "
            "reinterpret_cast<void (*)()>(&" +
            name + "); } static void " + name + parameters + " {";
        editor_.Before(close) +=
            "} }; static_cast<void>(&::cubekit::detail::emu::OfferedHalf<CubekitHalf>::half); CubekitHalf::" + name +
            "(" + ArgumentsOf(kernel) + "); ";
    }

    KernelSignature SignatureAt(size_t open) {
        KernelSignature kernel{editor_.IsWord(open - 1) ? std::string(editor_.Text(open - 1)) : "Specialised",
                               {},
                               declaration_.isTemplate};
        const size_t close = editor_.Match(open);
        int depth = 0;
        size_t end = 0;  // Of the parameter's declaration, if a default argument follows it.
        for (size_t i = open + 1, first = i; i <= close; ++i) {
            if (i == close || (depth == 0 && editor_.Text(i) == ",")) {
                if (first != i && editor_.Line(first, i) != "void") {
                    kernel.parameters.push_back(ParameterIn(first, end != 0 ? end : i));
                }
                first = i + 1;
                end = 0;
                continue;
            }
            depth += editor_.Text(i) == "<" ? 1 : editor_.Text(i) == ">" && depth != 0 ? -1 : 0;
            end = end == 0 && depth == 0 && editor_.Text(i) == "=" ? i : end;
            i = editor_.IsOneOf(i, "([{") ? editor_.Match(i) : i;
        }
        return kernel;
    }

    /// One with no name is given one.
    Parameter ParameterIn(size_t first, size_t end) {
        const auto isQualifier = [&](size_t i) {
            return editor_.IsAmong(
                i, {"const", "volatile", "struct", "class", "enum", "typename", "__restrict__", "__restrict"});
        };
        const auto attributeBefore = [&](size_t at) {
            const size_t open = editor_.IsOneOf(at - 1, ")]") ? editor_.Match(at - 1) : at;
            return editor_.Spells(open, {"[", "["}) ? open : editor_.Text(open - 1) == "__attribute__" ? open - 1 : at;
        };
        while (attributeBefore(end) > first && attributeBefore(end) < end) {
            end = attributeBefore(end);
        }
        const bool isArray = editor_.Text(end - 1) == "]";
        const size_t last = isArray ? editor_.Match(end - 1) - 1 : end - 1;
        Parameter parameter;
        bool hasType = false;
        size_t typeStart = first;
        for (size_t i = first; i <= last && i < end; ++i) {
            if (editor_.Spells(i, {"[", "["}) || editor_.Spells(i, {"__attribute__", "("})) {
                i = editor_.Match(editor_.IsWord(i) ? i + 1 : i);
                typeStart = hasType ? typeStart : i + 1;
                continue;
            }
            hasType = hasType || (i != last && editor_.IsWord(i) && !isQualifier(i));
            parameter.isPack = parameter.isPack || editor_.IsTriple(i, '.');
        }
        const bool isNamed = hasType && editor_.IsWord(last) && editor_.Text(last - 1) != ":" && !isQualifier(last) &&
                             !editor_.IsAmong(last, {"int", "long", "short", "char", "signed", "unsigned", "double"});
        const size_t typeEnd = isNamed ? last : last + 1;
        parameter.type = editor_.Line(typeStart, typeEnd) + (isArray ? "*" : "");
        parameter.passing = isArray ? Passing{Passing::Kind::Pointer, "void*"} : types_.PassingOf(typeStart, typeEnd);
        parameter.name = isNamed ? std::string(editor_.Text(last)) : "cubekitUnnamed" + std::to_string(first);
        if (!isNamed) {
            editor_.After(last) += " " + parameter.name;
        }
        return parameter;
    }

    Editor editor_;
    TypeNames types_;
    const RewriteOptions& options_;
    std::optional<Exports> exports_;
    Declaration declaration_;
    size_t bodyEnd_ = 0;  ///< Of the function or class that is being read at namespace scope.
    bool hasSeenKernel_ = false;
    std::vector<KernelSignature> kernels_;
    std::set<std::string> templateKernels_;
};

}  // namespace

Rewritten Rewrite(std::string_view source, const RewriteOptions& options) {
    const std::string keyed =
        options.onlyKey.empty() ? RewriteKeyTests(source) : DiscardOtherKeys(source, options.onlyKey);
    const std::string placed = RewriteArrays(RewriteShortFloats(keyed));
    return Rewriter(placed, options).Run();
}

}  // namespace cubekit::cc
