// Seeded violations of the device's rules. The plugin must find each, however deep below the kernel it lies.
#include <algorithm>
#include <cmath>

#include "cubekit/base/macros.hpp"
#include "kernel_operator.h"

namespace cubekit::test::seeded {

inline int HostOnly(int x) { return x; }
constexpr int BareConstexpr(int x) { return x; }
inline int counter = 0;
constexpr int kConstant = BareConstexpr(3);

struct HostEnding {
    ~HostEnding() { HostOnly(0); }
};

struct HostDefault {
    int value = HostOnly(1);
};

struct HostBeginning {
    explicit HostBeginning(int /*x*/) {}
};

struct Heir : HostBeginning {
    using HostBeginning::HostBeginning;
};

struct Counted {
    static int count;
};

struct Virtual {
    virtual __aicore__ int Get() { return 1; }
};

template <class T>
CUBEKIT_DEVICE int Inner([[maybe_unused]] T x, [[maybe_unused]] GM_ADDR address) {
#ifdef CASE_UNMARKED  // error: HostOnly', which is not marked
    return [&] { return HostOnly(x); }();
#endif
#ifdef CASE_UNMARKED_CONSTEXPR  // error: BareConstexpr', which is not marked
    return BareConstexpr(x);
#endif
#ifdef CASE_UNMARKED_INHERITED  // error: HostBeginning::HostBeginning', which is not marked
    const Heir heir(1);
#endif
#ifdef CASE_UNMARKED_DESTRUCTOR  // error: ~HostEnding', which is not marked
    struct Holder {
        HostEnding member;
    } holder;
#endif
#ifdef CASE_MEMBER_INITIALISER  // error: HostOnly', which is not marked
    return HostDefault{}.value;
#endif
#ifdef CASE_STANDARD_LIBRARY  // error: 'std::min', of the standard library
    return std::min(x, 1);
#endif
#ifdef CASE_C_LIBRARY  // error: 'expf', of the standard library
    return static_cast<int>(expf(static_cast<float>(x)));
#endif
#ifdef CASE_DOUBLE  // error: uses double
    return static_cast<int>(x * 0.5);
#endif
#ifdef CASE_HEAP  // error: uses the heap
    return *new int;
#endif
#ifdef CASE_EXCEPTION  // error: uses exceptions
    throw x;
#endif
#ifdef CASE_VIRTUAL  // error: makes a virtual call
    return reinterpret_cast<Virtual*>(x)->Get();
#endif
#ifdef CASE_GLOBAL  // error: 'counter', a global or static variable
    return counter;
#endif
#ifdef CASE_STATIC_MEMBER  // error: 'count', a global or static variable
    return Counted{}.count;
#endif
#ifdef CASE_COMPOUND_CAST  // error: between a floating and an unsigned type
    *address *= static_cast<float>(x);
#endif
#ifdef CASE_OTHER_BUFFER  // error: changes a pointer's address space
    return *(__cbuf__ int*)reinterpret_cast<__ubuf__ int*>(x);
#endif
#ifdef CASE_STATIC  // error: 'calls', a global or static variable
    static int calls;
#endif
#ifdef CASE_RECURSION  // error: is recursive
    return Inner(x, address);
#endif
#ifdef CASE_FUNCTION_POINTER  // error: through a function pointer
    return reinterpret_cast<int (*)()>(x)();
#endif
#ifdef CASE_UNSIGNED_TO_FLOAT  // error: between a floating and an unsigned type
    return static_cast<int>(static_cast<float>(static_cast<uint32_t>(x)));
#endif
#ifdef CASE_HALF_ARITHMETIC  // error: scalar arithmetic on a 16-bit float
    return static_cast<int>(half(x) * half(x));
#endif
#ifdef CASE_BFLOAT_CAST  // error: casts a scalar bfloat16_t
    return static_cast<int>(bfloat16_t(x));
#endif
#ifdef CASE_ADDRESS_SPACE  // error: changes a pointer's address space
    return *(uint8_t*)address;
#endif
#ifdef CASE_EMULATOR  // error: State', which only the emulator has
    return AscendC::emu::State().identity.group;
#endif
#ifdef CASE_HOST_NAME_IN_DECLTYPE  // error: names the host function 'cubekit::test::seeded::HostOnly'
    using Result = decltype(HostOnly(x));
#endif
#ifdef CASE_HOST_NAME_IN_SIZEOF  // error: names the host function 'cubekit::test::seeded::HostOnly'
    return [](auto y) { return static_cast<int>(sizeof(HostOnly(y))); }(x);
#endif
    if constexpr (sizeof(T) == 1) {
        return HostOnly(x);
    }
    constexpr int kFolded = BareConstexpr(kConstant);
    const float whole = 1.0;
    return likely(x > 0) ? static_cast<int>(whole) : kFolded + static_cast<int>(AscendC::GetBlockIdx());
}

__global__ __vector__ void Seeded(GM_ADDR address) { Inner(1, address); }

CUBEKIT_HOST_DEVICE int Shared(int x) {
#ifdef CASE_HOST_THROUGH_SHARED_CODE  // error: host code names the device function 'AscendC::Trap'
    AscendC::Trap();
#endif
    return x;
}

/// No kernel reaches this.
template <int = 0>
int OnTheHost() {
#ifdef CASE_HOST_CALLS_THE_API  // error: host code names the device function 'AscendC::printf'
    AscendC::printf("%d", counter);
#endif
    return Shared(HostOnly(static_cast<int>(half(1.0F))));
}

inline int AlsoOnTheHost() {
#ifdef CASE_HOST_CALLS_DEVICE_CODE  // error: host code names the device function 'cubekit::test::seeded::Inner'
    return [] { return Inner(1, nullptr); }();
#endif
    return 0;
}

}  // namespace cubekit::test::seeded

#ifdef CASE_VENDORS_GLOBAL_NAME  // error: reference to 'KernelType' is ambiguous
using namespace cubekit;
KernelType type;
#endif
