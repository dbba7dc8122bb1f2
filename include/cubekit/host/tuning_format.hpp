// The keys and the words of a tuning table's file, for its reader and for the tool that writes it. docs/tuning.md
// describes them. A change that an older reader would refuse or misread takes a new version.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cubekit/tiler/tuning_table.hpp"

namespace cubekit::detail {

inline constexpr const char* kTableFormat = "cubekit-tuning-table";
inline constexpr uint32_t kTableVersion = 1;
inline constexpr uint32_t kMaxTableEntries = 10000;

// The words for each enumeration, in the order of its values.

inline std::vector<std::string> WordsFor(DataType /*any*/) {
#define CUBEKIT_WORD(name, bits, kind, Type, text) text,
    return {"graph", CUBEKIT_ALL_TYPES(CUBEKIT_WORD)};
#undef CUBEKIT_WORD
}
inline std::vector<std::string> WordsFor(Format /*any*/) { return {"nd", "nz"}; }
inline std::vector<std::string> WordsFor(Grouping /*any*/) { return {"none", "batch", "m", "k"}; }
inline std::vector<std::string> WordsFor(SharedInput /*any*/) { return {"none", "a", "b"}; }
inline std::vector<std::string> WordsFor(Nd2Nz /*any*/) { return {"none", "a", "b", "both"}; }
inline std::vector<std::string> WordsFor(KSplit /*any*/) { return {"none", "splitk", "streamk"}; }
inline std::vector<std::string> WordsFor(Resident /*any*/) { return {"none", "a", "b"}; }
inline std::vector<std::string> WordsFor(SwizzleDirection /*any*/) { return {"rows", "columns"}; }
inline std::vector<std::string> WordsFor(MatmulTemplate /*any*/) { return {"norm", "mdl", "specialmdl", "ibshare"}; }
inline std::vector<std::string> WordsFor(WeightMethod /*any*/) { return {"none", "dequantise", "split-activations"}; }

// These call `visit(key, members...)` for each key. Several members make an array.

template <class Product, class Visit>
void ForEachKeyOfProduct(Product& product, const Visit& visit) {
    visit("shape", product.shape.m, product.shape.n, product.shape.k);
    visit("dtype", product.a);
    visit("b_dtype", product.b);
    visit("out_dtype", product.c);
    visit("trans_a", product.transposesA);
    visit("trans_b", product.transposesB);
    visit("b_format", product.formatB);
    visit("bias", product.hasBias);
    visit("gated", product.isGated);
    visit("mx", product.isMx);
    visit("group_size", product.groupSize);
    visit("grouping", product.grouping);
    visit("products", product.products);
    visit("shared", product.shared);
}

template <class Kernel, class Visit>
void ForEachKeyOfKernel(Kernel& kernel, const Visit& visit) {
    auto& t = kernel.tiling;
    visit("weight_method", kernel.method);
    visit("cores", t.cores);
    if (kernel.method == WeightMethod::SplitActivations) {
        return;
    }
    visit("team", kernel.team);
    visit("nd2nz", kernel.converted);
    visit("template", kernel.kind);
    visit("unit_flag", kernel.unitFlag);
    visit("k_reorder", kernel.kReorder);
    visit("split", kernel.schedule.split);
    visit("atomic", kernel.schedule.isAtomic);
    visit("resident", kernel.schedule.resident);
    visit("prefetch", kernel.schedule.prefetches);
    visit("vector_stores", kernel.schedule.vectorStores);
    visit("single", t.single.m, t.single.n, t.single.k);
    visit("base", t.base.m, t.base.n, t.base.k);
    visit("steps", t.stepM, t.stepN, t.stepKa, t.stepKb);
    visit("depths", t.depthA1, t.depthB1);
    visit("l0_buffers", t.dbL0A, t.dbL0B, t.dbL0C);
    visit("swizzle", t.swizzle.offset, t.swizzle.direction);
    visit("scale_spans", t.scaleSpans.ka, t.scaleSpans.kb, t.scaleSpans.m, t.scaleSpans.n);
}

}  // namespace cubekit::detail
