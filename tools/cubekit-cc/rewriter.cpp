#include "tools/cubekit-cc/rewriter.hpp"

#include <algorithm>
#include <vector>

#include "tools/cubekit-cc/tokens.hpp"

namespace cubekit::cc {
namespace {

constexpr const char* kEmu = "::cubekit::detail::emu::";

class Rewriter {
public:
    Rewriter(std::string_view source, uint32_t npuArch)
        : source_(source), npuArch_(npuArch), tokens_(Tokenise(source)), edits_(tokens_.size()) {}

    std::string Run() {
        for (size_t i = 0; i < tokens_.size(); ++i) {
            if (IsTriple(i, '<') && Text(i - 1) != "operator") {
                RewriteLaunch(i);
            } else {
                FollowDeclaration(i);
            }
        }
        std::string out;
        size_t copied = 0;
        for (size_t i = 0; i < tokens_.size(); ++i) {
            out.append(source_.substr(copied, OffsetOf(i) - copied)).append(edits_[i].before);
            out.append(edits_[i].isRemoved ? "" : tokens_[i].text).append(edits_[i].after);
            copied = OffsetOf(i) + tokens_[i].text.size();
        }
        return out.append(source_.substr(copied));
    }

private:
    struct Edit {
        std::string before;
        std::string after;
        bool isRemoved = false;
    };

    /// Empty outside the source, which an index that wrapped below 0 is too.
    std::string_view Text(size_t i) const { return i < tokens_.size() ? tokens_[i].text : ""; }
    size_t OffsetOf(size_t i) const { return static_cast<size_t>(tokens_[i].text.data() - source_.data()); }
    bool IsWord(size_t i) const { return i < tokens_.size() && tokens_[i].kind == Token::Kind::Word; }
    bool IsOneOf(size_t i, std::string_view symbols) const {
        return Text(i).size() == 1 && symbols.find(Text(i)) != std::string_view::npos;
    }

    bool IsTriple(size_t i, char symbol) const {
        return Text(i) == std::string_view(&symbol, 1) && source_.substr(OffsetOf(i), 3) == std::string(3, symbol);
    }

    [[noreturn]] void Refuse(size_t i, const std::string& reason) const {
        throw SyntaxError(LocationOf(source_, OffsetOf(i)) + ": error: " + reason);
    }

    /// The bracket that matches the one at `from`, in either direction.
    size_t Match(size_t from) const {
        const bool forward = IsOneOf(from, "([{");
        int depth = 0;
        for (size_t i = from; i < tokens_.size(); forward ? ++i : --i) {
            depth += IsOneOf(i, "([{") ? 1 : IsOneOf(i, ")]}") ? -1 : 0;
            if (depth == 0) {
                return i;
            }
        }
        Refuse(from, "this bracket has no partner");
    }

    /// Removes tokens, and returns their text on one line.
    std::string Take(size_t first, size_t last) {
        std::string text;
        for (size_t i = first; i <= last; ++i) {
            const bool touches = i == first || OffsetOf(i - 1) + Text(i - 1).size() == OffsetOf(i);
            text.append(touches ? "" : " ").append(Text(i));
            edits_[i].isRemoved = true;
        }
        return text;
    }

    /// Gathers the markers of a declaration, in any order, until its body or its end.
    void FollowDeclaration(size_t& i) {
        const std::string_view text = Text(i);
        if (text == "__cubekit_global__") {
            Take(i, i);
            isKernel_ = true;
        } else if (text == "__cubekit_cube__" || text == "__cubekit_vector__") {
            Take(i, i);
            type_ = text == "__cubekit_cube__" ? "::cubekit::KernelType::AicOnly" : "::cubekit::KernelType::AivOnly";
        } else if (text == "__cubekit_mix__") {
            if (Text(i + 1) != "(") {
                Refuse(i, "__mix__ takes the numbers of cube and vector cores, as in __mix__(1, 2)");
            }
            const size_t close = Match(i + 1);
            type_ = std::string(kEmu) + "MixType<" + Take(i + 2, close - 1) + ">()";
            Take(i, close);
            i = close;
        } else if (text == "(" && isKernel_) {
            i = Match(i);  // A default argument may hold braces.
        } else if (IsOneOf(i, "{};")) {
            if (isKernel_ && text == "{") {
                edits_[i].after = std::string(" if (") + kEmu + "AnswersQuery({__func__, __PRETTY_FUNCTION__, &" +
                                  kEmu + "thisFile" + (type_.empty() ? "" : ", true, " + type_) + "})) { return; }";
            }
            isKernel_ = false;
            type_.clear();
        }
    }

