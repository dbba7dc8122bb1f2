// LocalTensor and GlobalTensor: views that own nothing.
#pragma once

#include <cstdint>
#include <cstdio>

#include "cubekit/ascendc/emulated/constants.hpp"
#include "cubekit/ascendc/emulated/constructor.hpp"
#include "cubekit/ascendc/emulated/element_types.hpp"
#include "cubekit/ascendc/emulated/position.hpp"
#include "cubekit/ascendc/emulated/tensor_trait.hpp"
#include "cubekit/base/macros.hpp"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace AscendC {

enum class CacheMode { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode { READ = 1, WRITE, RW };

/// Its size does not follow K_MAX_SHAPE_DIM, so files that set that differently still link.
struct ShapeInfo {
    ShapeInfo() = default;
    ShapeInfo(uint8_t rank, const uint32_t extents[], DataFormat format = DataFormat::ND)
        : ShapeInfo(rank, extents, rank, extents, format) {}
    ShapeInfo(uint8_t rank, const uint32_t extents[], uint8_t originalRank, const uint32_t originalExtents[],
              DataFormat format, CUBEKIT_CALLER)
        : shapeDim(rank), originalShapeDim(originalRank), dataFormat(format) {
        emu::RequireRange(site, "ShapeInfo", "the rank", rank > originalRank ? rank : originalRank, 0, K_MAX_DIM);
        __builtin_memcpy(shape, extents, rank * sizeof(uint32_t));
        __builtin_memcpy(originalShape, originalExtents, originalRank * sizeof(uint32_t));
    }

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    DataFormat dataFormat = DataFormat::ND;
    uint32_t shape[K_MAX_DIM] = {};
    uint32_t originalShape[K_MAX_DIM] = {};
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t size = 1;
    for (uint8_t axis = 0; axis < info.shapeDim; ++axis) {
        size *= info.shape[axis];
    }
    return size;
}

enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

template <class T>
class GlobalTensor;

using TBufHandle = uint8_t*;
using TTagType = int32_t;

struct TBuffAddr {
    uint32_t dataLen = 0;  ///< Bytes.
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::MAX);
    uint32_t cubekitBeyond = 0;  ///< The bytes past dataLen that SetBufferLen lets an access reach.
};

}  // namespace AscendC

namespace cubekit::detail::emu {

template <class T>
Operand OperandOf(const AscendC::GlobalTensor<T>& tensor, Site site);

inline bool IsUnplaced(const AscendC::TBuffAddr& address) {
    return address.logicPos == static_cast<uint8_t>(AscendC::TPosition::MAX);
}

inline Operand OperandOf(const AscendC::TBuffAddr& address, Site site) {
    const Space space = SpaceOf(static_cast<AscendC::TPosition>(address.logicPos));
    if (space == Space::Gm && !IsUnplaced(address)) {
        Fail(FindingKind::Unsupported, site,
             "a LocalTensor is used whose position is GM on this chip; with no path from L0C to UB, CO2 is no buffer");
    }
    if (space == Space::Gm) {
        Fail(FindingKind::Parameter, site, "a LocalTensor is used that was never given a place in an on-chip buffer");
    }
    return {space, address.bufferAddr, uint64_t{address.dataLen} + address.cubekitBeyond};
}

/// For a tensor that the kernel places itself. Its address may come from GetPhyAddr, which is an offset on the chip and
/// a host address here. One that is too large does no harm until an access leaves the buffer, which stops the core.
template <int = 0>
void Place(AscendC::TBuffAddr& address, uint64_t bytes, Site site) {
    const Space space = OperandOf(address, site).space;
    const uint64_t capacity = CapacityOf(space, State().architecture.capacity);
    if (address.bufferAddr > capacity) {
        address.bufferAddr = OffsetOfCutPointer(space, address.bufferAddr);
    }
    if (address.bufferAddr + bytes > capacity) {
        Warn(FindingKind::Capacity, site, "a LocalTensor at bytes {} to {} does not fit the {} bytes of {}",
             {address.bufferAddr, address.bufferAddr + bytes, capacity, NameOf(space)});
    }
}
CUBEKIT_BUILT_ONCE(Place);

/// For space that the chip's call works in, and the emulator's does not. The chip would overwrite what lies behind.
inline void RequireScratch(Site site, const char* call, const char* name, int64_t bytes, int64_t needed) {
    if (bytes < needed) {
        ReportError(FindingKind::Parameter, site, "{}: {} is {}, outside {} to {}",
                    {call, name, bytes, needed, UINT32_MAX});
    }
}

/// Scalar access to element `index` of a tensor of T.
template <class T>
struct ScalarView {
    static constexpr uint32_t kBits = kBitsOf<T>;

