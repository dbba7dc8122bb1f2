// Configs that fix the whole shape, and tilings that lie in GM.
#include "tests/object/bench.hpp"

namespace cubekit::test::object {
namespace {

constexpr MatmulConfig kSpecialBasicBlock = [] {
    MatmulConfig config = GetBasicConfig(16, 32, 32).WithSingleCore(32, 64, 64).WithSteps(1, 2, 0, 0);
    config.doBasicBlock = false;
    config.doSpecialBasicBlock = true;
    config.baseMN = 16 * 32;
    config.singleCoreMN = 32 * 64;
    return config;
}();

TEST(ObjectConstants, SpecialBasicBlockNeedsNoTilingAndTakesNoTail) {
    const Operands<> x({32, 64, 64});
    const auto product = [&](int rows) {
        MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, kSpecialBasicBlock> mm;
        mm.Init(nullptr);
        mm.SetTail(rows);
        x.Give(mm);
        mm.IterateAll(x.gmC.Tensor());
    };
    Bench bench;
    bench.Run([&] { product(32); });
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
    bench.Refuses(Rule::BasicBlock, Field::baseM, [&] { product(20); });
}

constexpr MatmulApiStaticTiling kPadded = [] {
    MatmulConfig config = CFG_MDL.WithSingleCore(32, 32, 64).WithBase(16, 16, 32);
    config.enableStaticPadZeros = true;
    return GetMatmulApiTiling<InGm<half>, InGm<half>, InGm<float>, InGm<float>>(config);
}();

TEST(ObjectConstants, WithStaticPaddingATailNeedsNoneFromTheCaller) {
    const Operands<> x({21, 19, 45});
    Bench bench;
    bench.Run([&] {
        MatmulImpl<InGm<half>, InGm<half>, InGm<float>, InGm<float>, kPadded> mm;
        mm.Init(nullptr);
        mm.SetOrgShape(21, 19, 45);
        mm.SetTail(21, 19, 45);
        x.Give(mm);
        mm.IterateAll(x.gmC.Tensor());
    });
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
}

TEST(ObjectConstants, InitReadsATilingInGm) {
    const Operands<> x({20, 24, 40});
    const Gm<int32_t> words(sizeof(TCubeTiling) / sizeof(int32_t));
    std::memcpy(&words[0], &x.tiling, sizeof(TCubeTiling));
    Bench bench;
    bench.Run([&] {
        PlainObject mm;
        mm.Init<>(reinterpret_cast<const TCubeTiling*>(words.Tensor().GetPhyAddr()));  // The overload for __gm__.
        x.Give(mm);
        mm.IterateAll(x.gmC.Tensor());
    });
    bench.Expect(Download(x.gmC), (x.a * x.b).values);
}

}  // namespace
}  // namespace cubekit::test::object
