#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

template <class T>
uint64_t UbOffsetOf(const LocalTensor<T>& tensor) {
    return tensor.GetPhyAddr() - LocalTensor<T>(TPosition::VECCALC, 0, 1).GetPhyAddr();
}

template <class Owner>
uint64_t OffsetOfNewBuffer(Owner& owner, uint32_t bytes) {
    TBuf<> buffer;
    owner.InitBuffer(buffer, bytes);
    return UbOffsetOf(buffer.Get<uint8_t>());
}

TEST(PipeMemory, CutsRoundedBlocksInOrderUntilReset) {
    const auto body = [] {
        TPipe pipe;
        TBuf<> buffer;
        EXPECT_EQ(OffsetOfNewBuffer(pipe, 1), 0U);
        pipe.InitBuffer(buffer, 100);
        EXPECT_EQ(buffer.Get<float>().GetSize(), 32U);
        EXPECT_EQ(buffer.Get<float>(5).GetSize(), 5U);
        EXPECT_EQ(UbOffsetOf(buffer.GetWithOffset<float>(16, 64)), 96U);
        buffer.EnQue(buffer.AllocTensor<half>());
        buffer.FreeTensor(buffer.DeQue<half>());
        EXPECT_EQ(UbOffsetOf(buffer.DeQue<half>()), 32U);
        LocalTensor<uint8_t> rest;
        EXPECT_TRUE((PopStackBuffer<uint8_t, TPosition::LCM>(rest)));
        EXPECT_EQ(UbOffsetOf(rest), 160U);
        EXPECT_EQ(rest.GetSize(), 192U * 1024 - 128 - 160);
        pipe.Reset();
        EXPECT_EQ(OffsetOfNewBuffer(pipe, 192 * 1024), 0U);
        EXPECT_FALSE((PopStackBuffer<uint8_t, TPosition::LCM>(rest)));
    };
    EXPECT_THAT(RunOnVector(body), IsEmpty());
}

TEST(PipeMemory, OnePipeFollowsAnother) {
    const auto body = [] {
        TPipe first;
        OffsetOfNewBuffer(first, 64);
        first.Destroy();
        TPipe second;
        EXPECT_EQ(GetTPipePtr(), &second);
        second.DestroyWithoutPipeAll();
        first.Init();
        EXPECT_EQ(GetTPipePtr(), &first);
        EXPECT_EQ(OffsetOfNewBuffer(first, 64), 0U);
    };
    EXPECT_THAT(RunOnVector(body), IsEmpty());
}

TEST(PipeEvents, TakeTheLowestFreeId) {
    const auto body = [] {
        constexpr HardEvent kEvent = HardEvent::MTE2_MTE1;
        TPipe pipe;
        EXPECT_EQ(pipe.FetchEventID<HardEvent::M_MTE1>(), 3);
        for (int id = 0; id < 3; ++id) {
            EXPECT_EQ(pipe.AllocEventID<kEvent>(), id);
        }
        pipe.ReleaseEventID<kEvent>(1);
        EXPECT_EQ(pipe.FetchEventID(kEvent), 1);
        EXPECT_EQ(pipe.AllocEventID<kEvent>(), 1);
        pipe.Reset();
        EXPECT_EQ(pipe.FetchEventID(kEvent), 0);
        EXPECT_EQ(pipe.FetchEventID<HardEvent::M_MTE1>(), 0);
    };
    EXPECT_THAT(RunOnCube(body), IsEmpty());
}

TEST(PipePools, NestAndShare) {
    const auto body = [] {
        TPipe pipe;
        TBufPool<TPosition::VECCALC> outer, inner, twin;
        OffsetOfNewBuffer(pipe, 32);
        pipe.InitBufPool(outer, 250);
        EXPECT_EQ(OffsetOfNewBuffer(outer, 64), 32U);
        outer.InitBufPool(inner, 128);
        outer.InitBufPool(twin, 32, inner);
        EXPECT_EQ(OffsetOfNewBuffer(outer, 64), 224U);
        EXPECT_EQ(OffsetOfNewBuffer(pipe, 32), 288U);
        TQue<TPosition::VECIN, 1> queue;
        inner.InitBuffer(queue, 1, 128);
        queue.FreeTensor(queue.AllocTensor<float>());
        inner.Reset();
        EXPECT_EQ(OffsetOfNewBuffer(twin, 128), 96U);
    };
    EXPECT_THAT(RunOnVector(body), IsEmpty());
}

/// Leaves a gap after each buffer, which no built-in pool does.
class GappedPool {
    EXTERN_IMPL_BUFPOOL(GappedPool, TPosition::VECCALC, 2);

public:
    GappedPool() { Init(); }

