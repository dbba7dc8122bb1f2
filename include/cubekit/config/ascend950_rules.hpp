// The rules on small floats, MX scales and the paths between a group's cores. status.hpp says how a message is written.
#pragma once

// clang-format off
#define CUBEKIT_950_RULES(RULE) \
    RULE(NoInt4, "this chip multiplies no int4", "widen both operands to int8_t first, with Cast") \
    RULE(NoSparse, "this chip has no sparse products", "expand B to a dense matrix, with zeros") \
    RULE(NeedsScales, "fp4 operands are multiplied only with MX scales", \
         "give Gemm two MxScaled views; or use MxMatrixType, or MatmulTypeWithScale and SetMadType(MXMODE)") \
    RULE(ScaledTypes, "MX scales need a chip that has them, e8m0 scales for both operands, and two fp8 or two fp4 types", \
         "on the 950, give scales to both, and make both e4m3 or e5m2, or both e2m1 or e1m2") \
    RULE(ScaledK, "an MX operand in L1 has K = {0}, and its last 64 are not filled", "pad K with zeros to a multiple of 64") \
    RULE(ScaleExtent, "the scales are {0} pairs by {1}, and the operand needs a pair for each 64 of its K = {2}", \
         "give a pair for each 64 elements of each row of A and each column of B") \
    RULE(ScaleBlocks, "there are {0} scales along K, and K = {1} needs one for each {2} elements", \
         "give A scales of M by ceil(K / block), and B scales of ceil(K / block) by N; Transposed views the other order") \
    RULE(ScaleLines, "there are scales for {0} rows of A or columns of B, and the operand has {1}", \
         "give scales for each; float scales of B may also be for each 128 columns") \
    RULE(ScaleFormat, "only pairs of MX scales can be NZ", "give the scales in ND, or as a view of ScalePair") \
    RULE(OddPairs, "pairs of MX scales start at an odd address", "move them to an even one") \
    RULE(StraySpans, "the tiling has scaleSpans, and the cube unit is given no MX scales", "leave them at 0") \
    RULE(BlockScaleK, "a product with block scales takes K in steps of 128, and this is {0}", \
         "make baseK 128 and a slice a multiple of that, or leave them open") \
    RULE(BlockScaleTile, "with block scales a tile's sums stay in UB, and a base block of {0} x {1} is too large for that", \
         "use a baseM of at most 128 and a baseN of at most 256") \
    RULE(BlockScaleOrder, "a product with block scales is summed one tile at a time, and its parts in order", \
         "use the MDL template, with no outer product and no atomic split") \
    RULE(EmptyResident, "this chip needs room in L1 to stand in for an operand with K = 0", "plan it as one in GM") \
    RULE(SplitTile, "a tile is split between the vector cores only on its way into UB, as it is, with IBShare on A and B", \
         "put C at VECIN, in the accumulator's type, without ReLU, a batch or callbacks; SplitN also needs ND") \
    RULE(SplitCores, "a split tile goes to one address in the UB of two vector cores", \
         "use a 1:2 kernel, and give both cores the same tensor") \
    RULE(ResultScales, "a result's scales are {0} x {1}, and it has one for each {2} elements of each row", \
         "give M rows of ceil(N / that); MX scales may have one more, to complete a pair") \
    RULE(ScaleRule, "there is no rule {0} for MX scales", "give one of the values of MxScaleRule") \
    RULE(CutBlock, "a tile starts or ends at column {0}, within a block of {1} that shares a scale", \
         "make baseN and singleCoreN multiples of the block, or leave them to the tiler") \
    RULE(SlotCount, "a channel is asked for {0} slots", "give it 1 to 15, which is what a cross-core counter holds") \
    RULE(GatedTile, "both halves of a gated tile must lie in UB together, and a base block of {0} x {1} is too large for that", \
         "use a base block that fills at most half of L0C")
#define CUBEKIT_950_FIELDS(FIELD) \
    FIELD(scalesA) FIELD(scalesB) FIELD(SetTensorScaleA) FIELD(SetTensorScaleB)
// clang-format on
