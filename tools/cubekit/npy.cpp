#include "tools/cubekit/npy.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <set>

#include "tools/cubekit/options.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::tool {
namespace {

struct NpyType {
    std::string_view code;
    DataType type;
};

/// numpy has no bfloat16; it saves that of ml_dtypes as two opaque bytes.
constexpr NpyType kNpyTypes[] = {{"f2", DataType::F16}, {"V2", DataType::BF16}, {"f4", DataType::F32},
                                 {"i1", DataType::I8},  {"u1", DataType::U8},   {"i2", DataType::I16},
                                 {"u2", DataType::U16}, {"i4", DataType::I32},  {"i8", DataType::I64}};

/// Reads the Python literal {'descr': '<f2', 'fortran_order': False, 'shape': (3, 4), }.
class DictionaryParser {
public:
    DictionaryParser(std::string_view text, NpyTypes types) : text_(text), types_(types) {}

    NpyHeader Parse() {
        std::set<std::string_view> seen;
        Expect("{");
        while (!Take("}")) {
            const std::string_view key = Quoted();
            Expect(":");
            Value(key);
            seen.insert(key);
            if (!Take(",")) {
                Expect("}");
                break;
            }
        }
        if (seen.size() != 3) {
            throw InputError("its header lacks one of descr, fortran_order and shape");
        }
        return header_;
    }

private:
    void Value(std::string_view key) {
        if (key == "descr") {
            if (Take("[")) {
                throw InputError("it holds a structured array, not numbers");
            }
            Descr(Quoted());
        } else if (key == "fortran_order") {
            header_.isFortranOrder = Take("True");
            if (!header_.isFortranOrder) {
                Expect("False");
            }
        } else if (key == "shape") {
            Shape();
        } else {
            throw InputError("its header has the unknown key '{}'", Printable(key));
        }
    }

    void Descr(std::string_view descr) {
        std::string_view code = descr;
        if (!code.empty() && std::string_view("<>|=").find(code[0]) != std::string_view::npos) {
            header_.isBigEndian = code[0] == '>';
            code.remove_prefix(1);
        }
        header_.code = code;
        if (types_ == NpyTypes::OfOperators) {
            if (std::none_of(std::begin(folder::kElementTypes), std::end(folder::kElementTypes),
                             [&](const auto& row) { return row.npyCode == code; })) {
                throw InputError("it holds elements ('{}') that no operator takes", Printable(descr));
            }
            return;
        }
        // Of ml_dtypes' small floats, e5m2 alone is saved as a floating type.
        if (types_ == NpyTypes::WithSmallFloats && (code == "V1" || code == "f1")) {
            header_.type = code == "f1" ? DataType::E5M2 : DataType::None;
            return;
        }
        const auto* known = std::find_if(std::begin(kNpyTypes), std::end(kNpyTypes),
                                         [&](const NpyType& entry) { return entry.code == code; });
        if (known == std::end(kNpyTypes)) {
            throw InputError(
                "it holds {}elements ('{}'), which the chip does not multiply; convert them with astype to "
                "float16, float32 or int8 (a bias: float32 or int32)",
                code == "f8" ? "float64 " : "", Printable(descr));
        }
        header_.type = known->type;
    }

    void Shape() {
        header_.shape.clear();
        Expect("(");
        while (!Take(")")) {
            uint64_t extent = 0;
            const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), extent);
            if (error != std::errc{}) {
                throw InputError("its header's shape is not a tuple of sizes");
            }
            text_.remove_prefix(static_cast<size_t>(end - text_.data()));
            header_.shape.push_back(extent);
            Take("L");  // As Python 2 wrote long integers.
            if (!Take(",")) {
                Expect(")");
                break;
            }
        }
    }

    std::string_view Quoted() {
        const char* quote = Take("\"") ? "\"" : "'";
        if (*quote == '\'') {
            Expect(quote);
        }
        const std::string_view content = text_.substr(0, text_.find(quote));
        text_.remove_prefix(content.size());
        Expect(quote);
        return content;
    }

    bool Take(std::string_view token) {
        text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
        if (text_.substr(0, token.size()) != token) {
            return false;
        }
        text_.remove_prefix(token.size());
        return true;
    }

    void Expect(std::string_view token) {
        if (!Take(token)) {
            throw InputError("its header is damaged: expected {} before '{}'", token, Printable(text_));
        }
    }

    static std::string Printable(std::string_view text) {
        std::string shown(text.substr(0, 20));
        std::replace_if(
            shown.begin(), shown.end(), [](unsigned char c) { return std::isprint(c) == 0; }, '?');
        return shown;
    }

    std::string_view text_;
    NpyTypes types_;
    NpyHeader header_;
};

std::string ReadHeaderBytes(std::istream& file, size_t count) {
    std::string bytes(count, '\0');
    if (!file.read(bytes.data(), static_cast<std::streamsize>(count))) {
        throw InputError("it is truncated inside its header");
    }
    return bytes;
}

}  // namespace

NpyHeader ReadNpyHeader(std::istream& file, NpyTypes types) {
    constexpr size_t kMaxHeaderBytes = size_t{1} << 20;
    for (const char expected : kNpyMagic) {
        if (ReadHeaderBytes(file, 1)[0] != expected) {
            throw InputError("it is not a .npy file: it does not start with numpy's magic string");
        }
    }
    const int major = static_cast<uint8_t>(ReadHeaderBytes(file, 2)[0]);
    if (major < 1 || major > 3) {
        throw InputError("it is in .npy format version {}; cubekit reads versions 1 to 3", major);
    }
    const std::string lengthBytes = ReadHeaderBytes(file, major == 1 ? 2 : 4);
    size_t length = 0;
    for (size_t i = 0; i < lengthBytes.size(); ++i) {
        length |= size_t{static_cast<uint8_t>(lengthBytes[i])} << 8 * i;
    }
    if (length > kMaxHeaderBytes) {
        throw InputError("its header claims {} bytes, past the limit of {}", length, kMaxHeaderBytes);
    }
    return DictionaryParser(ReadHeaderBytes(file, length), types).Parse();
}

std::string ElementsOf(const NpyHeader& header) {
    return header.type != DataType::None ? NameOf(header.type) : header.code == "V1" ? "opaque bytes" : header.code;
}

std::string_view NpyCodeOf(DataType type) {
    const auto* known = std::find_if(std::begin(kNpyTypes), std::end(kNpyTypes),
                                     [&](const NpyType& entry) { return entry.type == type; });
    return known->code;
}

std::string EncodeNpyHeader(std::string_view code, const std::vector<int64_t>& shape) {
    constexpr size_t kAlignment = 64;
    constexpr size_t kStart = kNpyMagic.size() + 4;
    const std::string dictionary = fmt::format("{{'descr': '<{}', 'fortran_order': False, 'shape': ({}{}), }}", code,
                                               fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
    const size_t length = ((kStart + dictionary.size()) / kAlignment + 1) * kAlignment - kStart;
    return std::string(kNpyMagic) + std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} +
           fmt::format("{:<{}}\n", dictionary, length - 1);
}

}  // namespace cubekit::tool