    T Load(const char* name, Site site, bool usesValue = true) const {
        uint64_t word = 0;
        Issue(ScalarAccess{name, At(), sizeof(T), &word, nullptr, bypassesCache, usesValue}, site);
        return FromWord<T>(kBits == 4 ? word >> index % 2 * 4 & 0xf : word);
    }

    void Store(const char* name, T value, Site site) const {
        uint64_t word = ToWord(value);
        if constexpr (kBits == 4) {
            const uint64_t other = ToWord(ScalarView{base, index ^ 1}.Load(name, site, false));
            word = index % 2 == 0 ? word | other << 4 : word << 4 | other;
        }
        Issue(ScalarAccess{name, At(), sizeof(T), nullptr, &word, bypassesCache}, site);
    }

    /// What is done through the reference cannot be seen, so it counts as a load.
    T& Reference(Site site) const {
        Issue(ScalarAccess{"operator()", At(), sizeof(T), nullptr, nullptr}, site);
        return *reinterpret_cast<T*>(HostAddress(At()));
    }

    Operand At() const { return base.At(static_cast<int64_t>(kBits == 4 ? index / 2 : index * sizeof(T))); }

    Operand base;
    uint64_t index;
    bool bypassesCache = false;
};

/// A queue's record of one block. The user's tag is kept here, so that it survives EnQue and DeQue.
struct BlockRecord {
    uint32_t address = 0;
    uint32_t bytes = 0;
    AscendC::TBufState state = AscendC::TBufState::FREE;
    Sync filled{};  ///< The waits that its next DeQue and its next AllocTensor owe, if any.
    Sync freed{};
    AscendC::TTagType tag = -1;
};

}  // namespace cubekit::detail::emu

namespace AscendC {

template <class T>
class LocalTensor : public emu::tensor_base::TraitHolder<T> {
public:
    using PrimType = PrimT<T>;

    LocalTensor() = default;
    explicit LocalTensor(const TBuffAddr& address) : address_(address) {}

    /// `address` is in bytes, and `size` in elements.
    LocalTensor(TPosition position, uint32_t address, uint32_t size, CUBEKIT_CALLER)
        : address_{BytesOf(size), address, nullptr, static_cast<uint8_t>(position)} {
        emu::Place(address_, uint64_t{size} * kBits / 8, site);
    }

    /// For a TensorTrait, which gives the position. Without `layout`, its own must be made of constants.
    template <class Trait = T, std::enable_if_t<is_tensorTrait_v<Trait>, int> = 0>
    explicit LocalTensor(uint32_t address, const typename Trait::LiteLayoutType& layout = {}, CUBEKIT_CALLER)
        : LocalTensor(Trait::tPos, address, emu::SpanOf(layout), site) {
        this->SetTensorTrait(layout);
    }

    LocalTensor operator[](uint32_t offset) const {
        const uint32_t bytes = BytesOf(offset);
        LocalTensor rest = *this;
        rest.address_.bufferAddr += bytes;
        rest.address_.dataLen = bytes < address_.dataLen ? address_.dataLen - bytes : 0;
        const uint32_t past = bytes - (address_.dataLen - rest.address_.dataLen);
        rest.address_.cubekitBeyond = past < address_.cubekitBeyond ? address_.cubekitBeyond - past : 0;
        return rest;
    }

    template <class U>
    LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> cast(address_);
        cast.SetShapeInfo(shape_);
        return cast;
    }

    PrimType GetValue(uint32_t index, CUBEKIT_CALLER) const { return View(index, site).Load("GetValue", site); }

    template <class S>
    void SetValue(uint32_t index, S value, CUBEKIT_CALLER) const {
        View(index, site).Store("SetValue", static_cast<PrimType>(value), site);
    }

    PrimType& operator()(uint32_t index, CUBEKIT_CALLER) const { return View(index, site).Reference(site); }

    /// A host address, so that a kernel can cast it to a pointer. On the chip it is the offset in the buffer.
    uint64_t GetPhyAddr(uint32_t offset = 0, CUBEKIT_CALLER) const {
        if (emu::IsUnplaced(address_)) {
            return uint64_t{address_.bufferAddr} + BytesOf(offset);
        }
        return reinterpret_cast<uint64_t>(emu::HostAddress(emu::OperandOf(address_, site))) + BytesOf(offset);
    }

    uint32_t GetSize() const { return static_cast<uint32_t>(uint64_t{address_.dataLen} * 8 / kBits); }
    void SetSize(uint32_t size) {
        address_.dataLen = BytesOf(size);
        address_.cubekitBeyond = 0;
    }
    uint32_t GetLength() const { return address_.dataLen; }

