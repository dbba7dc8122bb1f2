// The memory of one launch of an operator, as the vendor's runtime lays it out.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "tools/operator/signature.hpp"

namespace cubekit::folder {

/// Members throw OperatorError.
class DeviceArguments {
public:
    DeviceArguments(const Signature& signature, uint64_t workspaceBytes, uint64_t systemBytes,
                    const gert::TilingData& tiling);

    /// The kernel's arguments. An absent tensor is null, and a list is the address of its table.
    void* const* Addresses() const { return addresses_.data(); }
    uint8_t* Workspace() const { return workspace_; }

    /// Reads the tensors back. `findings` is where the emulator delivers its own, and those of the tensors name
    /// `source`.
    void Collect(const std::string& source, std::vector<testing::Finding>& findings, testing::OperatorRun& run) const;

private:
    uint8_t* Allocate(uint64_t bytes);
    uint8_t* Upload(const void* data, uint64_t bytes);
    uint8_t* Place(const Argument& argument, size_t item, size_t position);
    uint8_t* TableOf(const Argument& list, const std::vector<uint8_t*>& tensors);

    const Signature& signature_;
    std::vector<std::unique_ptr<uint8_t, void (*)(uint8_t*)>> allocations_;
    std::vector<std::vector<uint8_t*>> tensors_;  ///< For each argument.
    std::vector<void*> addresses_;
    uint8_t* reportedShapes_ = nullptr;
    uint8_t* workspace_ = nullptr;
};

}  // namespace cubekit::folder
