#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

/// An event that is set and not yet waited for holds an id, so the next free id shows which event a call used.
template <class Queue>
void CheckQueueEvents(KernelType type, TPosition storage, HardEvent filled, HardEvent freed) {
    const auto body = [&] {
        TPipe pipe;
        Queue queue;
        pipe.InitBuffer(queue, 1, 512);
        const TEventID filledId = pipe.FetchEventID(filled);
        const TEventID freedId = pipe.FetchEventID(freed);
        const auto held = [&] {
            return std::pair(pipe.FetchEventID(filled) - filledId, pipe.FetchEventID(freed) - freedId);
        };
        const auto tensor = queue.template AllocTensor<half>();
        EXPECT_EQ(tensor.GetPosition(), static_cast<int32_t>(storage));
        queue.EnQue(tensor);
        EXPECT_EQ(held(), std::pair(1, 0));
        queue.FreeTensor(queue.template DeQue<half>());
        EXPECT_EQ(held(), std::pair(0, 1));
        queue.FreeAllEvent();
        EXPECT_EQ(held(), std::pair(0, 0));
    };
    SCOPED_TRACE(static_cast<int>(storage));
    EXPECT_THAT(RunKernel(type, 1, body, OnChip(type == KernelType::AiCore ? "Ascend310P3" : "Ascend910B1")),
                IsEmpty());
}

TEST(Queues, UseTheEventsOfTheirPath) {
    using P = TPosition;
    using E = HardEvent;
    using K = KernelType;
    static constexpr TQueConfig kToNz{true};
    CheckQueueEvents<TQue<P::VECIN, 1>>(K::AivOnly, P::VECIN, E::MTE2_V, E::V_MTE2);
    CheckQueueEvents<TQue<P::VECOUT, 1>>(K::AivOnly, P::VECOUT, E::V_MTE3, E::MTE3_V);
    CheckQueueEvents<TQueBind<P::VECIN, P::VECOUT, 1>>(K::AivOnly, P::VECOUT, E::MTE2_MTE3, E::MTE3_MTE2);
    CheckQueueEvents<TQue<P::A1, 1, 1>>(K::AicOnly, P::A1, E::MTE2_MTE1, E::MTE1_MTE2);
    CheckQueueEvents<TQue<P::B2, 1>>(K::AicOnly, P::B2, E::MTE1_M, E::M_MTE1);
    CheckQueueEvents<TQue<P::C2, 1>>(K::AicOnly, P::C2, E::MTE1_M, E::M_MTE1);
    CheckQueueEvents<TQue<P::CO1, 1>>(K::AicOnly, P::CO1, E::M_FIX, E::FIX_M);
    CheckQueueEvents<TQue<P::C2PIPE2GM, 1>>(K::AicOnly, P::C2PIPE2GM, E::MTE1_FIX, E::FIX_MTE1);
    CheckQueueEvents<TQueBind<P::GM, P::A2, 1>>(K::AicOnly, P::A2, E::MTE2_M, E::M_MTE2);
    CheckQueueEvents<TQue<P::B1, 1, &kToNz>>(K::AiCore, P::B1, E::MTE3_MTE1, E::MTE1_MTE3);
    CheckQueueEvents<TQue<P::C1, 1>>(K::AiCore, P::C1, E::MTE2_V, E::V_MTE2);
    CheckQueueEvents<TQue<P::CO1, 1>>(K::AiCore, P::CO1, E::M_V, E::V_M);
    CheckQueueEvents<TQue<P::CO2, 1>>(K::AiCore, P::CO2, E::V_MTE3, E::MTE3_V);
}

