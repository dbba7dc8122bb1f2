#include "tools/operator/device_arguments.hpp"

#include <algorithm>
#include <cstring>

#include "cubekit/base/integer.hpp"
#include "cubekit/emu/memory/mapping.hpp"
#include "tools/operator/refuse.hpp"
#include "tools/operator/storage.hpp"
#include "tools/operator/types.hpp"

namespace cubekit::folder {
namespace {

namespace emu = detail::emu;

using emu::kPaddingByte;

/// A reported shape is its rank and 8 extents.
constexpr size_t kShapeWords = 9;

/// The runtime rounds each tensor up to whole blocks, and shipped kernels copy whole blocks.
uint64_t Padded(uint64_t bytes) { return std::max<uint64_t>((bytes + kBlockBytes - 1) / kBlockBytes, 1) * kBlockBytes; }

testing::Extents ReportedShape(const uint8_t* record, const Argument& output, const testing::Extents& largest) {
    uint64_t words[kShapeWords];
    std::memcpy(words, record, sizeof words);
    const uint64_t rank = words[0] & 0x7fffffff;  // The top bit says that the words have 64 bits.
    testing::Extents shape(words + 1, words + 1 + std::min<uint64_t>(rank, kShapeWords - 1));
    if (rank >= kShapeWords || CountOf(shape) < 0 || CountOf(shape) > CountOf(largest)) {
        Refuse("the kernel reports {} axes ({}) for {}, which has room for ({})", rank, fmt::join(shape, ", "),
               output.parameter->name, fmt::join(largest, ", "));
    }
    return shape;
}

}  // namespace

DeviceArguments::DeviceArguments(const Signature& signature, uint64_t workspaceBytes, uint64_t systemBytes,
                                 const gert::TilingData& tiling)
    : signature_(signature) {
    size_t reported = 0;
    for (const Argument& argument : signature.arguments) {
        std::vector<uint8_t*> tensors;
        const Argument* input = signature.InputBehind(argument);
        for (size_t item = 0; item < argument.shapes.size(); ++item) {
            tensors.push_back(input != nullptr ? tensors_[static_cast<size_t>(input - signature.arguments.data())][item]
                                               : Place(argument, item, signature.position));
        }
        addresses_.push_back(argument.parameter->presence == op::Presence::List ? TableOf(argument, tensors)
                             : tensors.empty()                                  ? nullptr
                                                                                : tensors[0]);
        tensors_.push_back(tensors);
        reported += argument.parameter->isShapedByKernel ? 1 : 0;
    }
    if (reported != 0) {
        const std::vector<uint64_t> zeros(Padded(reported * kShapeWords * sizeof(uint64_t)) / sizeof(uint64_t));
        addresses_.push_back(reportedShapes_ = Upload(zeros.data(), zeros.size() * sizeof(uint64_t)));
    }
    // The system's part comes first, and starts as zeros. The kernel is handed the rest, even if there is none.
    workspace_ = Allocate(Padded(workspaceBytes));
    emu::NoteHostWrite(workspace_, std::min(workspaceBytes, systemBytes));
    addresses_.push_back(reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(workspace_) + systemBytes));
    // A kernel may load a larger struct than its key uses, which does no harm on the chip.
    std::vector<uint8_t> sent(tiling.GetCapacity());
    std::memcpy(sent.data(), tiling.GetData(), tiling.GetDataSize());
    addresses_.push_back(Upload(sent.data(), sent.size()));
}

uint8_t* DeviceArguments::Allocate(uint64_t bytes) {
    void* address = nullptr;
    if (emu::AllocateGlobal(&address, bytes, false) != emu::Error::None) {
        Refuse("the operator needs {} more bytes of device memory than there is room for", bytes);
    }
    return allocations_.emplace_back(static_cast<uint8_t*>(address), [](uint8_t* block) { emu::FreeGlobal(block); })
        .get();
}

uint8_t* DeviceArguments::Upload(const void* data, uint64_t bytes) {
    uint8_t* address = Allocate(Padded(bytes));
    std::fill(std::copy_n(static_cast<const uint8_t*>(data), bytes, address), address + Padded(bytes), kPaddingByte);
    emu::NoteHostWrite(address, bytes);
    return address;
}

