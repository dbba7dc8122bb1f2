// PhiloxRandom: the generator Philox4x32 of Salmon, Moraes, Dror and Shaw. Each value of the counter gives four words.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/ascendc/950/advanced/lane_call.hpp"

namespace AscendC {

constexpr uint16_t PHILOX_KEY_SIZE = 2, PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];

/// dst is dense. Each of its rows starts `stride` words further on in the sequence.
struct PhiloxRandomParams {
    uint32_t stride;
    uint32_t row;
    uint32_t column;
};

}  // namespace AscendC

namespace cubekit::detail::emu::adv {

/// The sources are the word's place in the sequence, the key, and the two halves of the first counter.
template <uint32_t kRounds, bool kIsFloat>
Number PhiloxWord(const Number* x) {
    const auto place = static_cast<uint64_t>(x[0]);
    const auto key = static_cast<uint64_t>(x[1]);
    const uint64_t low = static_cast<uint64_t>(x[2]) + place / 4;
    const uint64_t high = static_cast<uint64_t>(x[3]) + (low < place / 4 ? 1 : 0);
    const auto lower = [](uint64_t word) { return static_cast<uint32_t>(word); };
    uint32_t words[4] = {lower(low), lower(low >> 32), lower(high), lower(high >> 32)};
    for (uint32_t round = 0; round < kRounds; ++round) {
        const uint64_t first = uint64_t{0xD2511F53} * words[0];
        const uint64_t second = uint64_t{0xCD9E8D57} * words[2];
        words[0] = lower(second >> 32) ^ words[1] ^ (lower(key) + round * 0x9E3779B9);
        words[1] = lower(second);
        words[2] = lower(first >> 32) ^ words[3] ^ (lower(key >> 32) + round * 0xBB67AE85);
        words[3] = lower(first);
    }
    return kIsFloat ? static_cast<Number>(words[place % 4] & 0x7fffff) * 0x1p-23L : words[place % 4];
}

template <uint32_t kRounds, class T>
void Philox(Steps& steps, const AscendC::LocalTensor<T>& dst, const AscendC::PhiloxKey& key,
            const AscendC::PhiloxCounter& counter, const AscendC::PhiloxRandomParams& shape) {
    static_assert(kRounds == 7 || kRounds == 10, "PhiloxRandom makes 7 or 10 rounds");
    static_assert(kIsOneOf<T, uint32_t, int32_t, float>, "PhiloxRandom gives uint32_t, int32_t or float");
    const auto joined = [](const uint32_t* words) { return static_cast<Number>(uint64_t{words[1]} << 32 | words[0]); };
    Source place(0);
    place.grid.addsIndex = true;
    place.grid.pitch = shape.stride;
    steps.Run(LanesOf(steps, {PhiloxWord<kRounds, kIsOneOf<T, float>>, 2 * kRounds}, {shape.row, shape.column}, dst,
                      {place, joined(key), joined(counter), joined(counter + 2)}));
}

}  // namespace cubekit::detail::emu::adv

namespace AscendC {

#define CUBEKIT_OPERANDS const LocalTensor<T>&dst, const PhiloxKey &philoxKey, const PhiloxCounter &philoxCounter

CUBEKIT_PLAIN_CALL(PhiloxRandom, (uint16_t kRounds = 7, class T), (CUBEKIT_OPERANDS, uint16_t count, CUBEKIT_CALLER), {
    CUBEKIT_TENSORS(dst);
    emu::adv::Philox<kRounds>(steps, dst, philoxKey, philoxCounter, {count, 1, count});
})

CUBEKIT_PLAIN_CALL(PhiloxRandom, (uint16_t kRounds = 7, class T),
                   (CUBEKIT_OPERANDS, const PhiloxRandomParams& params, CUBEKIT_CALLER), {
                       CUBEKIT_TENSORS(dst);
                       steps.RequireMultiple("column", params.column, PHILOX_COUNTER_SIZE);
                       steps.RequireMultiple("stride", params.stride, PHILOX_COUNTER_SIZE);
                       emu::ExpectRange(site, "PhiloxRandom", "stride", params.stride, params.column, UINT32_MAX);
                       emu::adv::Philox<kRounds>(steps, dst, philoxKey, philoxCounter, params);
                   })
#undef CUBEKIT_OPERANDS

}  // namespace AscendC