TEST(Queues, HandOutBlocksInTurnAndReturnThemWholeInOrder) {
    const auto body = [] {
        TPipe pipe;
        TQue<TPosition::VECIN, 2> queue;
        pipe.InitBuffer(queue, 3, 40);
        const auto first = queue.AllocTensor<float>();
        queue.FreeTensor(queue.AllocTensor<float>());
        const auto third = queue.AllocTensor<float>();
        EXPECT_EQ(third.GetPhyAddr() - first.GetPhyAddr(), 128U);
        EXPECT_TRUE(queue.HasIdleBuffer() && queue.VacantInQue() && !queue.HasTensorInQue());
        EXPECT_EQ(queue.AllocTensor<float>().GetPhyAddr() - first.GetPhyAddr(), 64U);
        EXPECT_TRUE(queue.EnQue(third[8]) && queue.EnQue(first));
        EXPECT_TRUE(!queue.HasIdleBuffer() && !queue.VacantInQue() && queue.HasTensorInQue());
        EXPECT_EQ(queue.GetTensorCountInQue(), 2);
        EXPECT_EQ(queue.DeQue<float>().GetPhyAddr(), third.GetPhyAddr());
        EXPECT_EQ(queue.DeQue<half>().GetSize(), 32U);
    };
    EXPECT_THAT(RunOnVector(body), IsEmpty());
}

TEST(Queues, CarryDataInPlaceAndAtDepthZero) {
    const Gm<int32_t> data(8 * 20, 5);
    const auto body = [&] {
        TPipe pipe;
        TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bound;
        TQue<TPosition::VECIN, 0> unordered;
        pipe.InitBuffer(bound, 2, 32);
        pipe.InitBuffer(unordered, 2, 32);
        // More rounds than there are event ids.
        for (uint32_t at = 0; at < 8 * 20; at += 8) {
            LocalTensor<int32_t> y;
            unordered.AllocTensor(y);
            auto x = bound.AllocTensor<int32_t>();
            DataCopy(x, data.Tensor()[at], 8);
            DataCopy(y, data.Tensor()[at], 8);
            unordered.EnQue(y);
            unordered.DeQue(y);
            bound.EnQue<TPosition::GM, TPosition::VECIN>(x);
            EXPECT_EQ(pipe.FetchEventID<HardEvent::MTE2_V>(), 1);
            x = bound.DeQue<TPosition::GM, TPosition::VECIN, int32_t>();
            Add(x, x, y, 8);
            unordered.FreeTensor(y);
            bound.EnQue<TPosition::VECOUT, TPosition::GM>(x);
            x = bound.DeQue<TPosition::VECOUT, TPosition::GM, int32_t>();
            DataCopy(data.Tensor()[at], x, 8);
            bound.FreeTensor(x);
        }
    };
    EXPECT_THAT(RunOnVector(body), IsEmpty());
    EXPECT_THAT(data.Values(), Each(10));
}

TEST(Queues, ReportMisuse) {
    using Queue = TQue<TPosition::VECIN, 1>;
    using Tensor = const LocalTensor<float>&;
    const auto check = [](const char* text, void (*misuse)(Queue&, Tensor)) {
        const auto body = [&] {
            TPipe pipe;
            Queue queue;
            pipe.InitBuffer(queue, 2, 32);
            misuse(queue, queue.AllocTensor<float>());
        };
        EXPECT_THAT(RunOnVector(body), testing::HasFinding(FindingKind::Queue, text));
    };
    check("before InitBuffer", [](Queue&, Tensor) { Queue().AllocTensor<float>(); });
    check("all 2 blocks", [](Queue& q, Tensor) { q.AllocTensor<float>(), q.AllocTensor<float>(); });
    check("empty queue", [](Queue& q, Tensor) { q.DeQue<float>(); });
    check("depth of 1", [](Queue& q, Tensor t) { q.EnQue(t), q.EnQue(q.AllocTensor<float>()); });
    check("still in the queue", [](Queue& q, Tensor t) { q.EnQue(t), q.FreeTensor(t); });
    check("already free", [](Queue& q, Tensor t) { q.FreeTensor(t), q.FreeTensor(t); });
    check("not from this queue", [](Queue& q, Tensor) { q.EnQue(LocalTensor<float>(TPosition::VECIN, 0, 8)); });
}

}  // namespace
}  // namespace cubekit::test