    /// On the 950 the length counts elements as a bound of accesses, and shipped kernels give it so. GetLength and
    /// GetSize take it as bytes, as the reference does.
    void SetBufferLen(uint32_t length) {
        const bool countsElements = emu::IsInKernel() && emu::ChipIsa().bufferLenInElements;
        address_.dataLen = length;
        address_.cubekitBeyond = countsElements ? length * uint32_t{sizeof(PrimType) - 1} : 0;
    }

    int32_t GetPosition() const { return address_.logicPos; }
    TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    void SetAddr(const TBuffAddr& address) { address_ = address; }

    /// Deprecated. `address` is in bytes and `size` in elements, and the position stays as it is.
    void InitBuffer(uint32_t address, uint32_t size) {
        address_.bufferAddr = address;
        address_.dataLen = BytesOf(size);
    }

    void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
    ShapeInfo GetShapeInfo() const { return shape_; }
    void SetUserTag(TTagType tag, CUBEKIT_CALLER) { Record(site).tag = tag; }
    TTagType GetUserTag(CUBEKIT_CALLER) const { return Record(site).tag; }

    template <class S>
    void SetAddrWithOffset(LocalTensor<S>& source, uint32_t offset) {
        address_ = source[offset].address_;
    }

    // The vendor's CPU mode alone has these two.

    void Print(uint32_t count = UINT32_MAX, CUBEKIT_CALLER) const {
        emu::Dump(emu::OperandOf(address_, site), emu::TypeOf<T>(), 0, count < GetSize() ? count : GetSize(), nullptr,
                  0, site);
    }

    /// Writes the tensor's bytes as they are now. Returns 0 if that worked.
    template <class Path>
    int32_t ToFile(const Path& path, CUBEKIT_CALLER) const {
        std::FILE* file = std::fopen(&path[0], "wb");
        if (file == nullptr) {
            return -1;
        }
        const size_t written = std::fwrite(reinterpret_cast<const void*>(GetPhyAddr(0, site)), 1, GetLength(), file);
        return std::fclose(file) == 0 && written == GetLength() ? 0 : -1;
    }

    /// Takes the result of an operator on two tensors, such as `a + b`.
    template <class Expression, class = typename Expression::IsTensorExpression>
    LocalTensor& operator=(const Expression& expression) {
        expression.EvaluateInto(*this);
        return *this;
    }

    TBuffAddr address_;  // NOLINT(readability-identifier-naming): public, and so named, in the vendor's class.

private:
    static constexpr uint32_t kBits = emu::kBitsOf<T>;

    static uint32_t BytesOf(uint32_t elements) { return static_cast<uint32_t>(uint64_t{elements} * kBits / 8); }

    emu::ScalarView<PrimType> View(uint32_t index, emu::Site site) const {
        const emu::Operand base = emu::OperandOf(address_, site);
        if (base.space != emu::Space::Ub) {
            constexpr const char* kReason = "the scalar unit reaches only UB and GM, not {}";
#ifdef ASCENDC_CPU_DEBUG  // In the vendor's CPU mode every buffer is host memory, and code for that mode relies on it.
            emu::Warn(emu::FindingKind::Unsupported, site, kReason, {NameOf(base.space)});
#else
            emu::Fail(emu::FindingKind::Unsupported, site, kReason, {NameOf(base.space)});
#endif
        }
        return {base, index};
    }

    emu::BlockRecord& Record(emu::Site site) const {
        if (address_.bufferHandle == nullptr) {
            emu::Fail(emu::FindingKind::Queue, site, "only a tensor from a queue or a TBuf has a user tag");
        }
        return *reinterpret_cast<emu::BlockRecord*>(address_.bufferHandle);
    }

    ShapeInfo shape_;
};

template <class T>
class GlobalTensor : public emu::tensor_base::TraitHolder<T> {
public:
    using PrimType = PrimT<T>;

    /// A size of 0 is unknown.
    void SetGlobalBuffer(__gm__ PrimType* buffer, uint64_t size = kNoSize) {
        address_ = buffer;
        advance_ = 0;
        size_ = size;
    }

    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest = *this;
        rest.address_ = GetPhyAddr(offset);
        rest.advance_ += BytesOf(offset);
        return rest;
    }

#if CUBEKIT_FOR_950
    /// The same bytes. A size is rounded down to whole elements.
    template <class U>
    GlobalTensor<U> ReinterpretCast() const {
        GlobalTensor<U> cast;
        const bool hasSize = size_ != kNoSize;
        cast.SetGlobalBuffer(reinterpret_cast<__gm__ PrimT<U>*>(address_),
                             hasSize ? GetSize() * emu::kBitsOf<T> / emu::kBitsOf<U> : kNoSize);
        cast.SetShapeInfo(shape_);
        return cast;
    }
