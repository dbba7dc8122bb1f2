// The TileChannels whose slots lie in the receiver's own buffer, on a chip whose cores reach each other's. A wait here
// holds only the pipe that touches the slot, so the others run ahead.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/config/plan.hpp"
#include "cubekit/pipeline/tile_channel.hpp"
#include "cubekit/tile/950/group_copies.hpp"

namespace cubekit {

/// The last argument of such a channel.
template <class ArchTag = DefaultArch>
struct DirectPath {};

namespace detail {

/// The slots, and the flags that guard them. `kFilling` is the sender's pipe.
template <class T, class ArchTag, AscendC::TPosition kPosition, pipe_t kFilling>
class DirectRing {
    static_assert(ArchTag::kValue.abilities.groupPaths,
                  "cubekit: this chip has no path between a cube core and its vector cores, so tiles cross GM");

public:
    /// `spareBytes` follow the last slot.
    CUBEKIT_DEVICE DirectRing(CoreResources& resources, uint32_t slots, uint32_t slotBytes, uint32_t spareBytes,
                              [[maybe_unused]] CallSite site)
        : filled_(resources), freed_(resources), slots_(slots), slotElements_(ElementsIn<T>(slotBytes)) {
        CUBEKIT_CALLED_FROM(site);
        CUBEKIT_REQUIRE_THAT(slots != 0 && slots <= CoreSignal::kMaxPending, Rule::SlotCount, {slots});
        constexpr BufferBytes kCapacity = ArchTag::kValue.capacity;
        const uint64_t bytes = slotBytes != 0 ? uint64_t{slots} * slotBytes + spareBytes : 0;
        memory_ = resources.AllocateShared<T, kPosition>(bytes, kCapacity, site);
    }

    DirectRing(const DirectRing&) = delete;
    DirectRing& operator=(const DirectRing&) = delete;

    /// The sender waits for the last releases, since a flag left set would outlive the kernel. A wait on another pipe
    /// could take the release that an earlier Claim is waiting for.
    CUBEKIT_DEVICE ~DirectRing() {
        for (; unreleased_ != 0; --unreleased_) {
            freed_.Wait<kFilling>();
        }
    }

    CUBEKIT_DEVICE AscendC::LocalTensor<T> Claim() {
        if (unreleased_ == slots_) {
            freed_.Wait<kFilling>();
        } else {
            ++unreleased_;
        }
        return Next();
    }

    CUBEKIT_DEVICE void Publish() const { filled_.Post<kFilling>(); }

    template <pipe_t kReading>
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Await() {
        filled_.Wait<kReading>();
        return Next();
    }

    template <pipe_t kReading>
    CUBEKIT_DEVICE void Release() const {
        freed_.Post<kReading>();
    }

private:
    CUBEKIT_DEVICE AscendC::LocalTensor<T> Next() {
        const uint32_t slot = next_;
        next_ = (next_ + 1) % slots_;
        return memory_[static_cast<uint32_t>(slot * slotElements_)];
    }

    CoreSignal filled_;
    CoreSignal freed_;
    uint32_t slots_;
    uint64_t slotElements_;
    AscendC::LocalTensor<T> memory_;
    uint32_t next_ = 0;
    uint32_t unreleased_ = 0;
};

}  // namespace detail

/// From L0C to row-major slots at the top of both vector cores' UB. Each core gets its share of a tile's rows.
template <class T, uint32_t kSlots, class ArchTag>
class TileChannel<Direction::CubeToVector, T, kSlots, DirectPath<ArchTag>> {
public:
    /// A load of the last row's end reads up to so many bytes past it.
    static constexpr uint32_t kSpareBytes = detail::kSpareAfterSlots;

    /// In each vector core, for tiles of up to `rows` by `columns`.
    CUBEKIT_HOST_DEVICE static constexpr uint32_t SlotBytes(uint32_t rows, uint32_t columns) {
        return detail::FirstShareInUb<T>(rows) * detail::AlignUp(columns, kFractalRows) * uint32_t{sizeof(T)};
    }

    CUBEKIT_HOST_DEVICE static constexpr uint32_t UbBytes(uint32_t rows, uint32_t columns, uint32_t slots = kSlots) {
        return slots * SlotBytes(rows, columns) + kSpareBytes;
    }

    CUBEKIT_DEVICE TileChannel(CoreResources& resources, uint32_t rows, uint32_t columns, uint32_t slots = kSlots,
                               CallSite site = CallSite::Here())
        : ring_(resources, slots, SlotBytes(rows, columns), kSpareBytes, site),
          rows_(rows),
          pitch_(detail::AlignUp(columns, kFractalRows)) {}

    /// Fixpipe waits for a free slot, fills it and publishes it.
    template <class Accumulator>
    CUBEKIT_DEVICE void Send(const AccumulatorTile<Accumulator>& tile) {
        CUBEKIT_REQUIRE_THAT(tile.rows <= rows_ && tile.columns <= pitch_, Rule::SlotExtent, {tile.rows, tile.columns});
        CUBEKIT_WORKS_ON("channel");
        ShareOutInUb(tile, ring_.Claim(), pitch_);
        ring_.Publish();
    }

