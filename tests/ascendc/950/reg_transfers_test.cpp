#include <algorithm>

#include "tests/support/register_test.hpp"

namespace cubekit::test::registers {
namespace {

constexpr auto kUpdate = PostLiteral::POST_MODE_UPDATE;
constexpr uint16_t kUntouched = 9999;
constexpr uint32_t kElements = 1024;

/// Elements that hold their own indices, and room for results.
struct Buffers {
    Buffers() {
        for (uint16_t i = 0; i < kElements; ++i) {
            in[i] = i;
            out[i] = kUntouched;
        }
    }

    /// Ends the vector function, and checks and clears the results.
    void Expect(const Formula& formula, int line = __builtin_LINE()) const {
        Fence();
        EXPECT_EQ(Values(out, out + kElements), List(kElements, formula)) << "line " << line;
        std::fill_n(out, kElements, kUntouched);
    }

    uint16_t* const in = UbAt<uint16_t>(64);
    uint16_t* const out = UbAt<uint16_t>(8192);
};

template <LoadDist kDist>
Values Loaded(uint16_t* from) {
    RegTensor<uint16_t> result;
    LoadAlign<uint16_t, kDist>(result, from);
    return LanesOf(result);
}

TEST(RegLoad, Distributions) {
    Quietly([] {
        const Buffers ub;
        const auto lanes = [](const Formula& formula) { return List(128, formula); };
        EXPECT_EQ(Loaded<LoadDist::DIST_NORM>(ub.in + 16), lanes([](uint32_t i) { return 16 + i; }));
        EXPECT_THAT(Loaded<LoadDist::DIST_BRC_B16>(ub.in + 7), Each(7));
        EXPECT_EQ(Loaded<LoadDist::DIST_BRC_B32>(ub.in + 6), lanes([](uint32_t i) { return 6 + i % 2; }));
        EXPECT_EQ(Loaded<LoadDist::DIST_US_B16>(ub.in), lanes([](uint32_t i) { return i / 2; }));
        EXPECT_EQ(Loaded<LoadDist::DIST_DS_B16>(ub.in), lanes([](uint32_t i) { return 2 * i; }));
        EXPECT_EQ(Loaded<LoadDist::DIST_UNPACK_B16>(ub.in), lanes([](uint32_t i) { return i % 2 == 0 ? i / 2 : 0; }));
        EXPECT_EQ(Loaded<LoadDist::DIST_UNPACK4_B8>(ub.in), lanes([](uint32_t i) { return i % 4 == 0 ? i / 4 : 0; }));
        EXPECT_EQ(Loaded<LoadDist::DIST_BLK>(ub.in + 32), lanes([](uint32_t i) { return 32 + i % 16; }));
        EXPECT_EQ(Loaded<LoadDist::DIST_E2B_B16>(ub.in + 8), lanes([](uint32_t i) { return 8 + i / 16; }));
        RegTensor<uint16_t> even;
        RegTensor<uint16_t> odd;
        DataCopy<uint16_t, LoadDist::DIST_DINTLV_B16>(even, odd, ub.in, CreateAddrReg<uint16_t>(2, 16, 1, 64));
        EXPECT_EQ(LanesOf(even), lanes([](uint32_t i) { return 96 + 2 * i; }));
        EXPECT_EQ(LanesOf(odd), lanes([](uint32_t i) { return 97 + 2 * i; }));
    });
}

TEST(RegStore, Distributions) {
    Quietly([] {
        const Buffers ub;
        RegTensor<uint16_t> a;
        RegTensor<uint16_t> b;
        uint16_t* from = ub.in;
        LoadAlign<uint16_t, kUpdate>(a, from, 512);
        LoadAlign(b, from);
        StoreAlign(ub.out, a, CreateMask<uint16_t, MaskPattern::M3>());
        ub.Expect([](uint32_t i) { return i < 128 && i % 3 == 0 ? i : kUntouched; });
        StoreAlign<uint16_t, StoreDist::DIST_FIRST_ELEMENT_B16>(ub.out + 5, b,
                                                                CreateMask<uint8_t, MaskPattern::ALLF>());
        ub.Expect([](uint32_t i) { return i == 5 ? 512 : kUntouched; });
        StoreAlign<uint16_t, StoreDist::DIST_PACK_B32>(ub.out, a, CreateMask<float, MaskPattern::VL3>());
        ub.Expect([](uint32_t i) { return i < 3 ? 2 * i : kUntouched; });
        StoreAlign<uint16_t, StoreDist::DIST_PACK4_B32>(ub.out, a, CreateMask<float, MaskPattern::VL2>());
        ub.Expect([](uint32_t i) { return i == 0 ? 0x200 : kUntouched; });
        DataCopy<uint16_t, StoreDist::DIST_INTLV_B16>(ub.out, a, b, CreateMask<uint8_t, MaskPattern::VL1>());
        ub.Expect([](uint32_t i) { return i < 256 ? i / 2 + i % 2 * 512 : kUntouched; });
    });
}

TEST(RegTransfer, BlocksLieAStrideApart) {
    Quietly([] {
        constexpr auto kBlocks = DataCopyMode::DATA_BLOCK_COPY;
        const Buffers ub;
        RegTensor<uint16_t> x;
        uint32_t count = 35;
        const MaskReg mask = UpdateMask<uint16_t>(count);
        uint16_t* from = ub.in;
        LoadAlign<uint16_t, kBlocks, PostLiteral::POST_MODE_NORMAL>(x, from, 2, 1, mask);
        EXPECT_EQ(from, ub.in);
        EXPECT_EQ(LanesOf(x), List(128, [](uint32_t i) { return i < 48 ? 16 + i + i / 16 * 16 : 0; }));
        uint16_t* to = ub.out;
        StoreAlign<uint16_t, kBlocks, kUpdate>(to, x, 4, 3, mask);
        EXPECT_EQ(to, ub.out + 48);
        ub.Expect([](uint32_t i) { return i % 64 < 16 && i < 131 ? 16 + i / 64 * 32 + i % 64 : kUntouched; });
        RegTensor<uint32_t> offsets = Holding<uint32_t>({320, 0, 64});
        GatherB(x, ub.in, offsets, mask);
        EXPECT_EQ(LanesOf(x), List(128, [](uint32_t i) {
                      return i < 16 ? 160 + i : i < 32 ? i - 16 : i < 35 ? i : 0;
                  }));
    });
}

TEST(RegTransfer, UnalignedStreamsOfAnyLength) {
    Quietly([] {
        const Buffers ub;
        const Values draws = Drawn(90, 0, 127, 1);
        for (size_t round = 0; round < draws.size(); round += 3) {
            const auto source = static_cast<uint32_t>(draws[round]);
            const auto target = static_cast<uint32_t>(draws[round + 1]);
            const auto count = 1 + static_cast<uint32_t>(draws[round + 2]) / (round % 2 == 0 ? 1 : 16);
            uint16_t* from = ub.in + source;
            uint16_t* to = ub.out + target;
            RegTensor<uint16_t> x;
            UnalignRegForLoad head;
            UnalignRegForStore tail;
            LoadUnAlignPre(head, from);
            for (int i = 0; i < 5; ++i) {
                LoadUnAlign(x, head, from, count);
                StoreUnAlign(to, x, tail, count);
            }
            vstas(tail, to, 0, POST_UPDATE);
            ub.Expect(
                [&](uint32_t i) { return i >= target && i < target + 5 * count ? i - target + source : kUntouched; });
        }
    });
}

TEST(RegTransfer, UnalignedThroughAnAddressRegister) {
    Quietly([] {
        const Buffers ub;
        uint16_t* from = ub.in + 3;
        uint16_t* to = ub.out + 9;
        RegTensor<uint16_t> x;
        UnalignReg head;
        UnalignReg tail;
        AddrReg offset;
        for (uint16_t i = 0; i < 2; ++i) {
            offset = CreateAddrReg<uint16_t>(i, 128);
            DataCopyUnAlignPre(head, from, offset);
            DataCopyUnAlign(x, head, from, offset, 0);
            DataCopyUnAlign(to, x, tail, offset);
        }
        DataCopyUnAlignPost(to, tail, offset);
        ub.Expect([](uint32_t i) { return i >= 9 && i < 265 ? i - 6 : kUntouched; });
    });
}

TEST(RegTransfer, SqueezedElementsFollowOneAnother) {
    Quietly([] {
        const Buffers ub;
        RegTensor<uint16_t> x;
        UnalignReg tail;
        ClearSpr<AscendC::SpecialPurposeReg::AR>();
        for (size_t i = 0; i < 3; ++i) {
            Load(x, ub.in + 129 * i);
            Squeeze<uint16_t, GatherMaskMode::STORE_REG>(x, x, CreateMask<uint16_t, MaskPattern::M3>());
            StoreUnAlign(ub.out + 1, x, tail);
        }
        StoreUnAlignPost(ub.out + 1, tail);
        EXPECT_EQ(AscendC::GetSpr<AscendC::SpecialPurposeReg::AR>(), 3 * 43 * 2);
        ub.Expect([](uint32_t i) { return i >= 1 && i <= 129 ? 3 * (i - 1) : kUntouched; });
    });
}

TEST(RegTransfer, GatherAndScatter) {
    Quietly([] {
        const Buffers ub;
        RegTensor<uint16_t> indices =
            Holding<uint16_t>(List(128, [](uint32_t i) { return i < 64 ? 700 - 5 * i : 65535; }));
        const MaskReg half = CreateMask<uint16_t, MaskPattern::H>();
        RegTensor<uint16_t> x;
        Gather(x, ub.in, indices, half);
        Scatter(ub.out, x, indices, half);
        ub.Expect([](uint32_t i) { return i <= 700 && i > 380 && i % 5 == 0 ? i : kUntouched; });
        RegTensor<int16_t> widened;
        DataCopyGather(widened, reinterpret_cast<int8_t*>(ub.in), indices, half);
        EXPECT_THAT(LanesOf(widened, 3), ElementsAre(350 % 256, 1, 345 % 256));

        RegTensor<uint32_t> words = Holding<uint32_t>(List(64, [](uint32_t i) { return 63 - i; }));
        RegTensor<uint64_t, RegTraitNumTwo> pair;
        Gather(pair, reinterpret_cast<uint64_t*>(ub.in), words, CreateMask<uint32_t>());
        StoreAlign(reinterpret_cast<uint64_t*>(ub.out), pair, CreateMask<uint32_t, MaskPattern::H>());
        ub.Expect([](uint32_t i) { return i < 128 ? 252 - i / 4 * 4 + i % 4 : kUntouched; });
        Scatter(reinterpret_cast<uint64_t*>(ub.out), pair, words, CreateMask<uint32_t>());
        ub.Expect([](uint32_t i) { return i < 256 ? i : kUntouched; });
    });
}

TEST(RegTransfer, MasksGoThroughUb) {
    Quietly([] {
        const Values bits = Drawn(256, 0, 1, 1);
        MaskReg mask = MaskOf(bits);
        auto* whole = UbAt<uint32_t>(0);
        auto* packed = UbAt<uint32_t>(64);
        UnalignReg tail;
        StoreAlign<uint32_t, kUpdate>(whole, mask, 32);
        StoreAlign<uint32_t, MaskDist::DIST_PACK>(whole, mask);
        for (int i = 0; i < 2; ++i) {
            StoreUnAlign(packed, mask, tail);
        }
        StoreUnAlignPost(packed, tail, 0);
        LoadAlign<uint32_t, MaskDist::DIST_US>(mask, whole);
        EXPECT_EQ(BitsOf(mask), List(256, [&](size_t i) { return bits[i / 2 * 2]; }));
        LoadAlign<uint32_t, MaskDist::DIST_US>(mask, packed - 4);
        EXPECT_EQ(BitsOf(mask), List(256, [&](size_t i) { return bits[i / 2 % 64 * 4]; }));
        LoadAlign<uint8_t, MaskDist::DIST_DS>(mask, UbAt(0));
        EXPECT_EQ(BitsOf(mask)[77], bits[154]);
    });
}

}  // namespace
}  // namespace cubekit::test::registers
