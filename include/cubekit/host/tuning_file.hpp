// Reads the tables that `cubekit tune --out` writes. cubekit.hpp leaves this header out, so that only a program that
// loads a table compiles its reader.
#pragma once

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdio>
#include <cstring>
#include <limits>
#include <locale>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "cubekit/host/format.hpp"
#include "cubekit/host/json_value.hpp"
#include "cubekit/host/tuning_format.hpp"
#include "cubekit/tiler/weight_choice.hpp"

namespace cubekit {

/// A table that cannot be used. The message names the file, the line and the cause.
class TableError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

namespace detail {

inline constexpr size_t kMaxTableBytes = size_t{32} << 20;

/// Takes the members of one object, each once. Its members throw JsonError.
class ObjectReader {
public:
    using Kind = JsonValue::Kind;

    ObjectReader(const JsonValue& object, const char* name) : object_(object), name_(name) {
        Expect(object.kind == Kind::Object, object, name, "an object");
    }

    const JsonValue& Member(const char* key) {
        const auto found = std::find_if(object_.items.begin(), object_.items.end(),
                                        [&](const JsonValue& item) { return item.key == key; });
        if (found == object_.items.end()) {
            throw JsonError(object_.line, fmt::format("{} lacks the key '{}'", name_, key));
        }
        taken_.push_back(&*found);
        return *found;
    }

    template <class... Targets>
    void Read(const char* key, Targets&... targets) {
        const JsonValue& value = Member(key);
        if constexpr (sizeof...(targets) == 1) {
            Convert(value, key, targets...);
        } else {
            Expect(value.kind == Kind::Array && value.items.size() == sizeof...(targets), value, key,
                   fmt::format("an array of {} values", sizeof...(targets)));
            const JsonValue* item = value.items.data();
            (Convert(*item++, key, targets), ...);
        }
    }

    /// A key that nothing reads may be a misspelt one.
    void Finish() const {
        for (const JsonValue& item : object_.items) {
            if (std::find(taken_.begin(), taken_.end(), &item) == taken_.end()) {
                throw JsonError(item.line, fmt::format("{} has an unknown or repeated key '{}'", name_, item.key));
            }
        }
    }

    static void Expect(bool holds, const JsonValue& value, const char* name, const std::string& expected) {
        if (!holds) {
            throw JsonError(value.line,
                            fmt::format("{} should be {}{}", name, expected,
                                        value.text.empty() ? "" : fmt::format(", not '{:.40}'", value.text)));
        }
    }

private:
    template <class T>
    static void Convert(const JsonValue& value, const char* key, T& target) {
        if constexpr (std::is_same_v<T, std::string>) {
            Expect(value.kind == Kind::String, value, key, "a string");
            target = value.text;
        } else if constexpr (std::is_same_v<T, bool>) {
            Expect(value.kind == Kind::Boolean, value, key, "true or false");
            target = value.text == "true";
        } else if constexpr (std::is_same_v<T, double>) {
            std::istringstream digits(value.text);
            digits.imbue(std::locale::classic());
            Expect(value.kind == Kind::Number && digits >> target && target >= 0, value, key, "a time");
        } else if constexpr (std::is_enum_v<T>) {
            target = static_cast<T>(IndexIn(WordsFor(target), value, key));
        } else {
            target = static_cast<T>(Whole(value, key, std::min<uint32_t>(std::numeric_limits<T>::max(), kMaxExtent)));
        }
    }

    static size_t IndexIn(const std::vector<std::string>& words, const JsonValue& value, const char* key) {
        const auto found = std::find(words.begin(), words.end(), value.text);
        if (value.kind != Kind::String || found == words.end()) {
            std::string list;
            for (const std::string& word : words) {
                list += (list.empty() ? "one of " : ", ") + word;
            }
            Expect(false, value, key, list);
        }
        return static_cast<size_t>(found - words.begin());
    }

