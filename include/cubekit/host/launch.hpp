// The launch wrapper.
#pragma once

#include <cstdint>
#include <type_traits>

#include "acl/acl.h"
#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/base/call_site.hpp"
#include "cubekit/config/status.hpp"
#include "cubekit/host/device.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/tiler/tiler.hpp"

namespace cubekit {
namespace detail {

#ifdef CUBEKIT_FOR_DEVICE_COMPILER

template <KernelType kType>
using TypeTag = std::integral_constant<KernelType, kType>;

// The device compiler reads a kernel's type from its declaration, so each type has an entry of its own.
// clang-format off
#define CUBEKIT_ENTRY(type, name, qualifiers, ...)                                               \
    template <class Body>                                                                        \
    qualifiers void name(Body body) {                                                            \
        __VA_ARGS__;                                                                             \
        body();                                                                                  \
    }                                                                                            \
    template <class Body>                                                                        \
    void Enter(TypeTag<KernelType::type>, aclrtStream stream, uint32_t blocks, const Body& body) { \
        name<Body><<<blocks, nullptr, stream>>>(body);                                           \
    }

CUBEKIT_ENTRY(AicOnly, CubeEntry, __global__ __cube__, )
CUBEKIT_ENTRY(AivOnly, VectorEntry, __global__ __vector__, )
CUBEKIT_ENTRY(AiCore, CoupledEntry, __global__ __aicore__, KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AICORE))
// In mode 1 all blocks start together, as a barrier among them needs where other streams use the chip too.
CUBEKIT_ENTRY(MixAiv1To0, MixedVectorEntry, __schedmode__(1) __global__ __mix__(0, 1), )
CUBEKIT_ENTRY(MixAic1To0, MixedCubeEntry, __schedmode__(1) __global__ __mix__(1, 0), )
CUBEKIT_ENTRY(MixAic1To1, PairEntry, __schedmode__(1) __global__ __mix__(1, 1), )
CUBEKIT_ENTRY(MixAic1To2, MixedEntry, __schedmode__(1) __global__ __mix__(1, 2), )
#undef CUBEKIT_ENTRY
// clang-format on

template <KernelType kType, class ArchTag, class Body>
void Enqueue(aclrtStream stream, uint32_t blocks, const Body& body, CallSite /*site*/) {
    static_assert(ArchTag::kValue.npuArch == CUBEKIT_NPU_ARCH,
                  "cubekit: the kernel's ArchTag is not that of --npu-arch");
    static_assert(kType <= KernelType::AiCore,
                  "cubekit: launch a kernel of this type from a __global__ function of your own");
    Enter(TypeTag<kType>{}, stream, blocks, body);
}

#else

#ifdef CUBEKIT_DEVICE_RULES
template <class Body>
__global__ void Entry(Body body) {
    body();
}
#endif

template <KernelType kType, class ArchTag, class Body>
void Enqueue(aclrtStream stream, uint32_t blocks, const Body& body, [[maybe_unused]] CallSite site) {
    LaunchShape shape(kType, blocks, stream);
    CUBEKIT_ON_HOST_BACKEND(shape.launchSite.file = site.file; shape.launchSite.line = site.line);
    shape.request.npuArch = ArchTag::kValue.npuArch;
    shape.request.isPortable = true;
    shape.request.isBatchMode = kType >= KernelType::MixAiv1To0 && kType <= KernelType::MixAic1To2;
#ifdef CUBEKIT_DEVICE_RULES
    LaunchKernel(shape, Entry<Body>, body);
#else
    LaunchKernel(shape, body);
#endif
}

#endif

template <KernelType kType, class ArchTag, class Body>
void Start(const Stream& stream, uint32_t blocks, const Body& body, CallSite site) {
    const ContextScope scope(stream.context);
    FailureLog::OfCurrentContext().NoteLaunch(stream.handle);
    Enqueue<kType, ArchTag>(stream.handle, blocks, body, site);
}

/// A kernel that has no TPipe must wait for all of its pipes before it ends. The library's kernels do so themselves.
template <class Body>
struct BodyThenBarrier {
    Body body;

