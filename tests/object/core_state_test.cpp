// What the object takes from its core and leaves behind: HF32, the pipe's events and its L1.
#include <optional>

#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

using FloatObject = MatmulImpl<InGm<float>, InGm<float>, InGm<float>>;

/// HF32 rounds it to 1.
constexpr float kFine = 1 + 0x1p-16F;

/// kFine x 1, by an Mmad of the kernel's own.
void MultiplyByHand(const AscendC::GlobalTensor<float>& c) {
    const LocalTensor<float> a(TPosition::A2, 0, 128);
    const LocalTensor<float> b(TPosition::B2, 0, 128);
    const LocalTensor<float> sum(TPosition::CO1, 0, 256);
    Fence();
    AscendC::Fill(a, AscendC::InitConstValueParams<float>(1, 1, 0, kFine));
    AscendC::Fill(b, AscendC::InitConstValueParams<float>(1, 1, 0, 1));
    Fence();
    AscendC::Mmad(sum, a, b, AscendC::MmadParams(16, 16, 1, 0, false, true));
    Fence();
    AscendC::Fixpipe(c, sum, AscendC::FixpipeParamsV220(1, 1, 16, 1, false));
    Fence();
}

TEST(ObjectCoreState, Hf32ActsAtOnceAndIsNeitherInheritedNorLeftOn) {
    const Gm<float> a(1, kFine);
    const Gm<float> b(1, 1.0F);
    const Gm<float> c(7);
    const TCubeTiling tiling = TilingFor({1, 1, 1});
    Bench bench;
    bench.Run([&] {
        std::optional<FloatObject> mm(std::in_place);
        const auto multiply = [&](uint32_t index) {
            mm->SetTensorA(a.Tensor());
            mm->SetTensorB(b.Tensor());
            mm->IterateAll(c.Tensor()[index]);
        };
        AscendC::SetHF32Mode(true);  // As an earlier kernel might leave it.
        mm->Init(&tiling);
        multiply(0);
        mm->SetHF32(true);
        MultiplyByHand(c.Tensor()[1]);
        mm->SetHF32(false);
        MultiplyByHand(c.Tensor()[2]);
        mm->SetHF32(true);
        multiply(3);
        mm->End();
        MultiplyByHand(c.Tensor()[4]);
        multiply(5);  // The object's own products keep their mode.
        mm.reset();
        MultiplyByHand(c.Tensor()[6]);
    });
    bench.Expect(Download(c), {kFine, 1, kFine, 1, kFine, 1, kFine});
}

TEST(ObjectCoreState, ALaterInitKeepsTheRegisteredPipeAndOneLeftOutIsPointedOut) {
    const Operands<> x({16, 16, 32});
    for (const bool isRegistered : {true, false}) {
        Bench bench;
        ::testing::internal::CaptureStdout();
        bench.Run([&] {
            AscendC::TPipe pipe;
            PlainObject mm;
            if (isRegistered) {
                CUBEKIT_REGISTER_MATMUL(&pipe, nullptr, mm);
            }
            x.Start(mm, Mdl(&Switches::a2b2Shared));
            mm.IterateAll(x.gmC.Tensor());
        });
        EXPECT_EQ(::testing::internal::GetCapturedStdout().find("pass the kernel's TPipe") == std::string::npos,
                  isRegistered);
        bench.Expect(Download(x.gmC), (x.a * x.b).values);
    }
}

TEST(ObjectCoreState, OnlyEndGivesEventsBackSoTheObjectMayOutliveItsPipe) {
    const Operands<> x({16, 16, 32});
    Bench().Run([&] {
        AscendC::TPipe pipe;
        for (const bool ends : {true, false}) {
            {
                PlainObject mm;
                x.Start(mm, {}, &pipe);
                mm.IterateAll(x.gmC.Tensor());
                if (ends) {
                    mm.End();
                }
            }
            EXPECT_EQ(pipe.FetchEventID(HardEvent::MTE2_MTE1) == 0, ends);
        }
    });
}

TEST(ObjectCoreState, InitTakesWhatItUsesOfL1AndLeavesRoomForAnotherInit) {
    using Batched = InGm<half, CubeFormat::ND, LayoutMode::NORMAL>;
    Operands<> x({16, 16, 32});
    x.tiling.isBias = 0;
    x.tiling.stepM = x.tiling.stepN = x.tiling.stepKa = x.tiling.stepKb = x.tiling.depthA1 = x.tiling.depthB1 = 1;
    Bench bench;
    bench.Run([&] {
        AscendC::TPipe pipe;
        PlainObject mm;
        mm.Init(nullptr, &pipe);
        mm.Init(&x.tiling);
        AscendC::TBuf<TPosition::A1> own;
        pipe.InitBuffer(own, 32);
        EXPECT_EQ(own.Get<uint8_t>().address_.bufferAddr, 2U * 16 * 32 * sizeof(half));
        MatmulImpl<Batched, Batched, Batched, InGm<float>>().Init(&x.tiling, &pipe);  // It takes all that is left.
        x.Start(mm);
        mm.IterateAll(x.gmC.Tensor());
    });
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
}

}  // namespace
}  // namespace cubekit::test::object
