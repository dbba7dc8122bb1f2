// Mmads whose arithmetic is put off until L0C is looked at.
#pragma once

#include <algorithm>
#include <cstdint>
#include <new>

#include "cubekit/emu/compute/host_kernels.hpp"
#include "cubekit/emu/compute/lookahead.hpp"
#include "cubekit/emu/machine/mapping.hpp"

namespace cubekit::detail::emu {

/// One Mmad has so short a K that the host would spend its time loading and storing the accumulator. So the factors of
/// Mmads that follow one another on one accumulator are copied, and multiplied together, in the same order.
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
                Multiply(kernels);
            }
            kernels.pack(product_, factors, first, count);
        }
    }

    /// Before anything else reads or writes L0C.
    void Complete(const HostKernels& kernels) {
        Multiply(kernels);
        Forget();
    }

    void Forget() { product_ = {}; }

    Lookahead lookahead;

private:
    void Multiply(const HostKernels& kernels) {
        if (product_.words != 0) {
            kernels.multiply(product_, lookahead.TakeLines());
            product_.words = 0;
            product_.startsFromZero = false;
        }
    }

    void Start(const PanelProduct& target) {
        // With few rows, the time goes to the panel of B, which must then stay in the host's nearest caches. Integers
        // saturate at a panel's end, which must not move with the rows.
        mostWords_ = target.isFloat && target.m <= 2 * kFractalRows ? 2 * kFractalRows : PanelProduct::kMostWords;
        product_ = target;
        product_.stripWords = mostWords_ + kFractalRows;
        const uint64_t wordsOfA = uint64_t{target.m} * PanelProduct::kRowWords;
        const uint64_t bytes =
            (wordsOfA + uint64_t{AlignUp(target.n, kFractalRows)} * product_.stripWords) * sizeof(uint32_t);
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

    PanelProduct product_;
    uint32_t mostWords_ = 0;
    int64_t largestSum_ = 0;
    Mapping panels_;
};

}  // namespace cubekit::detail::emu