    CUBEKIT_DEVICE void operator()() const {
        body();
        AscendC::PipeBarrier<PIPE_ALL>();
    }
};

template <class Kernel>
struct KernelCall {
    typename Kernel::Params params;

    CUBEKIT_DEVICE void operator()() const {
        if constexpr (std::is_invocable_v<Kernel, const typename Kernel::Params&>) {
            Kernel{}(params);
        } else {
            typename Kernel::Params own = params;
            Kernel{}(own);
        }
    }
};

}  // namespace detail

/// Queues `body()` on every core of the blocks. `Body` is a plain struct of the kernel's arguments, whose call operator
/// is const and device code. Each core then waits for all of its pipes. Findings and profiles name the launch by
/// `site`.
template <KernelType kType, class ArchTag = DefaultArch, class Body>
void LaunchBody(const Stream& stream, uint32_t blocks, const Body& body, CallSite site = CallSite::Here()) {
    static_assert(std::is_trivially_copyable_v<Body>, "cubekit: a kernel's arguments reach the chip as bytes");
    detail::Start<kType, ArchTag>(stream, blocks, detail::BodyThenBarrier<Body>{body}, site);
}

/// Checks the arguments and queues the kernel. A fault in the kernel is reported by Synchronize.
template <class Kernel>
Status Launch(const Stream& stream, const typename Kernel::Params& arguments, CallSite site = CallSite::Here()) {
    if (const Status status = Kernel::Check(arguments, stream.chip); !status) {
        return status;
    }
    using ArchTag = typename Kernel::ArchTag;
    const detail::KernelCall<Kernel> call{arguments};
    if constexpr (detail::kMayDoWithoutVectorCores<Kernel>) {
        if (!Kernel::NeedsVectorCores(arguments)) {
            detail::Start<KernelType::AicOnly, ArchTag>(stream, Kernel::Blocks(arguments), call, site);
            return {};
        }
    }
    if constexpr (detail::kMayDoWithOneVectorCore<Kernel>) {
        if (!Kernel::NeedsBothVectorCores(arguments)) {
            detail::Start<KernelType::MixAic1To1, ArchTag>(stream, Kernel::Blocks(arguments), call, site);
            return {};
        }
    }
    detail::Start<Kernel::kKernelType, ArchTag>(stream, Kernel::Blocks(arguments), call, site);
    return {};
}

/// The same for a kernel whose arguments hold no plan. `workspace` has Kernel::GetWorkspaceSize(arguments) bytes.
template <class Kernel>
Status Launch(const Stream& stream, const typename Kernel::Arguments& arguments, void* workspace,
              const PlanRequest& request = {}, CallSite site = CallSite::Here()) {
    const Planned planned = MakePlan(Kernel::BlockMmad::kConfig, Kernel::ProblemOf(arguments), stream.chip, request);
    if (planned.status && detail::PartBytes(planned.plan) != 0) {  // That size has no room for the parts of a split.
        const uint64_t given = Kernel::GetWorkspaceSize(arguments);
        return {Rule::Workspace, {given + detail::PartBytes(planned.plan), given}};
    }
    return planned.status
               ? Launch<Kernel>(
                     stream, Kernel::ToUnderlyingArguments(arguments, detail::GmAddress(workspace), planned.plan), site)
               : planned.status;
}

/// Unlike aclrtSynchronizeStream, it also reports a failure that a free or a Download has met first.
inline Status Synchronize(const Stream& stream) {
    const detail::ContextScope scope(stream.context);
    const aclError error = detail::FailureLog::OfCurrentContext().WaitFor(stream.handle);
    return error == ACL_SUCCESS ? Status{} : Status{Rule::LaunchFailed, {static_cast<uint64_t>(error)}};
}

}  // namespace cubekit
