// From options and files to a request for attention, and to its arrays in device memory.
#pragma once

#include <cstdint>
#include <optional>

#include "cubekit/config/attention_call.hpp"
#include "tools/cubekit/matrix_file.hpp"
#include "tools/cubekit/operands.hpp"

namespace cubekit::tool {

/// Attention as the user sees it: over dense arrays of [batch, heads, length, size].
struct AttentionProblem {
    DataType type = DataType::F16;
    HeadsShape q{};
    HeadsShape k{};
    HeadsShape v{};
    AttentionMask mask{};
    uint32_t pageSize = 0;  ///< Unless it is 0, the kernel finds K and V in a paged cache.

    HeadsShape Out() const { return {q.batch, q.heads, q.length, v.size}; }
    /// The multiply-adds that the mask leaves, roughly.
    double Operations() const;
};

struct AttentionArrays {
    Buffer q;
    Buffer k;
    Buffer v;
    Buffer out;
    Buffer pagedK;
    Buffer pagedV;
    Buffer pageTable;
    Buffer keyLengths;
    Buffer workspace;
};

/// With no arrays it has no addresses, and serves for planning.
AttentionCall CallOf(const AttentionProblem& problem, const AttentionArrays& arrays = {});

/// The page table and the lengths are filled in for either use, since the kernel's steps depend on them. Throws
/// InputError.
AttentionArrays Reserve(const AttentionProblem& problem, const Chip& chip, uint64_t workspaceBytes,
                        Use use = Use::Addresses);

/// Members throw InputError.
class AttentionInputs {
public:
    /// Reads only the files' headers.
    AttentionInputs(const Options& options, const Chip& chip);

    const AttentionProblem& GetProblem() const { return problem_; }
    AttentionArrays Load(const Chip& chip, uint64_t workspaceBytes) const;

private:
    void SettleType(DataType given);
    void SettleShapes(const AttentionFlags& flags);

    std::optional<InputFile> q_;
    std::optional<InputFile> k_;
    std::optional<InputFile> v_;
    uint64_t seed_;
    AttentionProblem problem_;
};

}  // namespace cubekit::tool
