// What a tiling function is given, and what it fills in.
#pragma once

// Programs count on the vendor's header to bring these.
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "cubekit/ascendc/exe_graph/runtime/extended_kernel_context.h"
#include "cubekit/ascendc/securec.h"
#include "cubekit/ascendc/tiling/platform/platform_ascendc.h"

// Programs use this namespace before they open it.
namespace optiling {}

namespace gert {

class TilingData {
public:
    void* GetData() { return words_.data(); }
    const void* GetData() const { return words_.data(); }
    size_t GetCapacity() const { return words_.size() * sizeof(uint64_t); }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }

    /// Null if there is no room.
    void* Expand(size_t bytes) {
        if (size_ > GetCapacity() || bytes > GetCapacity() - size_) {
            return nullptr;
        }
        return static_cast<char*>(GetData()) + std::exchange(size_, size_ + bytes);
    }

    template <class T>
    ge::graphStatus Append(const T* values, size_t count) {
        void* end = Expand(count * sizeof(T));
        if (end == nullptr) {
            return ge::GRAPH_FAILED;
        }
        std::memcpy(end, values, count * sizeof(T));
        return ge::GRAPH_SUCCESS;
    }

    template <class T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

private:
    std::vector<uint64_t> words_ = std::vector<uint64_t>(8192);
    size_t size_ = 0;
};

/// Its function runs once before the tiling function, and fills in the operator's own record of the chip.
class TilingParseContext : public ExtendedKernelContext {
public:
    TilingParseContext(cubekit::detail::op::Node node, const cubekit::Chip* chip, void* compileInfo)
        : ExtendedKernelContext(std::move(node)), platform_{chip}, compileInfo_(compileInfo) {}

    fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
    /// The compiler of an Ascend C kernel has nothing to tell.
    const char* GetCompiledJson() const { return "{}"; }

    template <class T>
    T* GetCompiledInfo() {
        return static_cast<T*>(compileInfo_);
    }

private:
    mutable fe::PlatFormInfos platform_;
    void* compileInfo_;
};

/// The getters of operands return null for what is not there.
class TilingContext : public ExtendedKernelContext {
public:
    TilingContext(cubekit::detail::op::Node node, const cubekit::Chip* chip, const void* compileInfo,
                  bool isDeterministic)
        : ExtendedKernelContext(std::move(node)),
          platform_{chip},
          compileInfo_(compileInfo),
          isDeterministic_(isDeterministic) {}

    TilingContext(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs, const cubekit::Chip* chip)
        : TilingContext({"Operator", OneEach(inputs), OneEach(outputs), {}}, chip, nullptr, false) {}

    CUBEKIT_INPUT_GETTERS(const StorageShape*, Shape, )
    const StorageShape* GetOutputShape(size_t index) const { return node_.outputs.At(index); }

    // Every tensor is dense here, so none is a view, and none has strides of its own.
    CUBEKIT_INPUT_GETTERS(const Stride*, Stride, NoStride)
    CUBEKIT_INPUT_GETTERS(int64_t, Offset, NoOffset)
    const Stride* GetOutputStride(size_t index) const { return NoStride(node_.outputs.At(index)); }
    int64_t GetOutputOffset(size_t index) const { return NoOffset(node_.outputs.At(index)); }
    bool InputIsView(size_t /*index*/) const { return false; }
    bool RequiredInputIsView(size_t /*ir*/) const { return false; }
    bool OptionalInputIsView(size_t /*ir*/) const { return false; }
    bool DynamicInputIsView(size_t /*ir*/, size_t /*item*/) const { return false; }
    bool OutputIsView(size_t /*index*/) const { return false; }

    fe::PlatFormInfos* GetPlatformInfo() const { return &platform_; }
    int32_t GetDeterministic() const { return isDeterministic_ ? 1 : 0; }
    int32_t GetDeterministicLevel() const { return GetDeterministic(); }
    const void* GetCompileInfo() const { return compileInfo_; }

    template <class T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compileInfo_);
    }

#define CUBEKIT_RESULT(Type, Name, member)    \
    Type Get##Name() const { return member; } \
    ge::graphStatus Set##Name(Type value) {   \
        (member) = value;                     \
        return ge::GRAPH_SUCCESS;             \
    }
    CUBEKIT_RESULT(uint32_t, BlockDim, blocks_)
    CUBEKIT_RESULT(uint32_t, SimdNumBlocks, blocks_)
    CUBEKIT_RESULT(uint64_t, TilingKey, key_)
    CUBEKIT_RESULT(uint32_t, ScheduleMode, scheduleMode_)
    CUBEKIT_RESULT(uint32_t, LocalMemorySize, localMemory_)
    CUBEKIT_RESULT(uint32_t, DynUBufSize, localMemory_)
    CUBEKIT_RESULT(uint32_t, AicpuBlockDim, cpuBlocks_)
    CUBEKIT_RESULT(uint32_t, AicpuNumBlocks, cpuBlocks_)
    CUBEKIT_RESULT(int32_t, TilingCond, condition_)
#undef CUBEKIT_RESULT

    bool NeedAtomic() const { return needsAtomic_; }
    ge::graphStatus SetNeedAtomic(bool isNeeded) {
        needsAtomic_ = isNeeded;
        return ge::GRAPH_SUCCESS;
    }

    /// A kernel has one workspace, so a larger count gives null.
    size_t* GetWorkspaceSizes(size_t count) { return count <= 1 ? &workspaceBytes_ : nullptr; }
    size_t GetWorkspaceNum() const { return 1; }

    TilingData* GetRawTilingData() { return &data_; }

    template <class T>
    T* GetTilingData() {
        data_.SetDataSize(sizeof(T));
        return sizeof(T) <= data_.GetCapacity() ? static_cast<T*>(data_.GetData()) : nullptr;
    }

private:
    static const Stride* NoStride(const Tensor* tensor) {
        static const Stride kNone;
        return tensor != nullptr ? &kNone : nullptr;
    }
    static int64_t NoOffset(const Tensor* tensor) { return tensor != nullptr ? 0 : -1; }

    static cubekit::detail::op::Operands OneEach(const std::vector<Tensor>& tensors) {
        cubekit::detail::op::Operands operands;
        for (const Tensor& tensor : tensors) {
            operands.Add({tensor});
        }
        return operands;
    }

    mutable fe::PlatFormInfos platform_;
    const void* compileInfo_;
    bool isDeterministic_;
    bool needsAtomic_ = false;
    uint32_t blocks_ = 0;
    uint32_t scheduleMode_ = 0;
    uint32_t localMemory_ = 0;
    uint32_t cpuBlocks_ = 0;
    int32_t condition_ = 0;
    uint64_t key_ = 0;
    size_t workspaceBytes_ = 0;
    TilingData data_;
};

}  // namespace gert
