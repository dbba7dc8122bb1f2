// Widens quantised weights in UB: int8 or int4 to half or bfloat16, and int4 to int8.
#pragma once

#include <cstdint>

#include "cubekit/config/weights.hpp"
#include "cubekit/layout/basic_api.hpp"
#include "cubekit/pipeline/core_resources.hpp"
#include "cubekit/tile/ub_copy.hpp"
#include "cubekit/tile/vector_cast.hpp"

namespace cubekit {

namespace detail {

class Widener {
    static constexpr uint32_t kChunk = 4096;  ///< Elements.

public:
    /// For up to `bytes` of result at a time.
    CUBEKIT_DEVICE Widener(CoreResources& resources, uint32_t bytes, DataType from, DataType to, WeightScale scale)
        : result_(resources.Allocate<uint8_t, AscendC::TPosition::VECCALC>(bytes)),
          halves_(resources.Allocate<half, AscendC::TPosition::VECCALC>(kChunk * sizeof(half))),
          floats_(resources.Allocate<float, AscendC::TPosition::VECCALC>(kChunk * sizeof(float))),
          from_(from),
          to_(to),
          scale_(scale) {}

    CUBEKIT_DEVICE uint32_t Factor() const { return BitsOf(to_) / BitsOf(from_); }

    /// `bytes` counts the source's.
    CUBEKIT_DEVICE UbBytes operator()(const UbBytes& source, uint32_t bytes) const {
        const uint32_t count = bytes * 8 / BitsOf(from_);
        Finish();  // The last result may still be read.
        if (to_ == DataType::F16 && scale_.IsIdentity()) {
            ToHalf(result_.ReinterpretCast<half>(), source, count);
            return result_;
        }
        for (uint32_t done = 0; done < count; done += kChunk) {
            const uint32_t size = Min(kChunk, count - done);
            ToHalf(halves_, source[done * BitsOf(from_) / 8], size);
            FromHalf(result_[done * BitsOf(to_) / 8], size);
        }
        return result_;
    }

private:
    static constexpr AscendC::RoundMode kExact = AscendC::RoundMode::CAST_NONE;
    static constexpr AscendC::RoundMode kEven = AscendC::RoundMode::CAST_RINT;

    CUBEKIT_DEVICE static void Finish() { AscendC::PipeBarrier<PIPE_V>(); }

    CUBEKIT_DEVICE void ToHalf(const AscendC::LocalTensor<half>& out, const UbBytes& in, uint32_t count) const {
        from_ == DataType::I4 ? CastElements(out, in.ReinterpretCast<AscendC::int4b_t>(), kExact, count)
                              : CastElements(out, in.ReinterpretCast<int8_t>(), kExact, count);
        Finish();
    }

    CUBEKIT_DEVICE void FromHalf(const UbBytes& out, uint32_t count) const {
        if (to_ == DataType::I8) {
            CastElements(out.ReinterpretCast<int8_t>(), halves_, kExact, count);
            Finish();
            return;
        }
        CastElements(floats_, halves_, kExact, count);
        Finish();
        if (!scale_.IsIdentity()) {
            AscendC::Adds(floats_, floats_, scale_.offset, static_cast<int32_t>(count));
            Finish();
            AscendC::Muls(floats_, floats_, scale_.scale, static_cast<int32_t>(count));
            Finish();
        }
        to_ == DataType::F16 ? CastElements(out.ReinterpretCast<half>(), floats_, kEven, count)
                             : CastElements(out.ReinterpretCast<bfloat16_t>(), floats_, kEven, count);
        Finish();
    }

    UbBytes result_;
    AscendC::LocalTensor<half> halves_;
    AscendC::LocalTensor<float> floats_;
    DataType from_;
    DataType to_;
    WeightScale scale_;
};

}  // namespace detail
}  // namespace cubekit