    /// The start of the template arguments that end at `last`.
    size_t StartOfTemplateArguments(size_t last) const {
        int depth = 0;
        for (size_t i = last; i < tokens_.size() && Text(i) != ";"; --i) {
            i = IsOneOf(i, ")]}") ? Match(i) : i;
            depth += Text(i) == ">" ? 1 : Text(i) == "<" ? -1 : 0;
            if (depth == 0) {
                return i;
            }
        }
        Refuse(last, "expected a kernel's name before <<<");
    }

    /// The start of a name such as ::ns::Outer<T>::template kernel<U>, or of a bracketed expression.
    size_t StartOfKernel(size_t last) const {
        if (Text(last) == ")") {
            return Match(last);
        }
        for (size_t i = last;; i -= 3) {
            i = Text(i) == ">" ? StartOfTemplateArguments(i) - 1 : i;
            if (!IsWord(i)) {
                Refuse(std::min(last + 1, tokens_.size() - 1), "expected a kernel's name before <<<");
            }
            i -= Text(i - 1) == "template" ? 1 : 0;
            if (Text(i - 1) != ":" || Text(i - 2) != ":") {
                return i;
            }
            const std::string_view outer = Text(i - 3);
            if ((!IsWord(i - 3) && outer != ">") || outer == "return" || outer == "else" || outer == "do") {
                return i - 2;
            }
        }
    }

    /// kernel<<<configuration>>>(arguments) becomes LaunchChevrons(call, {configuration})(arguments), where `call`
    /// names the kernel, so that overloading and deduction still work, and each argument is evaluated once.
    void RewriteLaunch(size_t open) {
        size_t close = open + 3;
        for (; !(IsTriple(close, '>') && Text(close + 3) == "("); ++close) {
            if (close >= tokens_.size() || Text(close) == ";") {
                Refuse(open, "expected >>> and an argument list after <<<");
            }
            close = IsOneOf(close, "([{") ? Match(close) : close;
        }
        const auto [parameters, arguments] = ForwardArguments(close + 3);
        edits_[StartOfKernel(open - 1)].before +=
            std::string(" ") + kEmu + "LaunchChevrons(" + std::to_string(npuArch_) + ", [&](" + parameters + ") { ";
        Take(open, open + 2);
        Take(close, close + 2);
        edits_[open].after = "(" + arguments + "); }, " + kEmu + "Chevrons(";
        edits_[close].after = "))";
    }

    /// A literal 0 or NULL would no longer convert to a pointer once passed on, so the call repeats it as it stands.
    std::pair<std::string, std::string> ForwardArguments(size_t open) const {
        std::string parameters;
        std::string arguments;
        bool hasNull = false;
        bool isCountable = true;
        const size_t close = Match(open);
        for (size_t i = open + 1, start = i; i <= close && close > open + 1; ++i) {
            if (i != close && Text(i) != ",") {
                // Among template arguments, a comma does not end the argument, and a pack is any number of them.
                isCountable = isCountable && !IsTriple(i, '.') &&
                              (Text(i) != "<" || Text(i - 1).find("_cast") != std::string_view::npos);
                i = IsOneOf(i, "([{") ? Match(i) : i;
                continue;
            }
            const bool isNull = i == start + 1 && (Text(start) == "0" || Text(start) == "__null");
            const std::string name = "cubekitArgument" + std::to_string(start - open);
            parameters += (start == open + 1 ? "const auto& " : ", const auto& ") + (isNull ? "" : name);
            arguments += (start == open + 1 ? "" : ", ") + (isNull ? std::string(Text(start)) : name);
            hasNull = hasNull || isNull;
            start = i + 1;
        }
        if (hasNull && isCountable) {
            return {parameters, arguments};
        }
        return {"const auto&... cubekitArguments", "cubekitArguments..."};
    }

    std::string_view source_;
    uint32_t npuArch_;
    std::vector<Token> tokens_;
    std::vector<Edit> edits_;
    bool isKernel_ = false;
    std::string type_;
};

}  // namespace

std::string Rewrite(std::string_view source, uint32_t npuArch) { return Rewriter(source, npuArch).Run(); }

}  // namespace cubekit::cc