    // The same in steps, for a slot that takes a row of tiles side by side. The receiver gives Await the same pitch.

    /// `pitch` is a multiple of 16, up to the channel's columns.
    CUBEKIT_DEVICE void Claim(uint32_t pitch) {
        CUBEKIT_REQUIRE_THAT(pitch % kFractalRows == 0 && pitch <= pitch_, Rule::SlotExtent, {rows_, pitch});
        claimed_ = ring_.Claim();
        claimedPitch_ = pitch;
    }

    /// Puts a tile at its own column.
    template <class Accumulator>
    CUBEKIT_DEVICE void Put(const AccumulatorTile<Accumulator>& tile) const {
        CUBEKIT_REQUIRE_THAT(tile.row == 0 && tile.rows <= rows_ && tile.column + tile.columns <= claimedPitch_,
                             Rule::SlotExtent, {tile.row + tile.rows, tile.column + tile.columns});
        CUBEKIT_WORKS_ON("channel");
        ShareOutInUb(tile, claimed_[tile.column], claimedPitch_);
    }

    CUBEKIT_DEVICE void Publish() const { ring_.Publish(); }

    /// The first row of the calling vector core's share.
    CUBEKIT_DEVICE static uint32_t FirstOwnRow(uint32_t rows) {
        return AscendC::GetSubBlockIdx() == 0 ? 0 : detail::FirstShareInUb<T>(rows);
    }

    /// Returns the calling core's share of a tile of `rows` by `columns`, which may be empty. A pitch of 0 is Send's.
    template <pipe_t kPipe = PIPE_V>
    CUBEKIT_DEVICE LocalMatrix<T> Await(uint32_t rows, uint32_t columns, uint32_t pitch = 0) {
        CUBEKIT_REQUIRE_THAT(rows <= rows_ && columns <= pitch_, Rule::SlotExtent, {rows, columns});
        const uint32_t first = detail::FirstShareInUb<T>(rows);
        return {ring_.template Await<kPipe>(), AscendC::GetSubBlockIdx() == 0 ? first : rows - first, columns,
                pitch != 0 ? pitch : pitch_};
    }

    /// Frees the oldest slot when that pipe has done its work so far.
    template <pipe_t kPipe = PIPE_V>
    CUBEKIT_DEVICE void Release() const {
        ring_.template Release<kPipe>();
    }

private:
    detail::DirectRing<T, ArchTag, AscendC::TPosition::VECCALC, detail::kFixPipe> ring_;
    uint32_t rows_;
    uint32_t pitch_;
    AscendC::LocalTensor<T> claimed_;
    uint32_t claimedPitch_ = 0;
};

/// From UB to NZ slots at the top of the cube core's L1, where the main loop takes them as resident operands. Both
/// vector cores take part in every step, and each fills a part of the slot with CopyStripsToL1.
template <class T, uint32_t kSlots, class ArchTag>
class TileChannel<Direction::VectorToCube, T, kSlots, DirectPath<ArchTag>> {
public:
    /// The rows of a strip. A load that transposes takes squares of fractals.
    CUBEKIT_HOST_DEVICE static constexpr uint32_t PitchFor(uint32_t rows) {
        return detail::AlignUp(rows, detail::Max(kFractalRows, detail::kBlockElements<T>));
    }

    CUBEKIT_HOST_DEVICE static constexpr uint32_t SlotBytes(uint32_t rows, uint32_t columns) {
        return PitchFor(rows) * detail::CeilDiv(columns, detail::kBlockElements<T>) * kBlockBytes;
    }

    CUBEKIT_DEVICE TileChannel(CoreResources& resources, uint32_t rows, uint32_t columns, uint32_t slots = kSlots,
                               CallSite site = CallSite::Here())
        : ring_(resources, slots, SlotBytes(rows, columns), 0, site), slotBytes_(SlotBytes(rows, columns)) {}

    /// MTE3 waits for a free slot. Returns it as a matrix of `rows` by `columns`.
    CUBEKIT_DEVICE LocalMatrix<T> Claim(uint32_t rows, uint32_t columns) { return View(ring_.Claim(), rows, columns); }

    CUBEKIT_DEVICE void Publish() const { ring_.Publish(); }

    /// MTE1 waits for the slot.
    CUBEKIT_DEVICE LocalMatrix<T> Await(uint32_t rows, uint32_t columns) {
        return View(ring_.template Await<PIPE_MTE1>(), rows, columns);
    }

    /// Frees the oldest slot when the loads that were issued so far have read it.
    CUBEKIT_DEVICE void Release() const { ring_.template Release<PIPE_MTE1>(); }

private:
    CUBEKIT_DEVICE LocalMatrix<T> View(const AscendC::LocalTensor<T>& slot, uint32_t rows, uint32_t columns) const {
        CUBEKIT_REQUIRE_THAT(SlotBytes(rows, columns) <= slotBytes_, Rule::SlotExtent, {rows, columns});
        return {slot, rows, columns, PitchFor(rows), false, detail::kBlockElements<T>};
    }

    detail::DirectRing<T, ArchTag, AscendC::TPosition::A1, PIPE_MTE3> ring_;
    uint32_t slotBytes_;
};

}  // namespace cubekit
