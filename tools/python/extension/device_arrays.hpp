// The arrays of one launch, in GM.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "cubekit/testing/emulation.hpp"
#include "cubekit/testing/write_log.hpp"

namespace cubekit::python {

struct HostArray {
    enum class Role : uint8_t { Writable, ReadOnly, Unwritten, Workspace };

    std::string name;
    Role role;
    uint8_t* data;  ///< Null for a workspace.
    uint64_t bytes;

    uint8_t* device = nullptr;  ///< Null if it is empty.
    bool isAliased = false;     ///< A writable array shares some of its bytes.
    bool isChanged = false;
};

/// Each array gets an allocation of its own size. Those that overlap on the host share one, and overlap there too.
class DeviceArrays {
public:
    /// Throws std::bad_alloc.
    explicit DeviceArrays(std::vector<HostArray>& arrays);

    /// Brings back what the kernel wrote, and lets the checker see that. Throws std::invalid_argument, and changes no
    /// array, if it wrote a read-only one.
    void Download(const testing::WriteLog& writes, testing::Emulation& emulation, detail::emu::Site site,
                  std::vector<testing::Finding>& findings);

private:
    using Group = std::vector<HostArray*>::const_iterator;

    void Place(Group first, Group last, uint64_t bytes);

    std::vector<HostArray>& arrays_;
    std::vector<std::unique_ptr<void, void (*)(void*)>> allocations_;
};

}  // namespace cubekit::python
