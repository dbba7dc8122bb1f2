// What attention's front door refuses, and how it takes its workspace.
#include "cubekit/host/attention.hpp"
#include "tests/support/kernel_test.hpp"

namespace cubekit::test::attention_refusal {
namespace {

using Kind = SequenceLengths::Kind;

/// Two sequences of 8 queries and 32 keys, with 4 heads over 2. All of it lies in one allocation.
class AttentionRequest : public ::testing::Test {
protected:
    static constexpr HeadsShape kQueries{2, 4, 8, 16};
    static constexpr HeadsShape kKeys{2, 2, 32, 16};
    static constexpr uint32_t kPart = 2048;

    HeadsView<half> View(uint32_t part, HeadsShape shape) const {
        return {memory.Data() + part * kPart, shape, HeadMajorStrides(shape)};
    }

    AttentionCall Call() const {
        return DescribeAttention(View(0, kQueries), View(1, kKeys), View(2, kKeys), View(3, kQueries));
    }

    uint64_t List() const { return reinterpret_cast<uint64_t>(list.Data()); }

    void ExpectRefusal(Rule rule, Field field, const std::function<void(AttentionCall&)>& change,
                       const AttentionTiling& tiling = {}) {
        AttentionCall call = Call();
        change(call);
        const Status status = RunAttention(device, call, workspace, tiling);
        EXPECT_STREQ(NameOf(status.rule), NameOf(rule));
        EXPECT_STREQ(NameOf(status.field), NameOf(field)) << NameOf(rule);
    }

