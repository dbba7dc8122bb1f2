// NDDMA reads GM through a cache of its own, which only NdDmaDci empties. The emulator has no such cache, so this finds
// the copies that would get old bytes on the chip.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>

#include "cubekit/emu/check/footprint.hpp"
#include "cubekit/emu/control/findings.hpp"
#include "cubekit/emu/control/message.hpp"
#include "cubekit/emu/memory/poll_watch.hpp"

namespace cubekit::detail::emu {

/// It knows a read again only by the same bytes. The reference does not give the cache's lines.
class CopyCacheWatch {
public:
    CopyCacheWatch(FindingLog& findings, const CoreIdentity& core) : findings_(findings), core_(core) {}

    /// Call as a copy through the cache takes effect.
    void Read(const Description& copy) {
        if (copy.copyCacheEra != era_) {
            era_ = copy.copyCacheEra;
            reads_.clear();
            bytes_ = 0;
        }
        const Access& source = copy.accesses.front();
        const uint64_t size = std::max(source.pattern.Bytes(), kSmallestRead);
        Cached read{Footprint(source), size, 0, copy.site};
        if (size <= kCacheBytes) {
            read.bytes.ForEachRun(
                [&](uint64_t at, uint64_t count) { read.digest = read.digest * 31 + DigestOf(at, count); });
        }
        const auto earlier = std::find_if(reads_.begin(), reads_.end(), [&](const Cached& each) {
            return each.bytes.begin == read.bytes.begin && each.bytes.HasShapeOf(read.bytes);
        });
        if (earlier == reads_.end()) {
            reads_.push_back(read);
            for (bytes_ += size; bytes_ > kCacheBytes; reads_.pop_front()) {
                bytes_ -= reads_.front().size;
            }
        } else if (earlier->digest != read.digest) {
            findings_.Add(
                Severity::Warning, FindingKind::Race, copy.site, &core_,
                fmt::format("{} reads bytes of GM that have changed since the one at {} cached them, so the chip "
                            "may give the old ones; add NdDmaDci() before it",
                            copy.name, NameOf(earlier->site)),
                earlier->site);
        }
    }

private:
    static constexpr uint64_t kCacheBytes = 32 << 10;
    static constexpr uint64_t kSmallestRead = 128;

    struct Cached {
        Footprint bytes;
        uint64_t size;
        uint64_t digest;
        Location site;
    };

    FindingLog& findings_;
    CoreIdentity core_;
    std::deque<Cached> reads_;
    uint64_t bytes_ = 0;
    uint32_t era_ = 0;
};

}  // namespace cubekit::detail::emu
