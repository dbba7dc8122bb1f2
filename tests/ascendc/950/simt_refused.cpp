// SIMT code may stand in a template that no kernel uses. A kernel that uses it does not compile.
#include "kernel_operator.h"

template <class T>
__simt_vf__ LAUNCH_BOUND(256) inline void Number(__gm__ T* out) {
    out[AscendC::Simt::GetThreadIdx<0>() + threadIdx.x] = 1;
}

#ifdef CASE_CALL  // error: Simt::VF_CALL is not emulated: it belongs to SIMT
void Kernel(float* out) { AscendC::Simt::VF_CALL<Number<float>>(AscendC::Simt::Dim3{256}, out); }
#endif

#ifdef CASE_THREAD_INDEX  // error: a thread's index is not emulated: it belongs to SIMT
void Kernel(float* out) { out[threadIdx.x] = 1; }
#endif
