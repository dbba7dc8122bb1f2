// y = x * scale + shift, one row at a time. The build defines DTYPE_X as the type of the input x.
#include "kernel_operator.h"
#include "scale_and_shift_tiling.h"

namespace {

using namespace AscendC;

template <class T, bool kShifts>
__aicore__ inline void ScaleRows(GM_ADDR x, GM_ADDR shift, GM_ADDR y, const ScaleAndShiftTiling& tiling) {
    GlobalTensor<T> xs;
    GlobalTensor<T> ys;
    xs.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x));
    ys.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(y));
    const auto rowBytes = static_cast<uint32_t>(tiling.columns * sizeof(T));
    const auto columns = static_cast<int32_t>(tiling.columns);
    const DataCopyExtParams oneRow{1, rowBytes, 0, 0, 0};

    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECIN, 1> held;
    TQue<TPosition::VECOUT, 1> out;
    pipe.InitBuffer(in, 2, rowBytes);
    pipe.InitBuffer(held, 1, rowBytes);
    pipe.InitBuffer(out, 2, rowBytes);

    LocalTensor<T> shifts = held.AllocTensor<T>();
    if constexpr (kShifts) {
        GlobalTensor<T> source;
        source.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(shift));
        DataCopyPad(shifts, source, oneRow, DataCopyPadExtParams<T>{});
        held.EnQue(shifts);
        shifts = held.DeQue<T>();
    }
    const uint64_t first = GetBlockIdx() * tiling.rowsPerCore;
    for (uint64_t row = first; row < first + tiling.rowsPerCore && row < tiling.rows; ++row) {
        LocalTensor<T> values = in.AllocTensor<T>();
        DataCopyPad(values, xs[row * tiling.columns], oneRow, DataCopyPadExtParams<T>{});
        in.EnQue(values);

        values = in.DeQue<T>();
        LocalTensor<T> result = out.AllocTensor<T>();
        Muls(result, values, static_cast<T>(tiling.scale), columns);
        if constexpr (kShifts) {
            PipeBarrier<PIPE_V>();
            Add(result, result, shifts, columns);
        }
        in.FreeTensor(values);
        out.EnQue(result);

        result = out.DeQue<T>();
        DataCopyPad(ys[row * tiling.columns], result, oneRow);
        out.FreeTensor(result);
    }
    held.FreeTensor(shifts);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the vendor's build finds a kernel by this form of the name.
extern "C" __global__ __aicore__ void scale_and_shift(GM_ADDR x, GM_ADDR shift, GM_ADDR y, GM_ADDR /*workspace*/,
                                                      GM_ADDR tilingData) {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
    REGISTER_TILING_DEFAULT(ScaleAndShiftTiling);
    GET_TILING_DATA(tiling, tilingData);
    if (TILING_KEY_IS(KEY_PLAIN)) {
        ScaleRows<DTYPE_X, false>(x, shift, y, tiling);
    } else if (TILING_KEY_IS(KEY_SHIFTED)) {
        ScaleRows<DTYPE_X, true>(x, shift, y, tiling);
    }
}
