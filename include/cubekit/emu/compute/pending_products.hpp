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
    /// `target` names the accumulator, and whether it starts from zero.
    void Add(const HostKernels& kernels, const PanelProduct& target, const Factors& factors) {
        if (target.startsFromZero || target.c != product_.c || target.m != product_.m || target.n != product_.n ||
            target.isFloat != product_.isFloat) {
            Complete(kernels);
            Start(target);
        }
        const uint32_t words = target.isFloat ? factors.k : CeilDiv(factors.k, 2);
        for (uint32_t first = 0; first < words; first += mostWords_) {
            const uint32_t count = std::min(words - first, mostWords_);
            if (product_.words + count > mostWords_) {
                Complete(kernels);
            }
            kernels.pack(product_, factors, first, count);
        }
    }

    void Complete(const HostKernels& kernels) {
        if (product_.words != 0) {
            kernels.multiply(product_, lookahead.TakeLines());
            product_.words = 0;
            product_.startsFromZero = false;
        }
    }

    void Forget() { product_ = {}; }

    Lookahead lookahead;

private:
    void Start(const PanelProduct& target) {
        // With few rows, the time goes to the panel of B, which must then stay in the host's nearest caches.
        mostWords_ = target.m <= 2 * kFractalRows ? 2 * kFractalRows : PanelProduct::kMostWords;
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
    Mapping panels_;
};

}  // namespace cubekit::detail::emu
