// One step of a server: causal attention for a prompt and for two decoding requests at once, over a paged KV cache.
#include <cubekit/cubekit.hpp>

#include <algorithm>
#include <vector>

using namespace cubekit;

int main() {
    const std::vector<int32_t> queriesOf{40, 1, 1};
    const std::vector<int32_t> keysOf{40, 100, 7};
    const std::vector<int32_t> pagesOf{5, 2, -1, -1, /**/ 0, 6, 3, 1, /**/ 4, -1, -1, -1};  // Four for each sequence.
    const HeadsShape tokens{1, 8, 42, 64};  // The queries of all sequences lie end to end.
    const HeadsShape cache{7, 2, 32, 64};   // 7 pages of 32 keys. Four query heads share each of its heads.
    const MatrixShape tokenRows{tokens.length, tokens.heads * tokens.size};
    const MatrixShape cacheRows{cache.batch * cache.length, cache.heads * cache.size};

    // All scores are equal, and key j has the value j. So the query at position p gets p / 2.
    std::vector<float> hostV(cacheRows.Elements());
    std::vector<float> expected;
    for (size_t s = 0; s < keysOf.size(); ++s) {
        for (int32_t key = 0; key < keysOf[s]; ++key) {
            const size_t row = pagesOf[4 * s + key / cache.length] * cache.length + key % cache.length;
            std::fill_n(&hostV[row * cacheRows.columns], cacheRows.columns, static_cast<float>(key));
            if (key >= keysOf[s] - queriesOf[s]) {
                expected.insert(expected.end(), tokenRows.columns, static_cast<float>(key) / 2);
            }
        }
    }
    Device device;
    auto q = device.Upload<half>(std::vector<float>(tokenRows.Elements(), 1), tokenRows);
    auto k = device.Upload<half>(std::vector<float>(cacheRows.Elements(), 1), cacheRows);
    auto v = device.Upload<half>(hostV, cacheRows);
    auto out = device.Allocate<half>(tokenRows);
    auto queryLengths = device.Upload<int32_t>(queriesOf, {1, 3});
    auto keyLengths = device.Upload<int32_t>(keysOf, {1, 3});
    auto pageTable = device.Upload<int32_t>(pagesOf, {3, 4});

    AttentionOptions options;
    options.mask.isCausal = true;
    options.queryLengths = PackedLengths(queryLengths);
    options.keyLengths = PaddedLengths(keyLengths);
    options.pageTable = PagesIn(pageTable);
    const Status status = Attention(device, TokenMajor(q, tokens), TokenMajor(k, cache), TokenMajor(v, cache),
                                    TokenMajor(out, tokens), options);

    const bool isRight = status && device.DownloadAs<float>(out) == expected;
    fmt::print("{}, and the result is {}\n", status, isRight ? "right" : "wrong");
    return isRight ? 0 : 1;
}
