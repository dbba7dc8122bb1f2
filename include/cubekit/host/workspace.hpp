// Device memory for what a kernel keeps on the way.
#pragma once

#include <cstdint>
#include <vector>

#include "cubekit/base/integer.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/host/matrix.hpp"

namespace cubekit {

namespace detail {

/// Small blocks at least double, so that few are kept. If the device has no room, the old ones go once it is idle.
template <int = 0>
const Matrix<uint8_t>& AddBlock(std::vector<Matrix<uint8_t>>& blocks, uint64_t bytes) {
    constexpr uint32_t kRowBytes = 4096;
    constexpr uint64_t kMostSpare = 256 << 20;
    const auto shapeOf = [&](uint64_t size) {
        return MatrixShape{static_cast<uint32_t>(Min<uint64_t>(CeilDiv(size, kRowBytes), UINT32_MAX)), kRowBytes};
    };
    if (!blocks.empty()) {
        try {
            const uint64_t last = blocks.back().Bytes();
            return blocks.emplace_back(shapeOf(Max(bytes, last + Min(last, kMostSpare))));
        } catch (const DeviceError&) {
            blocks.clear();
        }
    }
    return blocks.emplace_back(shapeOf(bytes));
}
CUBEKIT_BUILT_ONCE(AddBlock);

}  // namespace detail

class Workspace {
public:
    /// The caller's memory.
    Workspace(void* data, uint64_t bytes) : data_(static_cast<uint8_t*>(data)), bytes_(bytes) {}
    Workspace() = default;

    /// Allocates what a call needs, and keeps it for later calls.
    static Workspace Owning() { return Workspace(Kind::Owning); }
    /// A call only says what it needs, in NeededBytes.
    static Workspace Query() { return Workspace(Kind::Query); }

    /// By the last call.
    uint64_t NeededBytes() const { return needed_; }
    bool IsQuery() const { return kind_ == Kind::Query; }
    GM_ADDR At(uint64_t offset) const { return data_ != nullptr ? detail::GmAddress(data_ + offset) : nullptr; }

    /// An owning workspace throws DeviceError if the device has no room. What it outgrows stays allocated, since
    /// a free would wait for the queued kernels. It allocates in `context`, or else in the thread's current one.
    Status Provide(uint64_t bytes, aclrtContext context = nullptr) {
        const detail::ContextScope scope(context);
        if (!owned_.empty() && owned_.back().Context() != detail::CurrentContext()) {  // It has moved to another card.
            *this = Owning();
        }
        needed_ = bytes;
        if (kind_ == Kind::Owning && bytes > bytes_) {
            data_ = nullptr;  // In case that throws.
            bytes_ = 0;
            const Matrix<uint8_t>& block = detail::AddBlock(owned_, bytes);
            data_ = block.data;
            bytes_ = block.Bytes();
        }
        return bytes <= bytes_ || IsQuery() ? Status{} : Status{Rule::Workspace, {bytes, bytes_}};
    }

private:
    enum class Kind : uint8_t { Given, Owning, Query };

    explicit Workspace(Kind kind) : kind_(kind) {}

    uint8_t* data_ = nullptr;
    uint64_t bytes_ = 0;
    uint64_t needed_ = 0;
    Kind kind_ = Kind::Given;
    std::vector<Matrix<uint8_t>> owned_;
};

}  // namespace cubekit