    static uint32_t Whole(const JsonValue& value, const char* key, uint32_t limit) {
        uint32_t number = 0;
        const char* end = value.text.data() + value.text.size();
        const auto [next, error] = std::from_chars(value.text.data(), end, number);
        Expect(value.kind == Kind::Number && error == std::errc{} && next == end && number <= limit, value, key,
               fmt::format("a whole number up to {}", limit));
        return number;
    }

    const JsonValue& object_;
    const char* name_;
    std::vector<const JsonValue*> taken_;
};

/// A problem with dense operands that has this key.
inline Problem ProblemOf(const TunedProduct& product) {
    const DataType sum = IsWidened(product.b, product.a) ? DataType::F32 : AccumulatorOf(product.a);
    Problem problem{product.shape,
                    {product.a, product.transposesA},
                    {product.b, product.transposesB, 0, product.formatB},
                    {product.c != DataType::None ? product.c : DataType::F16},
                    product.hasBias ? sum : DataType::None};
    problem.isGated = product.isGated;
    problem.groups = {product.grouping, product.products, /*sizes=*/sizeof(int64_t)};  // No plan reads the address.
    const bool isBatch = product.grouping == Grouping::Batch;
    if (isBatch && product.shared != SharedInput::A) {
        problem.a.groupStride = MatrixOf(Side::A, product.shape, problem.a).Elements();
    }
    if ((isBatch || product.grouping == Grouping::AlongM) && product.shared != SharedInput::B) {
        problem.b.groupStride = MatrixOf(Side::B, product.shape, problem.b).Elements();
    }
    if (product.isMx && IsSmallFloat(product.a)) {
        problem.scalesA.type = problem.scalesB.type = DataType::E8M0;
    }
    return problem;
}

inline bool HasQuantisedB(const TunedProduct& product) {
    return IsWidened(product.b, product.a) || (IsFp4(product.b) && !IsFp4(product.a));
}

/// What Gemm would choose for the product.
inline KernelChoice ChooseFor(const TunedProduct& product, const MatmulConfig& config, KernelRequest request,
                              WeightMethod method, const Chip& chip) {
    const Problem problem = ProblemOf(product);
    request.hasGraph = product.c == DataType::None;
    if (WidensBoth(product.a, product.b, chip.architecture) && request.nd2nz == Nd2Nz::None) {
        return ChooseForWeights(config, problem, {}, DataType::I8, chip, request, WeightMethod::Dequantise, nullptr);
    }
    if (!HasQuantisedB(product)) {
        return ChooseKernel(config, problem, chip, request);
    }
    WeightScales weights;
    if (!problem.IsScaled()) {
        const uint32_t size = weights.groupSize = product.isMx ? kMxBlock : product.groupSize;
        weights.scales = {0, product.isMx ? DataType::E8M0 : DataType::F16,
                          size != 0 ? CeilDiv(product.shape.k, size) : 1, product.shape.n};
    }
    return ChooseWeightKernel(config, problem, weights, chip, request, method);
}

/// The first rule that the entry's kernel would break on its own product.
inline Status ValidateEntry(const TuningEntry& entry, const Chip& chip) {
    const TunedProduct& product = entry.product;
    const TunedKernel& kernel = entry.kernel;
    const bool hasWeights = HasQuantisedB(product);
    const bool splits = kernel.schedule.split != KSplit::None;
    const Status status = FirstRefusal({
        {BitsOf(product.a) == 0 || BitsOf(product.b) == 0, RefuseTypes(Rule::InputTypes, product.a, product.b)},
        {hasWeights == (kernel.method == WeightMethod::Auto), {Rule::WeightMethod, {}, Field::weightMethod}},
        {kernel.method != WeightMethod::SplitActivations, ValidateSizes(kernel.tiling)},
    });
    return status ? FirstRefusal({ChooseFor(product, CFG_DYNAMIC, Pinning(kernel), kernel.method, chip).status,
                                  {splits && !hasWeights && !MaySplit(ProblemOf(product)), {Rule::UnsafeSplit}}})
                  : status;
}

inline TuningEntry ReadEntry(const JsonValue& value) {
    TuningEntry entry;
    ObjectReader members(value, "an entry");
    members.Read("name", entry.name);
    members.Read("modelled_us", entry.microseconds);
    members.Read("automatic_us", entry.automaticMicroseconds);
    ObjectReader product(members.Member("product"), "product");
    ForEachKeyOfProduct(entry.product, [&](const char* key, auto&... targets) { product.Read(key, targets...); });
    product.Finish();
    ObjectReader kernel(members.Member("kernel"), "kernel");
    ForEachKeyOfKernel(entry.kernel, [&](const char* key, auto&... targets) { kernel.Read(key, targets...); });
    kernel.Finish();
    members.Finish();
    return entry;
}

/// Throws JsonError if the table is damaged, and TableError if it is whole but not for this program.
inline TuningTable ReadTable(const JsonValue& root, const Chip& chip, const std::string& name) {
    const auto namesFormat = [](const JsonValue& item) { return item.key == "format" && item.text == kTableFormat; };
    if (std::none_of(root.items.begin(), root.items.end(), namesFormat)) {
        throw TableError(fmt::format("{} is no tuning table: its format is not '{}'", name, kTableFormat));
    }
    ObjectReader members(root, "the table");
    members.Member("format");
    uint32_t version = 0;
    members.Read("version", version);
    if (version > kTableVersion) {
        throw TableError(
            fmt::format("{} is a table of version {}, and this cubekit reads up to version {}; update "
                        "cubekit, or tune again",
                        name, version, kTableVersion));
    }
    ObjectReader::Expect(version != 0, members.Member("version"), "version", "at least 1");
    std::string soc;
    members.Read("soc", soc);
    if (!EqualIgnoringCase(soc.c_str(), chip.name)) {
        throw TableError(fmt::format("{0} was tuned for {1:.40}, and the chip is {2}; tune again with --soc {2}", name,
                                     soc, chip.name));
    }
    TuningTable table(chip);
    members.Read("timed_with", table.timedWith);
    const JsonValue& entries = members.Member("entries");
    ObjectReader::Expect(entries.kind == JsonValue::Kind::Array && entries.items.size() <= kMaxTableEntries, entries,
                         "entries", fmt::format("an array of up to {} objects", kMaxTableEntries));
    members.Finish();
    for (const JsonValue& value : entries.items) {
        const TuningEntry entry = ReadEntry(value);
        if (const Status status = ValidateEntry(entry, chip); !status) {
            throw JsonError(value.line, fmt::format("the kernel for {} cannot run: {}", entry.product.shape, status));
        }
        if (!table.Add(entry)) {
            throw JsonError(value.line, fmt::format("the product {} has an entry already", entry.product.shape));
        }
    }
    return table;
}

}  // namespace detail

/// A table from its text, as for one that is built into a program. `name` starts the messages. Throws TableError.
inline TuningTable ParseTuningTable(std::string_view text, const Chip& chip, const std::string& name = "the text") {
    try {
        return detail::ReadTable(detail::JsonParser::Parse(text), chip, name);
    } catch (const detail::JsonError& error) {
        throw TableError(fmt::format("{} is damaged, or no tuning table: {}", name, error.what()));
    }
}

/// Every entry is checked against the chip. Throws TableError.
inline TuningTable LoadTuningTable(const std::string& path, const Chip& chip) {
    const auto close = [](std::FILE* open) { std::fclose(open); };
    const std::unique_ptr<std::FILE, decltype(close)> file(std::fopen(path.c_str(), "rb"), close);
    std::string text;
    while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
        char block[4096];
        text.append(block, std::fread(block, 1, sizeof(block), file.get()));
        if (text.size() > detail::kMaxTableBytes) {
            throw TableError(fmt::format("{} is past a table's limit of {} MiB", path, detail::kMaxTableBytes >> 20));
        }
    }
    if (!file || std::ferror(file.get()) != 0) {
        throw TableError(fmt::format("{} cannot be read: {}", path, std::strerror(errno)));
    }
    return ParseTuningTable(text, chip, path);
}

}  // namespace cubekit