#endif

    PrimType GetValue(uint64_t index, CUBEKIT_CALLER) const { return View(index).Load("GetValue", site); }
    void SetValue(uint64_t index, PrimType value, CUBEKIT_CALLER) const { View(index).Store("SetValue", value, site); }
    PrimType& operator()(uint64_t index, CUBEKIT_CALLER) const { return View(index).Reference(site); }

    const __gm__ PrimType* GetPhyAddr() const { return GetPhyAddr(0); }
    __gm__ PrimType* GetPhyAddr(uint64_t offset) const {
        return reinterpret_cast<__gm__ PrimType*>(Address() + BytesOf(offset));
    }

    uint64_t GetSize(CUBEKIT_CALLER) const {
        if (size_ == kNoSize && address_ != nullptr && emu::IsInKernel()) {
            emu::Warn(emu::FindingKind::Parameter, site,
                      "GetSize gives 0, because this GlobalTensor's SetGlobalBuffer was given no size");
        }
        const uint64_t passed = emu::kBitsOf<T> == 4 ? advance_ * 2 : advance_ / sizeof(PrimType);
        return size_ != kNoSize && passed < size_ ? size_ - passed : 0;
    }

    void SetShapeInfo(const ShapeInfo& shape) { shape_ = shape; }
    ShapeInfo GetShapeInfo() const { return shape_; }

    /// Changes time on the chip, and no value.
    template <CacheRwMode kMode = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode /*mode*/) {}

    __gm__ PrimType* address_ =
        nullptr;  // NOLINT(readability-identifier-naming): public, and so named, in the vendor's class.

private:
    template <class U>
    friend emu::Operand emu::OperandOf(const GlobalTensor<U>& tensor, emu::Site site);

    static constexpr uint64_t kNoSize = ~uint64_t{0};

    uint64_t Address() const { return reinterpret_cast<uint64_t>(address_); }
    static uint64_t BytesOf(uint64_t elements) {
        return emu::kBitsOf<T> == 4 ? elements / 2 : elements * sizeof(PrimType);
    }

    emu::ScalarView<PrimType> View(uint64_t index) const { return {Start(), index}; }

    emu::Operand Start() const {
        const uint64_t bytes = size_ != kNoSize && size_ != 0 ? BytesOf(size_) : emu::Operand::kUnknownExtent;
        const uint64_t origin = Address() - advance_;
        const emu::Operand whole{emu::Space::Gm, origin, origin != 0 ? bytes : emu::Operand::kUnknownExtent, origin};
        return whole.At(static_cast<int64_t>(advance_));
    }

    uint64_t advance_ = 0;     ///< Bytes from the pointer that SetGlobalBuffer was given.
    uint64_t size_ = kNoSize;  ///< From that pointer.
    ShapeInfo shape_;
};

}  // namespace AscendC

namespace cubekit::detail::emu {

template <class T>
Operand OperandOf(const AscendC::LocalTensor<T>& tensor, Site site) {
    return OperandOf(tensor.address_, site);
}

inline Operand GlobalOperand(const volatile __gm__ void* address) {
    return {Space::Gm, reinterpret_cast<uint64_t>(address)};
}

template <class T>
Operand OperandOf(const AscendC::GlobalTensor<T>& tensor, Site /*site*/) {
    return tensor.Start();
}

template <int = 0>
Operand PlacedIn(Space space, const AscendC::TBuffAddr& address, const char* call, const char* role, Site site) {
    // Only one buffer can be meant, and shipped kernels rely on such a tensor starting at its byte 0.
    if (IsUnplaced(address) && (space == Space::L0A || space == Space::L0B || space == Space::L0C)) {
        Warn(FindingKind::Parameter, site, "{}: {} was never given a place, and is taken to start at byte 0 of {}",
             {call, role, NameOf(space)});
        return {space, address.bufferAddr};
    }
    const Operand operand = OperandOf(address, site);
    if (operand.space != space) {
        Fail(FindingKind::Parameter, site, "{}: {} is in {}, and must be in {}",
             {call, role, NameOf(operand.space), NameOf(space)});
    }
    return operand;
}
CUBEKIT_BUILT_ONCE(PlacedIn);

/// The operand, which must lie in `space`.
template <class T>
Operand OperandIn(Space space, const AscendC::LocalTensor<T>& tensor, const char* call, const char* role, Site site) {
    return PlacedIn(space, tensor.address_, call, role, site);
}

}  // namespace cubekit::detail::emu