    void InitBuffer(TBuf<>& buffer, uint32_t bytes) {
        const TBufHandle handle = GetBufHandle(GetCurBufSize());
        buffer.InitStartBufHandle(handle, 1, bytes);
        buffer.InitBufHandle(this, 0, handle, GetCurAddr(), bytes);
        SetCurAddr(GetCurAddr() + bytes + 32);
        SetCurBufSize(static_cast<uint8_t>(GetCurBufSize() + 1));
    }
};

TEST(PipePools, MayBeTheUsersOwn) {
    const auto body = [] {
        TPipe pipe;
        GappedPool pool;
        OffsetOfNewBuffer(pipe, 64);
        pipe.InitBufPool(pool, 256);
        EXPECT_EQ(OffsetOfNewBuffer(pool, 32), 64U);
        EXPECT_EQ(OffsetOfNewBuffer(pool, 32), 128U);
        EXPECT_EQ(pool.GetCurBufSize(), 2);
        pool.Reset();
        EXPECT_EQ(pool.GetCurBufSize(), 0);
    };
    EXPECT_THAT(RunOnVector(body), IsEmpty());
}

TEST(LocalAllocator, AdvancesByExactSizes) {
    const auto body = [] {
        LocalMemAllocator<> ub;
        EXPECT_EQ(ub.Alloc<float>(8).GetPosition(), static_cast<int32_t>(TPosition::VECCALC));
        EXPECT_EQ(UbOffsetOf(ub.Alloc<half, 32>()), 32U);
        EXPECT_EQ(UbOffsetOf(ub.Alloc<TPosition::VECIN, float>(8)), 96U);
        EXPECT_EQ(UbOffsetOf(ub.Alloc<TPosition::VECOUT, half, 3>()), 128U);
        EXPECT_EQ(ub.GetCurAddr(), 134U);
        EXPECT_EQ(LocalMemAllocator<Hardware::L0B>().Alloc<half>(256).GetPosition(),
                  static_cast<int32_t>(TPosition::B2));
    };
    EXPECT_THAT(RunOnCoupled(body), IsEmpty());
}

TEST(PipeMemory, ReportsMisuse) {
    const auto check = [](FindingKind kind, const char* text, const auto& misuse) {
        const auto body = [&] {
            TPipe pipe;
            TBufPool<TPosition::VECCALC, 1> pool;
            TBuf<> buffer;
            pipe.InitBufPool(pool, 64);
            pipe.InitBuffer(buffer, 64);
            misuse(pipe, pool, buffer);
        };
        EXPECT_THAT(RunOnVector(body), Reports(kind, text));
    };
    using K = FindingKind;
    check(K::Queue, "one TPipe", [](auto&...) { const TPipe second; });
    check(K::Queue, "before InitBuffer", [](auto&...) { TBuf<>().Get<float>(); });
    check(K::Capacity, "do not fit", [](TPipe& pipe, auto&...) { OffsetOfNewBuffer(pipe, 192 * 1024 - 127); });
    check(K::Capacity, "do not fit", [](TPipe&, auto& pool, auto&) { OffsetOfNewBuffer(pool, 65); });
    check(K::Capacity, "holds 1",
          [](TPipe&, auto& pool, auto&) { OffsetOfNewBuffer(pool, 1), OffsetOfNewBuffer(pool, 1); });
    check(K::Capacity, "holds 64", [](TPipe& pipe, auto&...) {
        TQue<TPosition::VECIN, 1> queue;
        pipe.InitBuffer(queue, 64, 32);
    });
    check(K::Capacity, "all 8 ids", [](TPipe& pipe, auto&...) {
        for (int i = 0; i < 9; ++i) {
            pipe.AllocEventID<HardEvent::V_S>();
        }
    });
    check(K::Parameter, "len is 65", [](TPipe& pipe, auto& pool, auto&) {
        TBufPool<TPosition::VECCALC> twin;
        pipe.InitBufPool(twin, 65, pool);
    });
    check(K::Parameter, "id is 8", [](TPipe& pipe, auto&...) { pipe.ReleaseEventID<HardEvent::V_S>(8); });
    check(K::Parameter, "size is 9", [](TPipe&, auto&, TBuf<>& buffer) { buffer.GetWithOffset<float>(9, 32); });
    check(K::Parameter, "multiple of 32", [](TPipe&, auto&, TBuf<>& buffer) { buffer.GetWithOffset<float>(1, 4); });
}

}  // namespace
}  // namespace cubekit::test
