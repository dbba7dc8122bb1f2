// The past accesses to one core's on-chip buffers, its own and those of the other cores in its group.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "cubekit/emu/check/core_order.hpp"
#include "cubekit/emu/check/record.hpp"

namespace cubekit::detail::emu {

class LocalHistory {
public:
    /// Calls `visit(earlier, byte)` for each access that conflicts with `access` and is not ordered before it. `visit`
    /// may add order. Lists are in the order of their epochs, so the search ends at the first record that is known.
    template <class Visit>
    void ForEachConflict(Space space, const Record& access, const CoreOrder& order, Visit&& visit) const {
        const Clock& clock = order.Known(access.pipe);
        for (const List& list : lists_[static_cast<uint8_t>(space)]) {
            const bool isOwn = list.core == order.Self();
            if ((!list.writes && access.use == Use::Read) ||
                (isOwn && list.pipe == Pipe::S && access.pipe == Pipe::S)) {
                continue;
            }
            for (auto earlier = list.records.rbegin();
                 earlier != list.records.rend() && !clock.Covers(earlier->stamp, order.Self()); ++earlier) {
                if (const uint64_t byte = FirstCommonByte(earlier->bytes, access.bytes); byte != kNoByte) {
                    visit(*earlier, byte);
                }
            }
        }
    }

    /// `order` is that of the core that makes the access.
    void Add(Space space, const Record& access, const CoreOrder& order) {
        List& list = ListFor(space, access);
        list.records.push_back(access);
        if (list.records.size() >= list.limit) {
            DropRepeats(list.records);
            if (list.records.size() > list.limit * 3 / 4) {
                Condenser::Run(list.records, order.Marks());
            }
            list.limit = NextCondensing(list.records.size());
        }
    }

    std::map<uint64_t, SharedNews> signals;  ///< By address in SSBuffer: what its last writer knew.

private:
    struct List {
        uint32_t core;
        Pipe pipe;
        bool writes;
        size_t limit;
        std::vector<Record> records;
    };

    List& ListFor(Space space, const Record& access) {
        const bool writes = access.use != Use::Read;
        std::vector<List>& lists = lists_[static_cast<uint8_t>(space)];
        for (List& list : lists) {
            if (list.core == access.stamp.core && list.pipe == access.pipe && list.writes == writes) {
                return list;
            }
        }
        return lists.emplace_back(List{access.stamp.core, access.pipe, writes, NextCondensing(0), {}});
    }

    std::vector<List> lists_[kSpaceCount];
};

}  // namespace cubekit::detail::emu
