// Mmads whose arithmetic is put off until L0C is looked at.
#pragma once

#include <algorithm>
#include <cstdint>
#include <new>

#include "cubekit/emu/compute/host_kernels.hpp"
#include "cubekit/emu/memory/mapping.hpp"

namespace cubekit::detail::emu {

/// One Mmad has so short a K that the host would spend its time loading and storing the accumulator. So the factors of
/// Mmads that follow one another on one accumulator are copied, and multiplied together, in the same order. While
/// one pair of panels fills, the product of the pair before hides the host's wait for the next loads from GM.
class PendingProducts {
public:
    /// `target` names the accumulator, and whether it starts from zero. `largestStart` bounds the size of the integers
    /// that a new accumulator holds.
    void Add(const HostKernels& kernels, const PanelProduct& target, const Factors& factors, int64_t largestStart) {
        if (target.startsFromZero || target.c != product_.c || target.m != product_.m || target.n != product_.n ||
            target.isFloat != product_.isFloat) {
            Complete(kernels);
            Start(target);
            largestSum_ = largestStart;
        }
        // Integer sums that may saturate must do so after each Mmad, and are not put off.
        constexpr int64_t kLargestTerm = int64_t{255} * 255;
        largestSum_ += target.isFloat ? 0 : factors.k * kLargestTerm;
        const bool maySaturate = !target.isFloat && largestSum_ > INT32_MAX;
        const uint32_t words = target.isFloat ? factors.k : CeilDiv(factors.k, 2);
        for (uint32_t first = 0; first < words; first += mostWords_) {
            const uint32_t count = std::min(words - first, mostWords_);
            if (maySaturate || product_.words + count > mostWords_) {
                Seal(kernels);
            }
            kernels.pack(product_, factors, first, count);
        }
    }

    /// Multiplies for as long as it takes to ask for `lines`, if there is that much to do.
    void WorkWhileFetching(const HostKernels& kernels, Lines lines) {
        while (next_.strip < sealedStrips_ && !lines.AreFetched()) {
            MultiplyNextTile(kernels, lines);
        }
    }

    /// Before anything else reads or writes L0C.
    void Complete(const HostKernels& kernels) {
        Seal(kernels);
        FinishSealed(kernels);
        Forget();
    }

    void Forget() {
        product_ = {};
        sealedStrips_ = 0;
    }

private:
    void MultiplyNextTile(const HostKernels& kernels, Lines& lines) {
        next_ = (sealed_.isFloat ? kernels.multiplyFloats : kernels.multiplyIntegers)(sealed_, next_, lines);
    }

    void FinishSealed(const HostKernels& kernels) {
        for (Lines none; next_.strip < sealedStrips_;) {
            MultiplyNextTile(kernels, none);
        }
    }

    /// Takes the panels as they are for the next product, and turns to the other pair.
    void Seal(const HostKernels& kernels) {
        if (product_.words == 0) {
            return;
        }
        FinishSealed(kernels);
        sealed_ = product_;
        sealedStrips_ = CeilDiv(sealed_.n, kFractalRows);
        next_ = {};
        product_.words = 0;
        product_.startsFromZero = false;
        if (toOtherPair_ == 0) {
            FinishSealed(kernels);
        }
        product_.a += toOtherPair_;
        product_.b += toOtherPair_;
        toOtherPair_ = -toOtherPair_;
    }

    void Start(const PanelProduct& target) {
        // With few rows, the time goes to the panel of B, which must then stay in the host's nearest caches. Integers
        // saturate at a panel's end, which must not move with the rows.
        const bool hasFewRows = target.isFloat && target.m <= 2 * kFractalRows;
        mostWords_ = hasFewRows ? 2 * kFractalRows : PanelProduct::kMostWords;
        product_ = target;
        product_.stripWords = mostWords_ + kFractalRows;
        const uint64_t wordsOfA = uint64_t{target.m} * PanelProduct::kRowWords;
        const uint64_t wordsOfPair = wordsOfA + uint64_t{AlignUp(target.n, kFractalRows)} * product_.stripWords;
        toOtherPair_ = hasFewRows ? 0 : static_cast<int64_t>(wordsOfPair);
        const uint64_t bytes = (wordsOfPair + toOtherPair_) * sizeof(uint32_t);
        if (bytes > panels_.Bytes()) {
            Mapping larger(bytes);
            if (larger.Data() == nullptr) {
                throw std::bad_alloc();
            }
            panels_ = std::move(larger);
        }
        product_.a = reinterpret_cast<uint32_t*>(panels_.Data());
        product_.b = product_.a + wordsOfA;
    }

    PanelProduct product_;  ///< Its panels are filling.
    PanelProduct sealed_;   ///< Multiplied up to next_.
    uint32_t sealedStrips_ = 0;
    TilePosition next_;
    int64_t toOtherPair_ = 0;  ///< In words. 0 if there is only one pair.
    uint32_t mostWords_ = 0;
    int64_t largestSum_ = 0;
    Mapping panels_;
};

}  // namespace cubekit::detail::emu
