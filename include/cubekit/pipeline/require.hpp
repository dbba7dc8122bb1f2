// How a part of a kernel refuses what only the running kernel can know. The host backend checks; a device build does
// not.
#pragma once

#include "cubekit/base/call_site.hpp"
#include "cubekit/base/integer.hpp"
#include "cubekit/config/holders.hpp"
#include "cubekit/layout/basic_api.hpp"

// A device build must not even see this function: it is host code, and there printf and Trap are device code.
// clang-format off
CUBEKIT_ON_HOST_BACKEND(
namespace cubekit::detail {

inline void Stop(const StatusText& text) {
    AscendC::printf("cubekit: %s\n", text.Get());
    AscendC::Trap();
}

template <int = 0>
void StopUnless(const Status& status) {
    if (!status) {
        Stop(StatusText(status));
    }
}
CUBEKIT_BUILT_ONCE(StopUnless);

template <int = 0>
void WarnUnless(const Status& status) {
    if (!status) {
        WarnOfCall(StatusText(status).Get());
    }
}
CUBEKIT_BUILT_ONCE(WarnUnless);

/// The parts of a running kernel. The first row stands for all that is allocated and not listed.
class HolderList {
public:
    void Admit(const Holder& part, const BufferBytes& used, const BufferBytes& capacity) {
        count_ = Min(count_ + 1, kRows);
        rows_[count_ - 1] = part;
        for (const NamedBuffer& buffer : kNamedBuffers) {
            uint64_t& rest = rows_[0].bytes.*buffer.bytes = used.*buffer.bytes;
            for (uint32_t i = 1; i + 1 < count_; ++i) {
                rest -= Min(rest, rows_[i].bytes.*buffer.bytes);
            }
        }
        if (StatusText text({}); !CheckHolders(rows_, count_, capacity, text)) {
            Stop(text);
        }
    }

private:
    static constexpr uint32_t kRows = 8;
    Holder rows_[kRows] = {{"the rest of the kernel", {}}};
    uint32_t count_ = 1;
};

}  // namespace cubekit::detail
)
// clang-format on

#define CUBEKIT_REQUIRE(...) CUBEKIT_ON_HOST_BACKEND(::cubekit::detail::StopUnless(__VA_ARGS__))
/// The arguments after the condition are those of a Status.
#define CUBEKIT_REQUIRE_THAT(condition, ...) \
    CUBEKIT_REQUIRE((condition) ? ::cubekit::Status{} : ::cubekit::Status{__VA_ARGS__})
/// The same for what a release build runs with the right result: it warns, and goes on.
#define CUBEKIT_EXPECT_THAT(condition, ...) \
    CUBEKIT_ON_HOST_BACKEND(                \
        ::cubekit::detail::WarnUnless((condition) ? ::cubekit::Status{} : ::cubekit::Status{__VA_ARGS__}))
/// For a use that cubekit's Matmul object serves, and the vendor's does not. The text says what the vendor's does.
#define CUBEKIT_EXPECT_PORTABLE(condition, text) \
    CUBEKIT_ON_HOST_BACKEND(::cubekit::detail::ExpectVendorRule(condition, text))
