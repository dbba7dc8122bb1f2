// The Ascend C API on cubekit's emulator. Names and signatures are the vendor's; docs/api.md lists them.
// There is no `#pragma once`: the library includes this file without the high-level API, and a user may then need it.

#include "cubekit/ascendc/emulated/language.hpp"

#include "cubekit/ascendc/emulated/atomic.hpp"
#include "cubekit/ascendc/emulated/builtins.hpp"
#include "cubekit/ascendc/emulated/data_copy.hpp"
#include "cubekit/ascendc/emulated/data_copy_enhanced.hpp"
#include "cubekit/ascendc/emulated/data_copy_pad.hpp"
#include "cubekit/ascendc/emulated/debug.hpp"
#include "cubekit/ascendc/emulated/fixpipe.hpp"
#include "cubekit/ascendc/emulated/global_sync.hpp"
#include "cubekit/ascendc/emulated/internals.hpp"
#include "cubekit/ascendc/emulated/intrinsics_copy.hpp"
#include "cubekit/ascendc/emulated/intrinsics_cube.hpp"
#include "cubekit/ascendc/emulated/intrinsics_vector.hpp"
#include "cubekit/ascendc/emulated/kernel_type.hpp"
#include "cubekit/ascendc/emulated/launch.hpp"
#include "cubekit/ascendc/emulated/layout.hpp"
#include "cubekit/ascendc/emulated/load_data.hpp"
#include "cubekit/ascendc/emulated/mmad.hpp"
#include "cubekit/ascendc/emulated/pipe.hpp"
#include "cubekit/ascendc/emulated/scalar.hpp"
#include "cubekit/ascendc/emulated/sync.hpp"
#include "cubekit/ascendc/emulated/system.hpp"
#include "cubekit/ascendc/emulated/tensor.hpp"
#include "cubekit/ascendc/emulated/tiling_data.hpp"
#include "cubekit/ascendc/emulated/vector_arithmetic.hpp"
#include "cubekit/ascendc/emulated/vector_cast.hpp"
#include "cubekit/ascendc/emulated/vector_interpolate.hpp"
#include "cubekit/ascendc/emulated/vector_move.hpp"
#include "cubekit/ascendc/emulated/vector_reduce.hpp"
#include "cubekit/ascendc/emulated/vector_select.hpp"
#include "cubekit/ascendc/emulated/vector_sort.hpp"
#include "cubekit/ascendc/emulated/vector_transpose.hpp"
#include "cubekit/ascendc/emulated/vendor_rules.hpp"

#if CUBEKIT_FOR_950
#include "cubekit/ascendc/950/cube/bit_modes.hpp"
#include "cubekit/ascendc/950/cube/copies.hpp"
#include "cubekit/ascendc/950/cube/fixpipe.hpp"
#include "cubekit/ascendc/950/cube/loads.hpp"
#include "cubekit/ascendc/950/cube/mx.hpp"
#include "cubekit/ascendc/950/default_chip.hpp"
#include "cubekit/ascendc/950/global_copies.hpp"
#include "cubekit/ascendc/950/pair_types.hpp"
#include "cubekit/ascendc/950/reg/reg.hpp"
#include "cubekit/ascendc/950/scalar_atomics.hpp"
#include "cubekit/ascendc/950/simt_refused.hpp"
#include "cubekit/ascendc/950/sync.hpp"
#include "cubekit/ascendc/950/system.hpp"
#include "cubekit/ascendc/950/type_numbers.hpp"
#include "cubekit/ascendc/950/vector/vector.hpp"
#endif

#include "cubekit/ascendc/emulated/address_of.hpp"
#include "cubekit/ascendc/emulated/not_emulated.hpp"

#include "cubekit/ascendc/advanced/broadcast.hpp"
#include "cubekit/ascendc/advanced/dequant.hpp"
#include "cubekit/ascendc/advanced/fill_global.hpp"
#include "cubekit/ascendc/advanced/gelu.hpp"

#if !defined(CUBEKIT_BASIC_API_ONLY) && !defined(CUBEKIT_LIBRARY_INCLUDE)
#include "cubekit/ascendc/advanced/advanced.hpp"
#endif

// Where the build stands for a device's, refuse what the vendor's headers do.
#if defined(CUBEKIT_FOR_DEVICE_COMPILER) || defined(CUBEKIT_DEVICE_RULES)
enum KernelType : int;  // Beside `using namespace cubekit`, the bare name is ambiguous.
#endif
#if CUBEKIT_ONLY_COUPLED
#pragma GCC poison PIPE_FIX
#endif
