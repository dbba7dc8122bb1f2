// An ordinary Ascend C kernel: z = x + scale * y, for any length. Nothing in it is cubekit's.
#pragma once

#include "kernel_operator.h"

class ScaledAdd {
public:
    static constexpr uint32_t kTile = 1024;

    __aicore__ inline ScaledAdd(GM_ADDR x, GM_ADDR y, GM_ADDR z) {
        x_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
        y_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
        z_.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(z));
        pipe_.InitBuffer(inputs_, 2, 2 * kTile * sizeof(float));
        pipe_.InitBuffer(outputs_, 2, kTile * sizeof(float));
    }

    __aicore__ inline void Tile(uint32_t start, uint32_t count, float scale) {
        const AscendC::DataCopyExtParams exact(1, static_cast<uint32_t>(count * sizeof(float)), 0, 0, 0);
        AscendC::LocalTensor<float> in = inputs_.AllocTensor<float>();
        AscendC::DataCopyPad(in, x_[start], exact, AscendC::DataCopyPadExtParams<float>());
        AscendC::DataCopyPad(in[kTile], y_[start], exact, AscendC::DataCopyPadExtParams<float>());
        inputs_.EnQue(in);

        in = inputs_.DeQue<float>();
        AscendC::LocalTensor<float> out = outputs_.AllocTensor<float>();
        AscendC::Muls(out, in[kTile], scale, static_cast<int32_t>(count));
        AscendC::PipeBarrier<PIPE_V>();
        AscendC::Add(out, out, in, static_cast<int32_t>(count));
        inputs_.FreeTensor(in);
        outputs_.EnQue(out);

        out = outputs_.DeQue<float>();
        AscendC::DataCopyPad(z_[start], out, exact);
        outputs_.FreeTensor(out);
    }

private:
    AscendC::TPipe pipe_;
    AscendC::TQue<AscendC::TPosition::VECIN, 1> inputs_;
    AscendC::TQue<AscendC::TPosition::VECOUT, 1> outputs_;
    AscendC::GlobalTensor<float> x_;
    AscendC::GlobalTensor<float> y_;
    AscendC::GlobalTensor<float> z_;
};

inline __global__ __aicore__ void ScaledAddKernel(GM_ADDR x, GM_ADDR y, GM_ADDR z, uint32_t length, float scale) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    ScaledAdd op(x, y, z);
    const auto stride = static_cast<uint32_t>(AscendC::GetBlockNum()) * ScaledAdd::kTile;
    for (auto start = static_cast<uint32_t>(AscendC::GetBlockIdx()) * ScaledAdd::kTile; start < length;
         start += stride) {
        op.Tile(start, length - start < ScaledAdd::kTile ? length - start : ScaledAdd::kTile, scale);
    }
}
