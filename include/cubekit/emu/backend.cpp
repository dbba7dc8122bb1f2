// The compiled form of the host backend. Build this file once, and every file with -DCUBEKIT_COMPILED_BACKEND.
#ifndef CUBEKIT_COMPILED_BACKEND
#define CUBEKIT_COMPILED_BACKEND
#endif

#include "cubekit/emu/implementation.hpp"
#include "cubekit/emu/launch/instrumentation.hpp"
#include "cubekit/emu/launch/register_carries.hpp"
#include "cubekit/emu/launch/register_operations.hpp"

namespace cubekit::detail::emu {

template void Issue(const Copy&, Site);
template void Issue(const NdToNz&, Site);
template void Issue(const StridedToNz&, Site);
template void Issue(const Fill&, Site);
template void Issue(const AxisCopy&, Site);
template void Issue(const ScalarAtomic&, Site);
template void Issue(const ScalarAccess&, Site);
template void Issue(const TransposingLoad&, Site);
template void Issue(const ImageLoad&, Site);
template void Issue(const Mmad&, Site);
template void Issue(const Drain&, Site);
template void Issue(const Sync&, Site);
template void Issue(const Elementwise&, Site);
template void Issue(const Requantise&, Site);
template void Issue(const CompareRegisterMove&, Site);
template void Issue(const Reduce&, Site);
template void Issue(const Compress&, Site);
template void Issue(const Indexed&, Site);
template void Issue(const BlockTranspose&, Site);
template void Issue(const TwoResults&, Site);
template void Issue(const LaneFunction&, Site);
template void Issue(const Rearrange&, Site);
template void Issue(const FoldMatrix&, Site);
template void Issue(const SortRows&, Site);
template void Issue(const Sort&, Site);
template void Issue(const Merge&, Site);

}  // namespace cubekit::detail::emu
