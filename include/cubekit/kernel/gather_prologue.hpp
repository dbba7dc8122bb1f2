// A prologue for any kernel: the vector cores gather A's rows by an index in GM, and the kernel then reads those.
#pragma once

#include <cstdint>

#include "cubekit/arch/chip.hpp"
#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/base/call_site.hpp"
#include "cubekit/kernel/prologue.hpp"
#include "cubekit/pipeline/kernel_scope.hpp"
#include "cubekit/pipeline/row_index.hpp"
#include "cubekit/pipeline/staged_buffer.hpp"
#include "cubekit/scheduler/group_walk.hpp"
#include "cubekit/tile/ub_copy.hpp"

namespace cubekit::detail {

/// Row i of `gathered` becomes row index[i] of `source`. Rows past the last group are left out, and so are their
/// entries.
struct RowGather {
    RowIndex index{};
    GM_ADDR source = nullptr;
    uint64_t sourcePitch = 0;  ///< In bytes, as are the next two.
    uint64_t rowBytes = 0;
    uint64_t pitch = 0;
    GM_ADDR gathered = nullptr;

    /// Each vector core takes a band of rows, as many at a time as fit a slot.
    CUBEKIT_DEVICE void operator()(CoreResources& resources, uint32_t rows) const {
        constexpr uint32_t kSlotBytes = 32 << 10;
        using HardEvent = AscendC::HardEvent;
        StagedBuffer<uint8_t, AscendC::TPosition::VECIN, HardEvent::MTE2_MTE3, HardEvent::MTE3_MTE2> staged;
        staged.Open(resources, 2, kSlotBytes);
        const Band band = BandOf(rows, static_cast<uint32_t>(AscendC::GetBlockIdx()), VectorCoreCount());
        const uint32_t end = band.first + band.count;
        uint32_t slot = 0;
        for (uint64_t across = 0; across < rowBytes; across += kSlotBytes) {
            const auto bytes = static_cast<uint32_t>(Min(rowBytes - across, kSlotBytes));
            const uint32_t ubPitch = AlignUp(bytes, kBlockBytes);
            for (uint32_t first = band.first; first < end; first += kSlotBytes / ubPitch) {
                const uint32_t count = Min(kSlotBytes / ubPitch, end - first);
                staged.Claim(slot);
                for (uint32_t row = 0; row < count; ++row) {
                    GM_ADDR from = source + index[first + row] * sourcePitch + across;
                    CUBEKIT_WORKS_ON("A");
                    LoadRows(staged[slot][row * ubPitch], from, {1, bytes, 0, 0});
                }
                CUBEKIT_WORKS_ON("workspace");
                staged.HandOver(slot);
                StoreRows(gathered + first * pitch + across, staged[slot], {count, bytes, pitch, ubPitch});
                staged.Release(slot);
                slot = 1 - slot;
            }
        }
    }
};

/// Kernel's arguments name `gather.gathered` as their A.
template <class Kernel>
class GatherPrologue {
public:
    using ArchTag = typename Kernel::ArchTag;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;

    struct Params {
        typename Kernel::Params kernel;
        Problem problem;
        RowGather gather;
    };

    static Status Check(const Params& params, const Chip& chip) { return Kernel::Check(params.kernel, chip); }
    static uint32_t Blocks(const Params& params) { return Kernel::Blocks(params.kernel); }

    CUBEKIT_DEVICE void operator()(const Params& params) const {
        RunPrologue([&](CoreResources& resources) {
            const KernelScope<ArchTag> scope;
            params.gather(resources, UsedShape(params.problem).m);
        });
        Kernel{}(params.kernel);
    }
};

}  // namespace cubekit::detail
