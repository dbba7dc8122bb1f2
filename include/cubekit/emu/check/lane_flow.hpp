// How the bytes of registers feed one another within a vector function. Each result is a new *value*, with edges from
// the values that it was made of. Junk follows the edges forwards as they are added. At the function's end they are
// followed backwards from the stores, to find the bytes of each load that matter: a load has no mask, so its last lanes
// often hold a neighbour's data, which nothing uses.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "cubekit/emu/compute/byte_set.hpp"
#include "cubekit/emu/memory/origin.hpp"

namespace cubekit::detail::emu {

class LaneFlow {
public:
    using Value = uint32_t;
    /// An origin for each byte, as in the shadow of a buffer.
    using Shadow = std::array<uint8_t, kRegisterBytes>;

    /// Stands for all values that come from no load and hold no junk.
    static constexpr Value kConstant = 0;

    /// For a new function. The tags of earlier ones then count as constant.
    void Reset() {
        ++serial_;
        nodes_.assign(1, {});
        edges_.clear();
        sets_.assign(1, ByteSet::All());
        maps_.clear();
        shadows_.resize(1);
        roots_.clear();
    }

    Value ValueOf(uint64_t tag) const { return tag >> 32 == serial_ ? static_cast<Value>(tag) : kConstant; }
    uint64_t TagOf(Value value) const { return value == kConstant ? kConstantTag : serial_ << 32 | value; }
    Value Count() const { return static_cast<Value>(nodes_.size()); }

    /// Starts the value that the next edges lead to.
    Value Begin(bool isLoaded = false) {
        nodes_.push_back({static_cast<uint32_t>(edges_.size()), 0, isLoaded});
        return Count() - 1;
    }

    /// Returns its tag.
    uint64_t End() {
        const Node& node = nodes_.back();
        if (node.firstEdge == edges_.size() && node.shadow == 0 && !node.isLoaded) {
            nodes_.pop_back();
            return kConstantTag;
        }
        return TagOf(Count() - 1);
    }

    /// Within each of `lanes`, the bytes `reads` of `from` feed the bytes `writes`. Both are patterns of eight bytes.
    void FeedLanes(Value from, const ByteSet& lanes, uint32_t width, uint8_t reads = 0xff, uint8_t writes = 0xff) {
        if (from != kConstant) {
            AddEdge({from, IndexOf(lanes), Edge::Kind::Lanes, reads, writes, static_cast<uint16_t>(width), 0});
        }
    }

    /// The usual case as a whole: the tag of a value each of whose lanes is made of the same lanes of two others. A
    /// chain of such steps with one source each is one value.
    uint64_t Combine(Value a, Value b, uint32_t width) {
        const Value only = a == kConstant ? b : b == kConstant || b == a ? a : kConstant;
        if (only != kConstant ? nodes_[only].width == width : a == b) {
            return TagOf(only);
        }
        Begin();
        nodes_.back().width = static_cast<uint8_t>(width);
        for (const Value from : {a, b != a ? b : kConstant}) {
            if (from != kConstant) {
                AddEdge({from, 0, Edge::Kind::Lanes, 0xff, 0xff, static_cast<uint16_t>(width), 0});
            }
        }
        return TagOf(Count() - 1);
    }

    /// Those of `bytes` that lie in the i-th group of `from` feed the i-th result.
    void FeedGroups(Value from, const ByteSet& bytes, uint32_t groupBytes, uint32_t resultBytes) {
        if (from != kConstant) {
            AddEdge({from, IndexOf(bytes), Edge::Kind::Groups, 0, 0, static_cast<uint16_t>(groupBytes),
                     static_cast<uint16_t>(resultBytes)});
        }
    }

    void FeedMapped(Value first, Value second, const LaneMap& map) {
        const auto index = static_cast<uint32_t>(maps_.size());
        const auto width = static_cast<uint16_t>(map.width);
        if (first != kConstant || second != kConstant) {
            maps_.insert(maps_.end(), map.from, map.from + map.count);
        }
        if (first != kConstant) {
            AddEdge({first, index, Edge::Kind::Mapped, 0, 0, width, 0});
        }
        if (second != kConstant) {
            AddEdge({second, index, Edge::Kind::Mapped, 0, 0, width, static_cast<uint16_t>(map.count)});
        }
    }

    /// Null if the value has no junk.
    const uint8_t* ShadowOf(Value value) const {
        return nodes_[value].shadow != 0 ? shadows_[nodes_[value].shadow].data() : nullptr;
    }

    /// Of the latest value. It may move the shadows of the others.
    uint8_t* OwnShadow() {
        if (nodes_.back().shadow == 0) {
            nodes_.back().shadow = static_cast<uint32_t>(shadows_.size());
            shadows_.emplace_back();
        }
        return shadows_.back().data();
    }

    /// These bytes leave the registers, or choose an address.
    void Need(Value value, const ByteSet& bytes) {
        if (value != kConstant) {
            roots_.push_back({value, IndexOf(bytes)});
        }
    }

    /// Call at the end, before Needed.
    void Solve() {
        needed_.assign(nodes_.size(), {});
        for (const Root& root : roots_) {
            needed_[root.value] = needed_[root.value] | sets_[root.set];
        }
        size_t edge = edges_.size();
        for (size_t value = nodes_.size(); value-- != 0;) {
            while (edge > nodes_[value].firstEdge) {
                const Edge& last = edges_[--edge];
                needed_[last.from] = needed_[last.from] | SourcesOf(last, needed_[value]);
            }
        }
    }

    const ByteSet& Needed(Value value) const { return needed_[value]; }

