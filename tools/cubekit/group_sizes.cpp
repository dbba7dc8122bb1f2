#include "tools/cubekit/group_sizes.hpp"

#include <charconv>

#include "tools/cubekit/matrix_file.hpp"
#include "tools/cubekit/options.hpp"

namespace cubekit::tool {
namespace {

void ExpectFewGroups(uint64_t count) {
    if (count == 0 || count > kMaxGroups) {
        throw InputError("--groups gives {} groups, outside 1 to {}", count, kMaxGroups);
    }
}

std::vector<int64_t> SizesInList(const std::string& text) {
    const char* at = text.data();
    const char* end = at + text.size();
    const auto take = [&](char sign) {
        const bool isThere = at != end && *at == sign;
        at += isThere ? 1 : 0;
        return isThere;
    };
    const auto refusal = [&] {
        return InputError("--groups takes sizes such as 70,0,30 or 4x25, or a .npy file, not '{}'", text);
    };
    const auto number = [&] {
        uint32_t value = 0;
        const auto [next, error] = std::from_chars(at, end, value);
        if (error != std::errc{}) {
            throw refusal();
        }
        at = next;
        return value;
    };
    std::vector<int64_t> sizes;
    do {
        const uint32_t first = number();
        const bool repeats = take('x');
        const uint64_t count = sizes.size() + (repeats ? first : 1);
        ExpectFewGroups(count);
        sizes.resize(count, repeats ? number() : first);
    } while (take(','));
    if (at != end) {
        throw refusal();
    }
    return sizes;
}

std::vector<int64_t> SizesInFile(const std::string& path) {
    const InputFile file("--groups", path);
    const std::optional<NpyHeader>& header = file.Header();
    if (!header || header->shape.size() != 1 || (header->type != DataType::I64 && header->type != DataType::I32)) {
        throw InputError("{}: the sizes are a .npy array of int64 or int32, with one dimension", file.Label());
    }
    ExpectFewGroups(header->shape[0]);
    const auto readAs = [&](auto zero) {
        std::vector<decltype(zero)> sizes(header->shape[0]);
        file.ReadInto(reinterpret_cast<uint8_t*>(sizes.data()));
        return std::vector<int64_t>(sizes.begin(), sizes.end());
    };
    return header->type == DataType::I64 ? readAs(int64_t{}) : readAs(int32_t{});
}

}  // namespace

std::vector<int64_t> ReadGroupSizes(const std::string& text, uint32_t extent, char axis) {
    const bool isList = text.find_first_not_of("0123456789,x- ") == std::string::npos;
    std::vector<int64_t> sizes = isList ? SizesInList(text) : SizesInFile(text);
    int64_t sum = 0;
    for (size_t i = 0; i < sizes.size(); ++i) {
        if (sizes[i] < 0 || sizes[i] > extent) {
            throw InputError("--groups: group {} has the size {}, and {} is {}", i, sizes[i], axis, extent);
        }
        sum += sizes[i];
    }
    if (sum != extent) {
        throw InputError("--groups: the sizes add up to {}, and {} is {}", sum, axis, extent);
    }
    return sizes;
}

}  // namespace cubekit::tool
