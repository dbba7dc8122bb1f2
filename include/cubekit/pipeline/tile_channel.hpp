// Signals and tiles between a cube core and its two vector cores. These classes own the cross-core flags. The cube core
// and the vector cores all make the same signals and channels, in the same order.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/layout/basic_api.hpp"
#include "cubekit/layout/global_matrix.hpp"
#include "cubekit/pipeline/core_resources.hpp"

namespace cubekit {

/// One side posts and the other waits. A cube core's wait takes a post from each of its vector cores.
class CoreSignal {
public:
    /// The posts that may be ahead of their waits, which is what the chip's counter holds.
    static constexpr uint32_t kMaxPending = 15;

    CUBEKIT_DEVICE explicit CoreSignal(CoreResources& resources) : flag_(resources.TakeFlag()) {}

    /// Takes effect when the pipe has done its work so far.
    template <pipe_t kPipe>
    CUBEKIT_DEVICE void Post() const {
        AscendC::CrossCoreSetFlag<kWithinBlock, kPipe>(flag_);
    }

    /// Holds everything that is issued later.
    CUBEKIT_DEVICE void Wait() const { AscendC::CrossCoreWaitFlag(flag_); }

    /// Holds only that pipe, on a chip that can. All waits for one signal must name the same pipe.
    template <pipe_t kPipe>
    CUBEKIT_DEVICE void Wait() const {
        AscendC::CrossCoreWaitFlag<kWithinBlock, kPipe>(flag_);
    }

private:
    static constexpr uint8_t kWithinBlock = 2;

    uint16_t flag_;
};

enum class Direction : uint8_t { CubeToVector, VectorToCube };

/// The two vector cores of a block share a tile by its rows. This is the first row of the calling core's share.
CUBEKIT_DEVICE uint32_t FirstOwnRow(uint32_t rows) {
    return AscendC::GetSubBlockIdx() == 0 ? 0 : detail::CeilDiv(rows, 2);
}

/// The path that every separated chip has. direct_channel.hpp has the other.
struct ThroughGm {};

/// A ring of row-major slots in GM for each block. A slot's life is Claim, fill and Publish on the sender, and then
/// Await, read and Release on the receiver. Both vector cores take part in every step.
template <Direction kDirection, class T, uint32_t kSlots = 2, class Path = ThroughGm>
class TileChannel {
    static_assert(std::is_same_v<Path, ThroughGm>, "cubekit: a channel's path is ThroughGm or a DirectPath");
    static_assert(kSlots != 0 && kSlots <= CoreSignal::kMaxPending,
                  "cubekit: a ring has 1 to 15 tiles, which is what a cross-core counter holds");

public:
    /// For a launch of so many blocks, with slots of `rows` by `columns`.
    CUBEKIT_HOST_DEVICE static constexpr uint64_t WorkspaceBytes(uint32_t blocks, uint32_t rows, uint32_t columns) {
        return uint64_t{blocks} * kSlots * rows * columns * sizeof(T);
    }

    CUBEKIT_DEVICE TileChannel(CoreResources& resources, GM_ADDR workspace, uint32_t rows, uint32_t columns)
        : TileChannel(resources, workspace, rows, columns, detail::BlockIndex()) {}

    /// With the ring of that number. Blocks that name the same ring order their use of it themselves.
    CUBEKIT_DEVICE TileChannel(CoreResources& resources, GM_ADDR workspace, uint32_t rows, uint32_t columns,
                               uint32_t ring)
        : filled_(resources),
          freed_(resources),
          rows_(rows),
          columns_(columns),
          ring_(workspace + WorkspaceBytes(ring, rows, columns)) {}

    TileChannel(const TileChannel&) = delete;
    TileChannel& operator=(const TileChannel&) = delete;

    /// The sender waits for the last releases, since a flag left set would outlive the kernel.
    CUBEKIT_DEVICE ~TileChannel() {
        for (; unreleased_ != 0; --unreleased_) {
            freed_.Wait();
        }
    }

    /// Waits for a free slot, and returns its first `rows` by `columns`.
    CUBEKIT_DEVICE GlobalMatrix<T> Claim(uint32_t rows, uint32_t columns) {
        if (unreleased_ == kSlots) {
            freed_.Wait();
        } else {
            ++unreleased_;
        }
        return Next(rows, columns);
    }

    /// A cube core fills a slot with Fixpipe, and a vector core with copies from UB.
    CUBEKIT_DEVICE void Publish() const {
        filled_.Post<kDirection == Direction::CubeToVector ? detail::kFixPipe : PIPE_MTE3>();
    }

    CUBEKIT_DEVICE static uint32_t FirstOwnRow(uint32_t rows) { return cubekit::FirstOwnRow(rows); }

    CUBEKIT_DEVICE GlobalMatrix<T> Await(uint32_t rows, uint32_t columns) {
        filled_.Wait();
        return Next(rows, columns);
    }

    /// Frees the oldest slot when the copies that were issued so far have read it.
    CUBEKIT_DEVICE void Release() const { freed_.Post<PIPE_MTE2>(); }

private:
    CUBEKIT_DEVICE GlobalMatrix<T> Next(uint32_t rows, uint32_t columns) {
        CUBEKIT_REQUIRE_THAT(rows <= rows_ && columns <= columns_, Rule::SlotExtent, {rows, columns});
        const uint32_t slot = next_;
        next_ = (next_ + 1) % kSlots;
        return {ring_ + uint64_t{slot} * rows_ * columns_ * sizeof(T), rows, columns, columns_};
    }

    CoreSignal filled_;
    CoreSignal freed_;
    uint32_t rows_;
    uint32_t columns_;
    GM_ADDR ring_;
    uint32_t next_ = 0;
    uint32_t unreleased_ = 0;
};

/// The calling vector core's share, which may be empty.
template <class T>
CUBEKIT_DEVICE GlobalMatrix<T> OwnRows(const GlobalMatrix<T>& tile) {
    const uint32_t rows = AscendC::GetSubBlockIdx() == 0 ? detail::CeilDiv(tile.Rows(), 2) : tile.Rows() / 2;
    return tile.Tile(FirstOwnRow(tile.Rows()), 0, rows, tile.Columns());
}

}  // namespace cubekit
