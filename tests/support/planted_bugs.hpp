// Kernels with the bugs that sweeps are for. The tests of both languages run them.
#pragma once

#include "kernel_operator.h"

namespace planted {

enum class Bug : uint32_t { None, KTail, IdleVectorCore, LongPitch };

constexpr uint32_t kStepK = 64;
constexpr uint32_t kTileRows = 8;

__aicore__ inline uint16_t Field(uint32_t value) { return static_cast<uint16_t>(value); }
__aicore__ inline uint16_t Padded(uint32_t value) { return Field((value + 15) / 16 * 16); }

/// Brings `rows` rows of `depth` halves into L1, and from there into L0.
__aicore__ inline void LoadBlock(const AscendC::LocalTensor<half>& l0, const AscendC::LocalTensor<half>& l1,
                                 const AscendC::GlobalTensor<half>& source, uint32_t rows, uint32_t depth,
                                 uint32_t pitch, bool isA, Bug bug) {
    const uint32_t rowsInCopy = pitch <= UINT16_MAX || bug == Bug::LongPitch ? rows : 1;
    for (uint32_t row = 0; row < rows; row += rowsInCopy) {
        const AscendC::Nd2NzParams params(1, Field(rowsInCopy), Field(depth), 0, Field(rowsInCopy > 1 ? pitch : depth),
                                          Padded(rows), 1, 0);
        AscendC::DataCopy(l1[row * 16], source[uint64_t{row} * pitch], params);
        AscendC::PipeBarrier<PIPE_ALL>();
    }
    const uint32_t high = Padded(rows) / 16;
    const uint32_t deep = Padded(depth) / 16;
    const AscendC::LoadData2DParams fractals(0, static_cast<uint8_t>(isA ? deep : deep * high), Field(isA ? high : 1),
                                             0, 0, false, 0);
    for (uint32_t i = 0; i < (isA ? high : 1); ++i) {
        AscendC::LoadData(l0[i * deep * 256], l1[i * 256], fractals);
    }
    AscendC::PipeBarrier<PIPE_ALL>();
}

/// C = A B^T, for m and n up to 64. The rows of A lie `pitch` apart.
inline __global__ __aicore__ void Product(__gm__ half* a, __gm__ half* b, __gm__ float* c, uint32_t m, uint32_t n,
                                          uint32_t k, uint32_t pitch, Bug bug) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
    using AscendC::TPosition;
    constexpr uint32_t kBlock = 64 * kStepK;
    AscendC::InitSocState();
    AscendC::GlobalTensor<half> inA;
    AscendC::GlobalTensor<half> inB;
    AscendC::GlobalTensor<float> out;
    inA.SetGlobalBuffer(a);
    inB.SetGlobalBuffer(b);
    out.SetGlobalBuffer(c);
    const AscendC::LocalTensor<half> l1(TPosition::A1, 0, 2 * kBlock);
    const AscendC::LocalTensor<half> l0a(TPosition::A2, 0, kBlock);
    const AscendC::LocalTensor<half> l0b(TPosition::B2, 0, kBlock);
    const AscendC::LocalTensor<float> sums(TPosition::CO1, 0, 64 * 64);
    const uint32_t end = bug == Bug::KTail && k > kStepK ? k / kStepK * kStepK : k;
    for (uint32_t at = 0; at < end; at += kStepK) {
        const uint32_t depth = end - at < kStepK ? end - at : kStepK;
        LoadBlock(l0a, l1, inA[at], m, depth, pitch, true, bug);
        LoadBlock(l0b, l1[kBlock], inB[at], n, depth, k, false, bug);
        AscendC::MmadParams params;
        params.m = Padded(m);
        params.n = Field(n);
        params.k = Field(depth);
        params.cmatrixInitVal = at == 0;
        AscendC::Mmad(sums, l0a, l0b, params);
        AscendC::PipeBarrier<PIPE_ALL>();
    }
    AscendC::Fixpipe(out, sums, AscendC::FixpipeParamsV220(Field(n), Field(m), Padded(m), n, false));
    AscendC::PipeBarrier<PIPE_ALL>();
}

/// y = 2 x, for rows of up to 1024 floats. The vector cores take tiles of rows in turn.
inline __global__ __aicore__ void Twice(__gm__ float* x, __gm__ float* y, uint32_t rows, uint32_t columns, Bug bug) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    AscendC::InitSocState();
    const bool isIdle = bug == Bug::IdleVectorCore && AscendC::GetSubBlockIdx() == 1;
    if (g_coreType == AscendC::AIV && !isIdle) {
        AscendC::GlobalTensor<float> in;
        AscendC::GlobalTensor<float> out;
        in.SetGlobalBuffer(x);
        out.SetGlobalBuffer(y);
        const AscendC::LocalTensor<float> tile(AscendC::TPosition::VECCALC, 0, kTileRows * 1024);
        const auto stride = static_cast<uint32_t>(2 * AscendC::GetBlockNum()) * kTileRows;
        for (auto row = static_cast<uint32_t>(AscendC::GetBlockIdx()) * kTileRows; row < rows; row += stride) {
            const uint32_t count = (rows - row < kTileRows ? rows - row : kTileRows) * columns;
            const AscendC::DataCopyExtParams exact(1, count * 4, 0, 0, 0);
            AscendC::DataCopyPad(tile, in[row * columns], exact, AscendC::DataCopyPadExtParams<float>());
            AscendC::PipeBarrier<PIPE_ALL>();
            AscendC::Muls(tile, tile, 2.0F, static_cast<int32_t>(count));
            AscendC::PipeBarrier<PIPE_ALL>();
            AscendC::DataCopyPad(out[row * columns], tile, exact);
            AscendC::PipeBarrier<PIPE_ALL>();
        }
    }
    AscendC::PipeBarrier<PIPE_ALL>();
}

}  // namespace planted
