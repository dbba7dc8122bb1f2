// The requests in attention's tables, and their modelled times.
#pragma once

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include "cubekit/emu/timing/dry_run.hpp"
#include "cubekit/emu/timing/profiling.hpp"
#include "cubekit/host/attention.hpp"
#include "cubekit/host/format.hpp"

namespace cubekit::benchmarks::attention {

/// So many sequences with these lengths.
struct Requests {
    uint32_t count;
    uint32_t queries;
    uint32_t keys;
};

struct Workload {
    std::vector<Requests> batch;
    uint32_t heads;
    uint32_t keyHeads;
    uint32_t size;
    AttentionMask mask{};
    /// With pages, the operands are token-major and the queries packed. With 0 they are dense and head-major.
    uint32_t pageKeys = 128;
};

template <class ArchTag>
void LaunchAttention(const Workload& work) {
    std::vector<int32_t> queries;
    std::vector<int32_t> keys;
    for (const Requests& requests : work.batch) {
        queries.insert(queries.end(), requests.count, static_cast<int32_t>(requests.queries));
        keys.insert(keys.end(), requests.count, static_cast<int32_t>(requests.keys));
    }
    const auto sequences = static_cast<uint32_t>(keys.size());
    const auto longest = static_cast<uint32_t>(*std::max_element(keys.begin(), keys.end()));
    const bool isPaged = work.pageKeys != 0;
    std::vector<int32_t> pages(isPaged ? sequences * detail::CeilDiv(longest, work.pageKeys) : 0);
    std::iota(pages.begin(), pages.end(), 0);
    const auto pageCount = static_cast<uint32_t>(pages.size());
    const auto tokens = static_cast<uint32_t>(std::accumulate(queries.begin(), queries.end(), 0));
    const HeadsShape ofQueries{isPaged ? 1 : sequences, work.heads, isPaged ? tokens : tokens / sequences, work.size};
    const HeadsShape ofKeys{isPaged ? pageCount : sequences, work.keyHeads, isPaged ? work.pageKeys : longest,
                            work.size};

    const Device device;
    std::vector<Matrix<half>> memory;
    std::vector<HeadsView<half>> views;
    for (const HeadsShape shape : {ofQueries, ofKeys, ofKeys, ofQueries}) {
        memory.push_back(device.Allocate<half>({shape.batch * shape.heads * shape.length, shape.size}));
        views.push_back(isPaged ? TokenMajor(memory.back(), shape) : HeadMajor(memory.back(), shape));
    }
    const Matrix<int32_t> queryList = device.Upload<int32_t>(queries, {1, sequences});
    const Matrix<int32_t> keyList = device.Upload<int32_t>(keys, {1, sequences});
    const Matrix<int32_t> table = device.Upload<int32_t>(pages, {sequences, pageCount / sequences});
    AttentionOptions options{work.mask};
    if (isPaged) {
        options.queryLengths = PackedLengths(queryList);
        options.keyLengths = PaddedLengths(keyList);
        options.pageTable = PagesIn(table);
    }
    const Status status = Attention<ArchTag>(device, views[0], views[1], views[2], views[3], options);
    if (!status) {
        throw std::runtime_error(fmt::format("attention cannot be timed; its status is {}", status));
    }
}

template <class ArchTag>
detail::emu::Recording RecordAttention(const Workload& work, const testing::Settings& settings) {
    detail::emu::DryRun run(settings);
    LaunchAttention<ArchTag>(work);
    if (!run.recordings.at(0).IsComplete()) {
        throw std::runtime_error("attention has too many instructions to be timed");
    }
    return std::move(run.recordings.at(0));
}

/// The headings of what TimedColumns gives.
inline constexpr const char* kAttentionColumns =
    "| Sequences x queries x keys | Heads / KV heads x size | Mask | Page | Warm, us | Cold, us | Roofline, us "
    "| Against it |";

/// A row of the table, without its line's end.
inline std::string TimedColumns(const Workload& work, const detail::emu::Recording& recording) {
    double scores = 0;  // Of one head, without the masked ones.
    double keys = 0;    // That some query sees.
    bool decodes = false;
    std::string batch;
    for (const Requests& requests : work.batch) {
        const int64_t first = int64_t{requests.keys} - requests.queries;
        for (int64_t position = first; position < requests.keys; ++position) {
            scores += requests.count * work.mask.SeenBy(position, position, requests.keys).Count();
        }
        keys += requests.count * work.mask.SeenBy(first, requests.keys - 1, requests.keys).Count();
        decodes = decodes || requests.queries == 1;
        batch += fmt::format("{}{} x {} x {}", batch.empty() ? "" : " and ", requests.count, requests.queries,
                             requests.keys);
    }
    const Chip& chip = *recording.chip;
    const detail::ChipTiming timing = detail::TimingOf(chip);
    const double cube = scores * work.heads * 2 * work.size / timing.halfMacs / chip.cubeCores / timing.megahertz;
    const double cache = keys * work.keyHeads * 2 * work.size * sizeof(half) / timing.hbmGigabytesPerSecond / 1000;
    const double warm = ProfileOf(recording).microseconds;
    const double cold = ProfileOf(recording, testing::L2State::Cold).microseconds;
    const std::string mask = work.mask.window != 0 ? fmt::format("window of {}", work.mask.window)
                             : work.mask.isCausal  ? "causal"
                                                   : "none";
    const std::string roofline = decodes ? fmt::format("{:.1f}, HBM | {:.2f} times", cache, cold / cache)
                                         : fmt::format("{:.1f}, cube | {:.1f}% of the peak", cube, 100 * cube / warm);
    return fmt::format("| {} | {} / {} x {} | {} | {} | {:.1f} | {:.1f} | {} |", batch, work.heads, work.keyHeads,
                       work.size, mask, work.pageKeys != 0 ? std::to_string(work.pageKeys) : "none", warm, cold,
                       roofline);
}

inline std::vector<Workload> AttentionWorkloads() {
    constexpr AttentionMask kCausal{true};
    return {
        {{{1, 177, 512}}, 8, 8, 128},
        {{{1, 177, 512}}, 8, 8, 128, kCausal},
        {{{1, 1024, 1024}}, 8, 8, 128},
        {{{1, 1024, 1024}}, 8, 8, 128, kCausal},
        {{{4, 512, 512}}, 16, 16, 128},
        {{{4, 512, 512}}, 16, 16, 128, kCausal},
        {{{1, 1024, 1024}}, 32, 8, 128},
        {{{1, 1024, 1024}}, 32, 8, 128, kCausal},
        {{{1, 4096, 4096}}, 32, 8, 128},
        {{{1, 4096, 4096}}, 32, 8, 128, kCausal},
        {{{1, 4096, 4096}}, 32, 32, 128},
        {{{1, 4096, 4096}}, 32, 32, 128, kCausal},
        {{{1, 4096, 4096}}, 32, 32, 128, {}, 0},
        {{{1, 4096, 4096}}, 32, 8, 128, {true, 1024}},
        {{{1, 4096, 4096}}, 16, 16, 64, {}, 0},
        {{{1, 4096, 4096}}, 16, 16, 256, {}, 0},
        {{{1, 512, 2048}, {16, 1, 2048}}, 32, 8, 128, kCausal},
        {{{1, 1, 1024}}, 8, 8, 128},
        {{{8, 1, 4096}}, 32, 8, 128},
        {{{8, 1, 4096}}, 32, 8, 128, {}, 16},
        {{{8, 1, 4096}}, 32, 8, 128, {}, 0},
        {{{32, 1, 1024}}, 32, 8, 128},
        {{{1, 1, 32768}}, 32, 8, 128},
        {{{1, 1, 32768}}, 32, 8, 128, {}, 0},
        {{{1, 1, 24576}, {16, 1, 512}}, 32, 8, 128},
    };
}

}  // namespace cubekit::benchmarks::attention
