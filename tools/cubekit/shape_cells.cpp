#include "tools/cubekit/shape_cells.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

#include "tools/cubekit/options.hpp"

namespace cubekit::tool {
namespace {

using CellKind = ShapeColumn::Kind;

constexpr ShapeColumn kShapeColumns[] = {
    {"name", CellKind::Name, " name layer layername label op operator "},
    {"M", CellKind::Extent, " m "},
    {"N", CellKind::Extent, " n "},
    {"K", CellKind::Extent, " k "},
    {"--shape", CellKind::Shape, " shape mxnxk "},
    {"--dtype", CellKind::Type, " dtype datatype adtype dtypea indtype inputdtype precision "},
    {"--b-dtype", CellKind::Type, " bdtype dtypeb weightdtype "},
    {"--out-dtype", CellKind::Type, " outdtype outputdtype cdtype dtypec "},
    {"--trans-a", CellKind::Switch, " transa transposea transposeda atransposed "},
    {"--trans-b", CellKind::Switch, " transb transposeb transposedb btransposed "},
    {"--b-format", CellKind::Word, " bformat formatb "},
    {"--batch", CellKind::Count, " batch "},
    {"--shared", CellKind::Word, " shared "},
    {"--groups", CellKind::Word, " groups "},
    {"--group-axis", CellKind::Word, " groupaxis "},
    {"--random-bias", CellKind::Switch, " bias hasbias randombias "},
    {"--random-residual", CellKind::Switch, " residual randomresidual "},
    {"--random-row-scales", CellKind::Switch, " rowscales randomrowscales "},
    {"--random-column-scales", CellKind::Switch, " columnscales randomcolumnscales "},
    {"--activation", CellKind::Word, " activation "},
    {"--gated", CellKind::Switch, " gated "},
    {"--swiglu", CellKind::Switch, " swiglu "},
    {"--group-size", CellKind::Count, " groupsize "},
    {"--per-tensor", CellKind::Switch, " pertensor "},
    {"--no-zeros", CellKind::Switch, " nozeros "},
    {"--weight-method", CellKind::Word, " weightmethod "},
    {"--mx", CellKind::Switch, " mx "},
    {"--cores", CellKind::Count, " cores "},
    {"--soc", CellKind::Chip, " soc chip "},
};

bool IsAmong(const std::string& word, std::string_view words) {
    return !word.empty() && words.find(' ' + word + ' ') != std::string_view::npos;
}

std::string Lowered(std::string text) {
    std::transform(text.begin(), text.end(), text.begin(), detail::Lower);
    return text;
}

bool AreDigits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The digits of a number that is written in threes, such as 151,936.
std::optional<std::string> Ungrouped(const std::string& cell, std::string_view mark) {
    std::string digits = cell.substr(0, cell.find(mark));
    if (digits.size() > 3 || digits.size() == cell.size() || digits[0] == '0') {
        return std::nullopt;
    }
    for (size_t at = digits.size(); at < cell.size(); at += mark.size() + 3) {
        if (cell.compare(at, mark.size(), mark) != 0 || at + mark.size() + 3 > cell.size()) {
            return std::nullopt;
        }
        digits += cell.substr(at + mark.size(), 3);
    }
    return AreDigits(digits) && AreDigits(cell.substr(0, 1)) ? std::optional(digits) : std::nullopt;
}

/// The digits of a number such as 4.096E+03, unless a spreadsheet may have rounded some of them away.
std::optional<std::string> WithoutExponent(const std::string& cell) {
    const size_t e = std::min(cell.find_first_of("eE"), cell.size());
    const std::string exponent = PlainWord(cell.substr(e));
    const std::string digits = PlainWord(cell.substr(0, e));
    const bool hasForm = AreDigits(cell.substr(0, 1)) && (e == 1 || cell.find_first_of(".,") == 1) &&
                         AreDigits(digits) && exponent.size() > 1 && exponent.size() < 5 &&
                         AreDigits(exponent.substr(1)) && cell.find('-') == std::string::npos;
    const size_t length = hasForm ? std::stoul(exponent.substr(1)) + 1 : 0;
    const bool isWhole =
        hasForm && digits.size() >= length && digits.find_first_not_of('0', length) == std::string::npos;
    return isWhole ? std::optional(digits.substr(0, length)) : std::nullopt;
}

/// A file that is cut at commas has decimal points, and one that is cut at semicolons usually has decimal commas.
std::string WholeNumberIn(const char* name, const std::string& cell, char separator) {
    if (const std::optional<std::string> digits = WithoutExponent(cell)) {
        return *digits;
    }
    const size_t point = cell.find_last_of(".,");
    std::string whole = cell.substr(0, point);
    const bool endsInZeros = point != std::string::npos && cell.find_first_not_of('0', point + 1) == std::string::npos;
    for (const std::string_view mark : {",", ".", " ", "'", "_", "\xE2\x80\xAF", "\xE2\x80\x99"}) {
        if (const std::optional<std::string> digits = Ungrouped(cell, mark)) {
            const bool mayBePoint = cell.find(mark) == point && (separator == ',' ? mark == "." : endsInZeros);
            if (mayBePoint) {
                throw InputError("{} is '{}', which may have decimals or mean {}; write digits only", name, cell,
                                 *digits);
            }
            return *digits;
        }
        if (const std::optional<std::string> digits = Ungrouped(whole, mark);
            digits && endsInZeros && cell[point] != mark[0]) {
            return *digits;
        }
    }
    if (!AreDigits(cell) && !(endsInZeros && AreDigits(whole))) {
        throw InputError("{} is '{:.40}', and should be a whole number with all its digits", name, cell);
    }
    return whole;
}

/// As numpy, PyTorch and people name the types.
std::string TypeIn(const std::string& cell) {
    constexpr std::pair<const char*, const char*> kSpellings[] = {{"f16", " fp16 float16 half "},
                                                                  {"bf16", " bfloat16 "},
                                                                  {"f32", " fp32 float32 float "},
                                                                  {"i8", " int8 s8 "},
                                                                  {"i4", " int4 s4 "},
                                                                  {"i32", " int32 s32 "},
                                                                  {"e4m3", " fp8e4m3 float8e4m3 float8e4m3fn e4m3fn "},
                                                                  {"e5m2", " fp8e5m2 float8e5m2 "},
                                                                  {"hif8", " hifloat8 "},
                                                                  {"e2m1", " fp4e2m1 float4e2m1 float4e2m1fn "}};
    const std::string word = PlainWord(cell.substr(cell.rfind('.') + 1));
    for (const auto& [type, spellings] : kSpellings) {
        if (word == type || IsAmong(word, spellings)) {
            return type;
        }
    }
    return Lowered(cell);
}

std::string ShapeIn(const std::string& cell) {
    std::string shape = Lowered(cell);
    shape.erase(std::remove_if(shape.begin(), shape.end(), [](char c) { return std::strchr(" ()[]", c) != nullptr; }),
                shape.end());
    for (const std::string_view sign : {"\xC3\x97", "*", ","}) {
        for (size_t at = 0; (at = shape.find(sign)) != std::string::npos;) {
            shape.replace(at, sign.size(), "x");
        }
    }
    return shape;
}

}  // namespace

std::string PlainWord(const std::string& text) {
    std::string word = Lowered(text);
    const auto isOther = [](char c) { return (c < 'a' || c > 'z') && (c < '0' || c > '9'); };
    word.erase(std::remove_if(word.begin(), word.end(), isOther), word.end());
    return word;
}

const ShapeColumn* ColumnHeaded(const std::string& heading) {
    const size_t open = std::min(heading.find_first_of("(["), heading.size());  // As in "M (tokens)".
    const size_t close = std::min(heading.find_first_of(")]", open), heading.size());
    const std::string bare = heading.substr(0, open) + heading.substr(close);
    if (bare.find_first_of(",;|\t") != std::string::npos) {  // These are several, cut at the wrong separator.
        return nullptr;
    }
    const std::string word = PlainWord(bare);
    const auto* found = std::find_if(std::begin(kShapeColumns), std::end(kShapeColumns),
                                     [&](const ShapeColumn& column) { return IsAmong(word, column.headings); });
    return found != std::end(kShapeColumns) ? found : nullptr;
}

std::optional<std::string> ValueOfCell(const ShapeColumn& column, const std::string& cell, char separator) {
    const std::string word = Lowered(cell);
    const bool isRequired = column.kind == CellKind::Extent || column.kind == CellKind::Shape;
    if (!isRequired && IsAmong(word, " - none null na n/a nan ")) {
        return std::nullopt;
    }
    switch (column.kind) {
        case CellKind::Extent: return WholeNumberIn(column.flag, cell, separator);
        case CellKind::Shape: return ShapeIn(cell);
        case CellKind::Type: return TypeIn(cell);
        case CellKind::Count: {
            const std::string count = WholeNumberIn(column.flag + 2, cell, separator);
            const bool isNone = count == "0" || (count == "1" && column.flag == std::string_view("--batch"));
            return isNone ? std::nullopt : std::optional(count);
        }
        case CellKind::Switch:
            if (IsAmong(word, " 0 0.0 false f no n off ")) {
                return std::nullopt;
            }
            if (!IsAmong(word, " 1 1.0 true t yes y on x ")) {
                throw InputError("{} is '{:.40}', and should be yes or no, true or false, or 1 or 0", column.flag + 2,
                                 cell);
            }
            return "";
        default: return column.flag == std::string_view("--groups") ? cell : word;  // That may name a file.
    }
}

}  // namespace cubekit::tool
