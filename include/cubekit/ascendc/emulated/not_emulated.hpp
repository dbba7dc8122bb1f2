// The names of the basic API and the builtins that cubekit does not emulate, by reason. docs/api.md lists them too.
#pragma once

#include "cubekit/ascendc/emulated/language.hpp"
#include "cubekit/ascendc/emulated/refusal.hpp"

// clang-format off
namespace AscendC {

#if !CUBEKIT_FOR_950
#define CUBEKIT_X(Name) CUBEKIT_REFUSE_CALL(Name, "only chips after A3 have it; build for the 950 with --npu-arch=dav-3510")
CUBEKIT_X(AbsSub) CUBEKIT_X(AllocMutexID) CUBEKIT_X(Ands) CUBEKIT_X(AtomicAdd) CUBEKIT_X(AtomicCas)
CUBEKIT_X(AtomicExch) CUBEKIT_X(AtomicMax) CUBEKIT_X(AtomicMin) CUBEKIT_X(ClearSpr) CUBEKIT_X(DataCopyL1ToUB)
CUBEKIT_X(DeInterleave) CUBEKIT_X(Divs) CUBEKIT_X(ExpSub) CUBEKIT_X(FusedAbsSub) CUBEKIT_X(FusedExpSub)
CUBEKIT_X(FusedMulsCast) CUBEKIT_X(GetRuntimeUBSize) CUBEKIT_X(GetSaturationStrategy) CUBEKIT_X(GetSpr)
CUBEKIT_X(GetSsbufBaseAddr) CUBEKIT_X(GetUBSizeInBytes) CUBEKIT_X(GetUintDivMagicAndShift) CUBEKIT_X(GetVecLen)
CUBEKIT_X(Interleave) CUBEKIT_X(LoadDataWithStride) CUBEKIT_X(MmadMx) CUBEKIT_X(Mull) CUBEKIT_X(MulsCast)
CUBEKIT_X(NdDmaDci) CUBEKIT_X(Neg) CUBEKIT_X(Nop) CUBEKIT_X(Ors) CUBEKIT_X(Prelu) CUBEKIT_X(ReleaseMutexID)
CUBEKIT_X(ResetCtrlSpr) CUBEKIT_X(ResetLoopModePara) CUBEKIT_X(SetFixPipeAddr) CUBEKIT_X(SetFixPipeClipRelu)
CUBEKIT_X(SetLoadDataRepeatWithStride) CUBEKIT_X(SetLoopModePara) CUBEKIT_X(SetSaturationStrategy) CUBEKIT_X(Subs)
CUBEKIT_X(Truncate)
#undef CUBEKIT_X
#endif

#define CUBEKIT_X(Name) CUBEKIT_REFUSE_CALL(Name, "A2 and A3 do not have it")
CUBEKIT_X(Conv2D) CUBEKIT_X(Gemm) CUBEKIT_X(GetConv2dTiling) CUBEKIT_X(GetGemmTiling) CUBEKIT_X(LoadDataUnzip)
CUBEKIT_X(LoadUnzipIndex) CUBEKIT_X(MrgSort4) CUBEKIT_X(ProposalConcat) CUBEKIT_X(ProposalExtract) CUBEKIT_X(RpSort16)
CUBEKIT_X(VectorPadding)
#undef CUBEKIT_X

#define CUBEKIT_X(Name) CUBEKIT_REFUSE_CALL(Name, "there is no image preprocessor")
CUBEKIT_X(LoadImageToLocal) CUBEKIT_X(SetAippFunctions)
#undef CUBEKIT_X

#define CUBEKIT_X(Name) CUBEKIT_REFUSE_CALL(Name, "it uses a register of the chip that has no counterpart")
CUBEKIT_X(CheckLocalMemoryIA) CUBEKIT_X(GetArchVersion) CUBEKIT_X(GetProgramCounter)
#undef CUBEKIT_X

#define CUBEKIT_X(Name) CUBEKIT_REFUSE_CALL(Name, "there is no communication between cards")
CUBEKIT_X(GetHcclContext) CUBEKIT_X(SetHcclContext)
#undef CUBEKIT_X

#define CUBEKIT_X(Name) CUBEKIT_REFUSE_CALL(Name, "groups of cube cores need the vendor's message queues")
CUBEKIT_X(CreateCubeResGroup)
#undef CUBEKIT_X

}  // namespace AscendC

// NOLINTBEGIN(readability-identifier-naming)
namespace cubekit::detail::emu::refused_builtins {

CUBEKIT_REFUSE_FUNCTIONS(ChipRegister, "it uses a register of the chip that has no counterpart",
    get_arch_ver, get_condition_flag, get_coreid, get_fpc, get_overflow_status, get_para_base, get_pc,
    get_smmu_tag_ver, get_st_atomic_cfg, get_stack_phy_base, get_status, get_sys_va_base, set_condition_flag,
    set_lrelu_alpha, set_st_atomic_cfg);

CUBEKIT_REFUSE_FUNCTIONS(Undescribed, "the reference does not say what it does",
    copy_matrix_cbuf_to_cc, copy_matrix_cc_to_cbuf_b4, hset_flag, hwait_flag, img2colv2_cbuf_to_ub,
    load_cbuf_to_cb_sp, load_image_to_cbuf, set_l0a_2d, set_l0b_2d, set_l1_2d, st_atomic, vaddreluconv_vdeqs162b8,
    vld_va_reg, vreduce);

}  // namespace cubekit::detail::emu::refused_builtins
// NOLINTEND(readability-identifier-naming)
// clang-format on

using namespace cubekit::detail::emu::refused_builtins;  // NOLINT(google-build-using-namespace): builtins are global.
