// Which parts of a kernel hold a core's buffers, so that an overflow can list them. Host code.
#pragma once

#include <cstdint>

#include "cubekit/arch/architecture.hpp"
#include "cubekit/config/status_text.hpp"

namespace cubekit::detail {

struct Holder {
    const char* name = "";
    BufferBytes bytes;
    const char* file = nullptr;  ///< Where it was made, if that is known.
    uint32_t line = 0;
};

struct NamedBuffer {
    const char* name;
    uint64_t BufferBytes::*bytes;
};

inline constexpr NamedBuffer kNamedBuffers[] = {{"L0A", &BufferBytes::l0a},
                                                {"L0B", &BufferBytes::l0b},
                                                {"L0C", &BufferBytes::l0c},
                                                {"the bias table", &BufferBytes::biasTable},
                                                {"UB", &BufferBytes::ub},
                                                {"L1", &BufferBytes::l1},
                                                {"the Fixpipe buffer", &BufferBytes::fixpipe}};

/// Success, or the first buffer that the holders overfill. Then `text` gets the refusal and the list of its holders.
template <int = 0>
Status CheckHolders(const Holder* holders, uint32_t count, const BufferBytes& capacity, StatusText& text) {
    for (const NamedBuffer& buffer : kNamedBuffers) {
        uint64_t total = 0;
        for (uint32_t i = 0; i < count; ++i) {
            total += holders[i].bytes.*buffer.bytes;
        }
        if (total <= capacity.*buffer.bytes) {
            continue;
        }
        const Status status{Rule::CoreCapacity, {total, capacity.*buffer.bytes}};
        text = StatusText(status);
        text << "\n  The buffer is " << buffer.name << ", and it holds:";
        for (const Holder* holder = holders; holder != holders + count; ++holder) {
            if (holder->bytes.*buffer.bytes != 0) {
                text << "\n    " << holder->bytes.*buffer.bytes << " bytes for " << holder->name;
            }
            if (holder->bytes.*buffer.bytes != 0 && holder->file != nullptr) {
                text << " at " << holder->file << ":" << holder->line;
            }
        }
        return status;
    }
    return {};
}
CUBEKIT_BUILT_ONCE(CheckHolders);

}  // namespace cubekit::detail