uint8_t* DeviceArguments::Place(const Argument& argument, size_t item, size_t position) {
    if (!argument.isOutput) {
        const std::vector<uint8_t> stored = ToStorage(*argument.arrays[item], argument.format);
        return Upload(stored.data(), stored.size());
    }
    const uint64_t bytes = StorageBytes(argument.shapes[item], argument.type, argument.format);
    uint8_t* address = Allocate(Padded(bytes));
    std::fill(address + bytes, address + Padded(bytes), kPaddingByte);
    if (const std::vector<op::FillValue>& values = argument.parameter->initialValues; !values.empty()) {
        const op::FillValue value = values[std::min(position, values.size() - 1)];
        for (uint64_t i = 0; i < bytes; ++i) {
            address[i] = static_cast<uint8_t>(value.bits >> i % value.bytes * 8);
        }
        emu::NoteHostWrite(address, bytes);
    }
    return address;
}

/// The table's offset, then each tensor's rank and extents, and then the addresses. The first rank's word holds the
/// count.
uint8_t* DeviceArguments::TableOf(const Argument& list, const std::vector<uint8_t*>& tensors) {
    std::vector<uint64_t> words(1);
    for (const testing::Extents& shape : list.shapes) {
        const testing::Extents stored = StorageExtents(shape, list.type, list.format);
        words.push_back(stored.size() | (words.size() == 1 ? tensors.size() << 32 : 0));
        words.insert(words.end(), stored.begin(), stored.end());
        words.insert(words.end(), stored.empty() ? 1 : 0, 0xffffffff);
    }
    words[0] = words.size() * sizeof(uint64_t);
    for (const uint8_t* tensor : tensors) {
        words.push_back(reinterpret_cast<uint64_t>(tensor));
    }
    words.resize(std::max<size_t>(words.size(), 2));
    return Upload(words.data(), words.size() * sizeof(uint64_t));
}

void DeviceArguments::Collect(const std::string& source, std::vector<testing::Finding>& findings,
                              testing::OperatorRun& run) const {
    const uint8_t* record = reportedShapes_;
    for (size_t i = 0; i < tensors_.size(); ++i) {
        const Argument& argument = signature_.arguments[i];
        const std::string& name = argument.parameter->name;
        for (size_t item = 0; item < tensors_[i].size() && signature_.InputBehind(argument) == nullptr; ++item) {
            const uint8_t* address = tensors_[i][item];
            const testing::Extents& largest = argument.shapes[item];
            const uint64_t room = StorageBytes(largest, argument.type, argument.format);
            if (std::any_of(address + room, address + Padded(room),
                            [](uint8_t byte) { return byte != kPaddingByte; })) {
                findings.push_back({testing::Severity::Warning, testing::FindingKind::Bounds, source, 1, "",
                                    fmt::format("the kernel writes past the {} bytes of {}, within their last "
                                                "block; that harms a tensor which lies there",
                                                room, name),
                                    "", 0});
            }
            const testing::Extents shape =
                argument.parameter->isShapedByKernel && run.ok ? ReportedShape(record, argument, largest) : largest;
            const uint64_t bytes = StorageBytes(shape, argument.type, argument.format);
            // Nobody reads an optional output that the kernel had no reason to write, nor the padding of fractals.
            if (argument.parameter->presence != op::Presence::Optional && argument.format != ge::FORMAT_FRACTAL_NZ) {
                const size_t known = findings.size();
                emu::NoteHostRead(address, bytes, emu::Site(source.c_str(), 1));
                for (size_t added = known; added < findings.size(); ++added) {
                    findings[added].message.insert(0, "reading " + name + " back: ");
                }
            }
            testing::Array array = FromStorage({address, address + bytes}, shape, argument.type, argument.format);
            array.address = argument.format != ge::FORMAT_FRACTAL_NZ && array.bytes.size() == bytes ? address : nullptr;
            run.tensors.emplace(name, std::move(array));
        }
        record += argument.parameter->isShapedByKernel ? kShapeWords * sizeof(uint64_t) : 0;
        if (argument.isOutput && !tensors_[i].empty()) {
            run.outputNames.push_back(name);
        }
    }
}

}  // namespace cubekit::folder
