// The rules that a request for attention can break. status.hpp says how a message is written.
#pragma once

// clang-format off
#define CUBEKIT_ATTENTION_RULES(RULE) \
    RULE(AttentionType, "attention cannot have elements of {3}", "use f16 or bf16") \
    RULE(AttentionChip, "attention needs the vector cores of A2 or A3, or of a 950", "run it on one of those") \
    RULE(HeadSize, "a head of {0} elements is outside 1 to {1}", "check the order of the view's extents") \
    RULE(HeadGroups, "{0} query heads cannot be shared evenly among {1} heads of keys", \
         "give a whole number of query heads to each") \
    RULE(BatchMismatch, "its batch is {0}, and the rest of the request needs {1}", \
         "give an entry to each sequence, or one in all if they are packed; k and v have the same pages") \
    RULE(HeadsMismatch, "it has {0} heads, and the rest of the request needs {1}", \
         "give v the heads of k, and out those of q") \
    RULE(LengthMismatch, "its length is {0}, and the rest of the request needs {1}", \
         "give v the length of k, and out that of q") \
    RULE(SizeMismatch, "its heads have {0} elements, and the rest of the request needs {1}", \
         "give k the head size of q, and out that of v") \
    RULE(SequenceCount, "it is for {0} sequences, and the batch has {1}", "give one length, or one row of pages, to each") \
    RULE(PackedPages, "keys cannot be both packed and paged", "give their lengths with PaddedLengths") \
    RULE(EmptyPages, "the cache has {0} pages of {1} keys, so the page table can name none", \
         "give k and v the number of pages as their batch, and the page size as their length") \
    RULE(AttentionScale, "the scale is not a finite number", "leave it out for 1 / sqrt(head size)") \
    RULE(SoftCap, "the soft cap is not between 0.001 and 1000", "leave the modifier out for no cap") \
    RULE(NoAddress, "it has elements but no address", "allocate it in device memory") \
    RULE(AttentionTiling, "{0} is not a multiple of {1} up to {2}", "give 0 to leave the choice to the library") \
    RULE(AttentionBuffers, "attention needs {0} bytes of a buffer of which the ArchTag leaves {1}", \
         "give it a smaller tiling, or the chip's own ArchTag") \
    RULE(RowShape, "a row operation cannot take {0} rows of {1} values with a pitch of {2}", \
         "see the limits in docs/attention.md") \
    RULE(SoftmaxRows, "the softmax has {0} rows, and is given {2} from row {1}", \
         "start each piece at a multiple of 8, and keep it within the rows") \
    RULE(SoftmaxWeights, "the weights are not strips of 16 columns with room for {0} rows of {1}", \
         "give an NZ view whose pitch is at least the scores' rows") \
    RULE(SoftmaxScale, "the scale of a step in registers is not positive", "scale the scores first, and give 1")
#define CUBEKIT_ATTENTION_FIELDS(FIELD) \
    FIELD(q) FIELD(k) FIELD(v) FIELD(out) FIELD(queryLengths) FIELD(keyLengths) FIELD(pageTable) FIELD(tileRows) \
    FIELD(stepKeys)
// clang-format on
