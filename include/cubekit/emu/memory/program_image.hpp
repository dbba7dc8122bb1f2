// Where the program's constants lie. On the chip, a kernel's constant tables are loaded into GM with its code.
#pragma once

#include <link.h>

#include <cstdint>

namespace cubekit::detail::emu {

struct Segment {
    uint64_t begin = 0;
    uint64_t bytes = 0;  ///< 0: there is none.
};

/// The part of the program or of a library that holds `address`, if it cannot be written.
inline Segment ReadOnlySegmentAt(uint64_t address) {
    Segment found{address, 0};
    dl_iterate_phdr(
        [](dl_phdr_info* image, size_t /*size*/, void* data) {
            auto& wanted = *static_cast<Segment*>(data);
            for (int i = 0; i < image->dlpi_phnum; ++i) {
                const auto& header = image->dlpi_phdr[i];
                const uint64_t begin = image->dlpi_addr + header.p_vaddr;
                if (header.p_type == PT_LOAD && (header.p_flags & PF_W) == 0 && wanted.begin - begin < header.p_memsz) {
                    wanted = {begin, header.p_memsz};
                    return 1;
                }
            }
            return 0;
        },
        &found);
    return found;
}

}  // namespace cubekit::detail::emu
