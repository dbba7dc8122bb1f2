#include "kernel_operator_list_tensor_intf.h"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test {
namespace {

using namespace AscendC;

TEST(ListOfTensors, GivesShapesAndData) {
    const Gm<float> first(6), second(20, 2.5F);
    const auto word = [](const Gm<float>& tensor) { return reinterpret_cast<uint64_t>(tensor.Data()); };
    // The first record's index field is 0 or the count.
    for (const uint64_t stated : {0, 2}) {
        const Gm<uint64_t> words({56, stated << 32 | 2, 2, 3, uint64_t{1} << 32 | 2, 4, 5, word(first), word(second)});
        const auto body = [&] {
            const ListTensorDesc list(words.Data(), 72, 2);
            EXPECT_EQ(list.GetSize(), 2U);
            EXPECT_EQ(list.GetDataPtr<float>(0), first.Data());
            uint64_t shape[2] = {};
            TensorDesc<float> desc;
            desc.SetShapeAddr(shape);
            list.GetDesc(desc, 1);
            EXPECT_THAT((std::vector{desc.GetDim(), desc.GetIndex(), desc.GetShape(0), shape[1]}),
                        ElementsAre(2, 1, 4, 5));
            EXPECT_EQ(desc.GetDataPtr(), second.Data());
            EXPECT_EQ(desc.GetDataObj().GetValue(19), 2.5F);
            EXPECT_EQ(desc.GetDataObj().GetSize(), 20 * sizeof(float));
        };
        EXPECT_THAT(RunOnVector(body), IsEmpty());
        EXPECT_THAT(RunOnVector([&] { ListTensorDesc().Init(words.Data(), 71); }),
                    Reports(FindingKind::Parameter, "bytes"));
        EXPECT_THAT(RunOnVector([&] { ListTensorDesc(words.Data()).GetDataPtr<float>(2); }),
                    Reports(FindingKind::Parameter, "index is 2"));
    }
}

TEST(ListOfTensors, WithoutShapesGivesOnlyData) {
    const Gm<float> data(1);
    const Gm<uint64_t> words({24, 0, 0xffffffff, reinterpret_cast<uint64_t>(data.Data())});
    const auto body = [&] {
        const ListTensorDesc list(words.Data());
        EXPECT_EQ(list.GetDataPtr<float>(0), data.Data());
        uint64_t extent = 0;
        TensorDesc<float> desc;
        desc.SetShapeAddr(&extent);
        list.GetDesc(desc, 0);
    };
    EXPECT_THAT(RunOnVector(body), Reports(FindingKind::Parameter, "GetDesc"));
}

}  // namespace
}  // namespace cubekit::test