    testing::Emulation emulation{Strict()};
    Device device;
    Gm<half> memory{5 * kPart, half(1)};
    Gm<int32_t> list{std::vector<int32_t>{1, 0}};
    Workspace workspace = Workspace::Owning();
};

#define EXPECT_REFUSAL(rule, field, ...) ExpectRefusal(Rule::rule, Field::field, [&](AttentionCall& c) { __VA_ARGS__; })

TEST_F(AttentionRequest, MustAgreeWithItself) {
    EXPECT_REFUSAL(Ok, None, c.type = DataType::BF16);
    EXPECT_REFUSAL(AttentionType, None, c.type = DataType::F32);
    EXPECT_REFUSAL(HeadSize, q, c.q.shape.size = 257);
    EXPECT_REFUSAL(HeadSize, v, c.v.shape.size = 0);
    EXPECT_REFUSAL(SizeMismatch, k, c.k.shape.size = 8);
    EXPECT_REFUSAL(SizeMismatch, out, c.v.shape.size = 8);
    EXPECT_REFUSAL(BatchMismatch, k, c.k.shape.batch = 1);
    EXPECT_REFUSAL(HeadsMismatch, v, c.v.shape.heads = 1);
    EXPECT_REFUSAL(LengthMismatch, v, c.v.shape.length = 31);
    EXPECT_REFUSAL(LengthMismatch, out, c.out.shape.length = 9);
    EXPECT_REFUSAL(HeadGroups, None, c.q.shape.heads = c.out.shape.heads = 3);
    EXPECT_REFUSAL(HeadGroups, None, c.k.shape.heads = c.v.shape.heads = 0);
    EXPECT_REFUSAL(Pitch, k, c.k.strides.token = 15);
    EXPECT_REFUSAL(Extent, k, c.k.shape.length = c.v.shape.length = kMaxExtent + 1);
    EXPECT_REFUSAL(AttentionScale, None, c.scale = NAN);
    EXPECT_REFUSAL(AttentionScale, None, c.scale = -INFINITY);
    EXPECT_REFUSAL(NoAddress, v, c.v.address = 0);
}

TEST_F(AttentionRequest, HasALengthAndPagesForEachSequence) {
    EXPECT_REFUSAL(Ok, None, c.keyLengths = {Kind::Padded, List(), 2});
    EXPECT_REFUSAL(SequenceCount, queryLengths, c.queryLengths = {Kind::Padded, List(), 1});
    EXPECT_REFUSAL(SequenceCount, keyLengths, c.keyLengths = {Kind::Padded, List(), 3});
    EXPECT_REFUSAL(BatchMismatch, q, c.queryLengths = {Kind::Packed, List(), 2});
    EXPECT_REFUSAL(BatchMismatch, k, c.keyLengths = {Kind::Packed, List(), 2});
    EXPECT_REFUSAL(NoAddress, keyLengths, c.keyLengths = {Kind::Padded, 0, 2});

    const PageTable table{true, List(), 2, 1, 1};
    EXPECT_REFUSAL(Ok, None, c.pageTable = table);
    EXPECT_REFUSAL(SequenceCount, pageTable, c.pageTable = table, c.pageTable.rows = 1);
    EXPECT_REFUSAL(Pitch, pageTable, c.pageTable = table, c.pageTable.columns = 2);
    EXPECT_REFUSAL(Extent, pageTable, c.pageTable = {true, List(), 2, 1 << 27, 1 << 27});
    EXPECT_REFUSAL(PackedPages, keyLengths, c.pageTable = table, c.keyLengths = {Kind::Packed, List(), 2});
    EXPECT_REFUSAL(EmptyPages, k, c.pageTable = table, c.k.shape.batch = c.v.shape.batch = 0);
    EXPECT_REFUSAL(NoAddress, pageTable, c.pageTable = table, c.pageTable.address = 0);
}

TEST_F(AttentionRequest, WritesApartFromWhatItReads) {
    EXPECT_REFUSAL(Overlap, q, c.out.address = c.q.address);
    EXPECT_REFUSAL(Overlap, v, c.out.address -= 2);
    EXPECT_REFUSAL(Overlap, keyLengths, c.keyLengths = {Kind::Padded, c.out.address + 64, 2});
    EXPECT_REFUSAL(Overlap, pageTable, c.pageTable = {true, c.out.address - 4, 2, 1, 1});
    EXPECT_REFUSAL(SelfOverlap, out, c.out.strides.head = 8);
    EXPECT_REFUSAL(SelfOverlap, out, c.out.strides.batch = 0);
    EXPECT_REFUSAL(SelfOverlap, out, c.out.strides.batch = c.out.strides.head);
    // Each token holds its queries and then its output, and the inputs may share what they like.
    EXPECT_REFUSAL(Ok, None, c.q.strides = c.out.strides = {1024, 16, 128}, c.out.address = c.q.address + 128);
    EXPECT_REFUSAL(Ok, None, c.v = c.k, c.k.strides.batch = 0);

    workspace = Workspace(memory.Data() + kPart + 8, 1 << 30);
    EXPECT_REFUSAL(Overlap, out, c.mask.isCausal = true);
    workspace = Workspace(memory.Data() + 2 * kPart + 8, 1 << 30);
    EXPECT_REFUSAL(Overlap, v, c.out.address = c.q.address, c.q.address = c.k.address);
}

#undef EXPECT_REFUSAL

TEST_F(AttentionRequest, TakesOnlyATilingThatFits) {
    const auto same = [](AttentionCall& /*call*/) {};
    ExpectRefusal(Rule::AttentionTiling, Field::cores, same, {device.GetChip().cubeCores + 1});
    ExpectRefusal(Rule::AttentionTiling, Field::tileRows, same, {0, 24});
    ExpectRefusal(Rule::AttentionTiling, Field::tileRows, same, {0, 528});
    ExpectRefusal(Rule::AttentionTiling, Field::stepKeys, same, {0, 0, 64});
    ExpectRefusal(Rule::AttentionTiling, Field::stepKeys, same, {0, 0, 2048});
    const AttentionTiling tiling = PlanAttention(Call(), device.GetChip(), {5, 48, 384}).plan.tiling;
    EXPECT_THAT((std::vector{tiling.cores, tiling.tileRows, tiling.stepKeys}), ElementsAre(5, 48, 384));
}

TEST_F(AttentionRequest, NeedsAChipWithVectorCoresAndAPositiveCap) {
    EXPECT_EQ(PlanAttention(Call(), *FindChip("310P3")).status.rule, Rule::AttentionChip);
    for (const float cap : {0.0F, -1.0F, 1e5F, NAN, INFINITY}) {
        EXPECT_EQ(detail::CheckModifier(SoftCap{cap}).rule, Rule::SoftCap);
    }
    EXPECT_TRUE(detail::CheckModifier(SoftCap{50}));
}

TEST_F(AttentionRequest, OnAStreamUsesTheWorkspaceThatAQueryAsksFor) {
    std::fill_n(memory.Data() + 3 * kPart, kPart, half(7));
    const auto queue = [&](auto&... given) {
        return Attention(device.GetStream(), View(0, kQueries), View(1, kKeys), View(2, kKeys), View(3, kQueries),
                         given...);
    };
    EXPECT_EQ(queue().rule, Rule::Workspace);
    Workspace query = Workspace::Query();
    EXPECT_TRUE(queue(query));
    const Gm<uint8_t> bytes(query.NeededBytes());
    Workspace small(bytes.Data(), query.NeededBytes() - 1);
    EXPECT_EQ(queue(small).rule, Rule::Workspace);
    EXPECT_TRUE(Synchronize(device.GetStream()));
    EXPECT_EQ(static_cast<float>(memory[3 * kPart]), 7);

    Workspace exact(bytes.Data(), query.NeededBytes());
    EXPECT_TRUE(queue(exact));
    EXPECT_TRUE(Synchronize(device.GetStream()));
    EXPECT_EQ(static_cast<float>(memory[3 * kPart]), 1);
    EXPECT_THAT(emulation.Findings(), IsEmpty());
}

TEST_F(AttentionRequest, WithNoQueriesNeedsNoWorkspace) {
    const HeadsView<half> none{nullptr, {2, 4, 0, 16}};
    EXPECT_TRUE(Attention(device.GetStream(), none, View(1, kKeys), View(2, kKeys), none));
}

TEST_F(AttentionRequest, ComesFromMatricesOfTheRightForm) {
    const MatrixView<half> matrix{memory.Data(), {16, 64}};
    EXPECT_EQ(HeadMajor(matrix, kQueries).strides.head, 128U);
    EXPECT_EQ(TokenMajor(matrix, kQueries).strides.token, 64U);
    EXPECT_THROW(HeadMajor(matrix, kKeys), DeviceError);
    EXPECT_THROW(TokenMajor(Transposed(matrix), kQueries), DeviceError);
    const MatrixView<int32_t> square{list.Data(), {2, 2}};
    EXPECT_THROW(PackedLengths(square), DeviceError);
    EXPECT_THROW(PagesIn(Transposed(square)), DeviceError);
}

}  // namespace
}  // namespace cubekit::test::attention_refusal