    /// Whether `value` was made of a loaded value from `first` to `last`. True, too, if that takes too long to tell.
    bool DependsOnLoad(Value value, Value first, Value last) {
        constexpr uint32_t kMostSteps = 4096;
        visits_.resize(nodes_.size());
        ++search_;
        pending_.assign(1, value);
        for (uint32_t step = 0; !pending_.empty(); ++step) {
            const Value next = pending_.back();
            pending_.pop_back();
            if ((nodes_[next].isLoaded && next >= first && next <= last) || step == kMostSteps) {
                return true;
            }
            const size_t end = next + 1 < nodes_.size() ? nodes_[next + 1].firstEdge : edges_.size();
            for (size_t edge = nodes_[next].firstEdge; edge < end; ++edge) {
                if (const Value from = edges_[edge].from; from >= first && visits_[from] != search_) {
                    visits_[from] = search_;
                    pending_.push_back(from);
                }
            }
        }
        return false;
    }

private:
    struct Node {
        uint32_t firstEdge = 0;
        uint32_t shadow = 0;
        bool isLoaded = false;
        uint8_t width = 0;  ///< Of its lanes, if Combine made it.
    };

    struct Edge {
        enum class Kind : uint8_t { Lanes, Groups, Mapped };

        Value from;
        uint32_t index;  ///< Of its set, or of its map's first lane.
        Kind kind;
        uint8_t reads;
        uint8_t writes;
        uint16_t width;  ///< Of a lane or a group.
        uint16_t extra;  ///< The bytes of a group's result, or the number that a map gives to this source's first lane.
    };

    struct Root {
        Value value;
        uint32_t set;
    };

    uint32_t IndexOf(const ByteSet& set) {
        if (set.IsAll()) {
            return 0;
        }
        if (!(set == sets_.back())) {
            sets_.push_back(set);
        }
        return static_cast<uint32_t>(sets_.size() - 1);
    }

    void AddEdge(const Edge& edge) {
        edges_.push_back(edge);
        if (nodes_[edge.from].shadow != 0) {
            SpreadJunk(edge);
        }
    }

    /// Calls `visit(source, result)` with the first bytes of each pair of lanes that a map joins.
    template <class Visit>
    void ForEachMapped(const Edge& edge, const Visit& visit) const {
        const int count = int{kRegisterBytes} / edge.width;
        for (int lane = 0; lane < count; ++lane) {
            const int from = maps_[edge.index + static_cast<uint32_t>(lane)] - edge.extra;
            if (from >= 0 && from < count) {
                visit(static_cast<uint32_t>(from * edge.width), static_cast<uint32_t>(lane * edge.width));
            }
        }
    }

    /// The bytes of the edge's source that feed `results`.
    ByteSet SourcesOf(const Edge& edge, const ByteSet& results) const {
        ByteSet sources;
        if (edge.kind == Edge::Kind::Lanes) {
            const ByteSet fed = results & sets_[edge.index] & ByteSet::Repeating(edge.writes);
            sources = (fed.IsAll() ? fed : fed.Lanes(edge.width)) & ByteSet::Repeating(edge.reads);
        } else if (edge.kind == Edge::Kind::Mapped) {
            ForEachMapped(edge,
                          [&](uint32_t from, uint32_t to) { sources.AddBits(from, results.Bits(to, edge.width)); });
        } else {
            for (uint32_t from = 0, to = 0; from < kRegisterBytes; from += edge.width, to += edge.extra) {
                if (results.Next(to) < to + edge.extra) {
                    sources = sources | ByteSet::Range(from, from + edge.width);
                }
            }
            sources = sources & sets_[edge.index];
        }
        return sources;
    }

    void SpreadJunk(const Edge& edge) {
        const Shadow source = shadows_[nodes_[edge.from].shadow];
        const auto mark = [&](uint32_t byte, uint8_t id) {
            if (id != 0) {
                uint8_t& own = OwnShadow()[byte];
                own = own != 0 ? own : id;
            }
        };
        if (edge.kind == Edge::Kind::Mapped) {
            ForEachMapped(edge, [&](uint32_t from, uint32_t to) {
                for (uint32_t i = 0; i < edge.width; ++i) {
                    mark(to + i, source[from + i]);
                }
            });
            return;
        }
        const bool isLanes = edge.kind == Edge::Kind::Lanes;
        const ByteSet reads = sets_[edge.index] & ByteSet::Repeating(isLanes ? edge.reads : 0xff);
        const ByteSet writes = ByteSet::Repeating(isLanes ? edge.writes : 0xff);
        const uint32_t resultBytes = isLanes ? edge.width : edge.extra;
        for (uint32_t from = 0, to = 0; from < kRegisterBytes; from += edge.width, to += resultBytes) {
            uint8_t id = 0;
            for (uint32_t i = from; i < from + edge.width && id == 0; ++i) {
                id = reads.Has(i) ? source[i] : 0;
            }
            for (uint32_t i = to; i < to + resultBytes && id != 0; ++i) {
                mark(i, writes.Has(i) ? id : 0);
            }
        }
    }

    uint64_t serial_ = 0;
    std::vector<Node> nodes_;
    std::vector<Edge> edges_;
    std::vector<ByteSet> sets_;
    std::vector<int16_t> maps_;
    std::vector<Shadow> shadows_;  ///< The first is not used.
    std::vector<Root> roots_;
    std::vector<ByteSet> needed_;
    std::vector<uint64_t> visits_;  ///< For each value, the last search that reached it.
    std::vector<Value> pending_;
    uint64_t search_ = 0;
};

}  // namespace cubekit::detail::emu
