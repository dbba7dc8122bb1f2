// Sort32 and MrgSort.
#pragma once

#include <cstdint>

#include "cubekit/ascendc/emulated/vector_mask.hpp"

namespace AscendC {

constexpr uint8_t MRG_SORT_ELEMENT_LEN = 4;

struct MrgSort4Info {
    MrgSort4Info() = default;
    MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool suspends, uint16_t lists, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(suspends),
          validBit(lists),
          repeatTimes(static_cast<uint8_t>(repeats)) {}

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

template <class T>
struct MrgSortSrcList {
    MrgSortSrcList() = default;
    MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                   const LocalTensor<T>& fourth)
        : src1(first), src2(second), src3(third), src4(fourth) {}

    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;
};

template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<uint32_t>& src1,
            int32_t repeatTime, CUBEKIT_CALLER) {
    static_assert(emu::kIsFloat<T>, "Sort32 takes half or float");
    emu::NoteUnit<emu::kUsesVector, T>();
    emu::Require(&emu::Isa::sort, site, "Sort32");
    emu::RequireRange(site, "Sort32", "repeatTime", repeatTime, 0, MAX_REPEAT_TIMES);
    const auto inUb = [&](const auto& tensor) {
        return emu::OperandIn(emu::Space::Ub, tensor, "Sort32", "an operand", site);
    };
    Issue(emu::Sort{inUb(dst), inUb(src0), inUb(src1), emu::TypeOf<T>(), static_cast<uint32_t>(repeatTime)}, site);
}

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params, CUBEKIT_CALLER) {
    static_assert(emu::kIsFloat<T>, "MrgSort takes half or float");
    emu::NoteUnit<emu::kUsesVector, T>();
    emu::Require(&emu::Isa::sort, site, "MrgSort");
    if (params.validBit != 3 && params.validBit != 7 && params.validBit != 15) {
        emu::Fail(emu::FindingKind::Parameter, site, "MrgSort: validBit is {}, and must be 3, 7 or 15",
                  {params.validBit});
    }
    emu::Merge merge{emu::OperandIn(emu::Space::Ub, dst, "MrgSort", "dst", site),
                     {},
                     {},
                     emu::TypeOf<T>(),
                     params.repeatTimes,
                     params.ifExhaustedSuspension};
    const LocalTensor<T>* lists[] = {&src.src1, &src.src2, &src.src3, &src.src4};
    for (uint32_t i = 0; (params.validBit >> i & 1) != 0; ++i) {
        emu::RequireRange(site, "MrgSort", "a list's length", params.elementLengths[i], 0, 4095);
        merge.lists[i] = emu::OperandIn(emu::Space::Ub, *lists[i], "MrgSort", "a list", site);
        merge.lengths[i] = params.elementLengths[i];
    }
    Issue(merge, site);
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
    const uint16_t* counts = emu::State().mergedCounts;
    first = counts[0];
    second = counts[1];
    third = counts[2];
    fourth = counts[3];
}

}  // namespace AscendC
