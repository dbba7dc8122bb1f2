// The slots of L0C, and what orders each Mmad with the store of its tile: events, or the unit flag.
#pragma once

#include <cstdint>

#include "cubekit/config/cube_layout.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/fractal.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"

namespace cubekit::detail {

template <class ArchTag>
class AccumulatorRing {
    using HardEvent = AscendC::HardEvent;
    static constexpr bool kHasFixpipe = ArchTag::kValue.abilities.fixpipe;

public:
    /// What a slot was last claimed for.
    struct Use {
        const void* loop = nullptr;
        bool usesUnitFlag = false;
        bool isUnread = false;
    };

    CUBEKIT_DEVICE AccumulatorRing() {}  // NOLINT(modernize-use-equals-default): the attribute needs a body.
    CUBEKIT_DEVICE ~AccumulatorRing() { RestoreDirection(); }

    CUBEKIT_DEVICE void Open(CoreResources& resources, const Slots& slots) {
        buffer_.Open(resources, slots.count, slots.bytes);
        last_ = last_ < slots.count ? last_ : 0;
    }

    CUBEKIT_DEVICE void Close() {
        for (uint32_t slot = 0; slot < 2; ++slot) {
            OrderAfterUnitFlag(slot);
        }
        buffer_.Close();
        RestoreDirection();
    }

    /// The first slot for the next step. A pair of tiles takes both.
    CUBEKIT_DEVICE uint32_t Next(bool isPair) { return last_ = isPair ? 0 : buffer_.After(last_); }

    /// Under the unit flag, Fixpipe starts before the Mmad ends only if both go through the tile in one direction.
    CUBEKIT_DEVICE void SetDirection([[maybe_unused]] bool isRowMajor) {
        if constexpr (kHasFixpipe) {
            if (isRowMajor) {
                AscendC::SetMMRowMajor();
            } else {
                AscendC::SetMMColumnMajor();
            }
            isRowMajor_ = isRowMajor;
        }
    }

    /// Holds the cube unit until the slot's last tile is stored. With `continues`, that must be the same loop's.
    template <class T>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Claim(uint32_t slot, const Use& use, [[maybe_unused]] bool continues) {
        [[maybe_unused]] const Use& last = uses_[slot];
        CUBEKIT_REQUIRE_THAT(last.loop == nullptr || last.loop == use.loop || !(continues || last.isUnread),
                             Rule::AccumulatorTaken);
        if (!use.usesUnitFlag) {
            OrderAfterUnitFlag(slot);
        }
        buffer_.Claim(slot);
        uses_[slot] = use;
        return buffer_[slot].template ReinterpretCast<T>();
    }

    /// Orders `store(tile)`, which reads all of the tile, between the Mmads that use the slot.
    template <class T, class Store>
    CUBEKIT_DEVICE void Read(uint32_t slot, const AccumulatorTile<T>& tile, Store&& store) {
        uses_[slot].isUnread = false;
        if (tile.usesUnitFlag) {
            store(tile);
            return;
        }
        buffer_.HandOver(slot);
        store(tile);
        buffer_.Release(slot);
    }

    /// A tile that nobody read still holds its unit flags.
    template <class T>
    CUBEKIT_DEVICE void Discard(uint32_t slot, [[maybe_unused]] const AccumulatorTile<T>& tile) {
        buffer_.HandOver(slot);
        if constexpr (kHasFixpipe) {
            if (tile.usesUnitFlag) {
                AscendC::SetFixPipeConfig(tile.data, true);
            }
        }
        buffer_.Release(slot);
        uses_[slot].usesUnitFlag = uses_[slot].isUnread = false;
    }

private:
    /// No event follows a store under the unit flag, and an Mmad without that flag does not wait for it.
    CUBEKIT_DEVICE void OrderAfterUnitFlag(uint32_t slot) {
        if (uses_[slot].usesUnitFlag) {
            buffer_.Release(slot);
            uses_[slot].usesUnitFlag = false;
        }
    }

    /// The direction outlasts the kernel, and the next one expects the chip's default.
    CUBEKIT_DEVICE void RestoreDirection() {
        if (isRowMajor_) {
            SetDirection(false);
        }
    }

    StagedBuffer<uint8_t, AscendC::TPosition::CO1, kHasFixpipe ? HardEvent::M_FIX : HardEvent::M_V,
                 kHasFixpipe ? HardEvent::FIX_M : HardEvent::V_M>
        buffer_;
    Use uses_[2];
    uint32_t last_ = 0;
    bool isRowMajor_ = false;
};

}  // namespace cubekit::detail
