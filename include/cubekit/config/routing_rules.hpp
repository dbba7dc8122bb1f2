// The rules that gathered and scattered rows can break. status.hpp says how a message is written.
#pragma once

// clang-format off
#define CUBEKIT_ROUTING_RULES(RULE) \
    RULE(IndexLayout, "an index of rows is {0} x {1}, or is not dense", "give one row, or one dense column") \
    RULE(IndexLength, "the index has {0} entries, and the product has {1} rows", "give one for each row") \
    RULE(GatheredLayout, "rows are gathered from a matrix that is transposed, NZ or one of several", \
         "gather from one row-major matrix") \
    RULE(WholeRows, "a node that needs whole rows is in a batch, or in groups along K", "use one product, or groups along M")
#define CUBEKIT_ROUTING_FIELDS(FIELD) FIELD(rowIndex)
// clang-format on
