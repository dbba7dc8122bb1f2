// The rules that quantised weights can break. status.hpp says how a message is written.
#pragma once

// clang-format off
#define CUBEKIT_WEIGHT_RULES(RULE) \
    RULE(WeightTypes, "activations of {3} do not go with quantised weights of {4}", \
         "use f16 or bf16 with i8 or i4, or i8 with i4; on the 950 also f16, bf16 or fp8 with fp4") \
    RULE(GroupSize, "the weights' groups have {0} rows", "give 32, 64 or 128, or 0 for one row of scales") \
    RULE(TableType, "the table is of {3}", "give scales and zero points as f16, bf16 or f32") \
    RULE(TableLayout, "the table is transposed or NZ", "store it [K / G, N] in rows") \
    RULE(TableRows, "the table has {0} rows, and K with a group size of {2} needs {1}", \
         "give a row for each group of K, or one row and a group size of 0") \
    RULE(TableColumns, "the table has {0} columns, and B has {1}", "give a value for each column, or a single value") \
    RULE(TwoScales, "the weights have scales, and a WeightScale beside them", "give one or the other") \
    RULE(ScalesAlongK, "groups along K could start inside a group of scales", "give one row of scales") \
    RULE(StreamingPlan, "this plan does not read each panel of B once and in order, as streamed weights need", \
         "use plain MDL with tasks of one base tile, no atomics and no resident B") \
    RULE(StreamedStorage, "the plan is not for this operand as the cube cores will see it", \
         "plan for WithStreamedWeights(problem, type)") \
    RULE(Teams, "teams of {0} blocks would not have tiles of one column", \
         "make the cores, the rows of tiles and a swizzle by rows multiples of that, with no split and no group list") \
    RULE(WeightCut, "the weights are cut after {0} elements, which is inside a byte, a strip or a block of scales", \
         "make it a multiple of {1}") \
    RULE(CannotSplit, "the activations of this product cannot be split", \
         "give one row-major A, an ND result, an even K for i4, groups of scales from 64 up, and no batch or groups along K") \
    RULE(TunedSplit, "split activations have a loop of their own, so the config and the request may fix only the cores", \
         "leave the rest open, or use WeightMethod::Dequantise") \
    RULE(Fp4Scales, "fp4 weights have MX scales, and no others", \
         "give B as MxScaled, with no WeightScale; a graph can scale the product") \
    RULE(DirectTeams, "teams of {0} blocks share a ring in GM, and here each block's weights go straight to its L1", \
         "use a team of 1") \
    RULE(NoSplitting, "this chip does not split activations: it multiplies no int4, and its vector cores write L1", \
         "use WeightMethod::Auto or WeightMethod::Dequantise") \
    RULE(WeightMethod, "the method does not go with this B, or with a conversion", \
         "only a Dequantised B is split, and only a plain view of integers is widened first or converted")
#define CUBEKIT_WEIGHT_FIELDS(FIELD) FIELD(scales) FIELD(zeros) FIELD(weightMethod)
// clang-format on
