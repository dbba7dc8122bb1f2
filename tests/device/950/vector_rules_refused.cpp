// Seeded violations of the rules on vector functions and small floats. One pass of the plugin must find them all.
#include "cubekit/layout/basic_api.hpp"

namespace cubekit::test::seeded {

using AscendC::Reg::RegTensor;

__aicore__ inline uint32_t Plain(uint32_t x) { return x; }
__aicore__ constexpr uint32_t Folded(uint32_t x) { return x; }

__simd_callee__ inline void Clear(RegTensor<float>& value) { AscendC::Reg::Duplicate(value, 0.0F); }

/// The older style: a plain device function, which is called within a scope.
__aicore__ inline void ClearInScope(RegTensor<float>& value) { Clear(value); }

struct Extents {
    uint16_t rows;
};

__simd_vf__ inline void Lawful(__ubuf__ float* out, Extents extents) {
    RegTensor<float> value;
    AscendC::Reg::MaskReg all = AscendC::Reg::CreateMask<float>();
    for (uint16_t row = 0; row < extents.rows; ++row) {
        Clear(value);
        AscendC::Reg::StoreAlign(out + Folded(row), value, all);
    }
}

#ifdef CASE_SIGNATURES  // error: returns a value.*a reference.*not __ubuf__.*passes a function.*a reference
struct Captures {
    const uint32_t& count;
};

__simd_vf__ inline int Faulty(const uint32_t& /*count*/,  //
                              __gm__ float* /*far*/,      //
                              void (* /*step*/)(),        //
                              Captures /*captures*/) {
    return 0;
}

__global__ __vector__ void Signatures(uint32_t count) { asc_vf_call<Faulty>(count, nullptr, nullptr, Captures{count}); }
#endif

#ifdef CASE_BODY  // error: Plain' from.*Abs' within.*SetFlag' within.*another.*a switch.*a while.*a while.*double
__simd_callee__ inline void Deep(uint32_t count, AscendC::LocalTensor<float> tensor) {
    Plain(count);
    AscendC::Abs(tensor, tensor, 1);
    AscendC::SetFlag<AscendC::HardEvent::V_MTE3>(0);
    asc_vf_call<Lawful>(nullptr, Extents{});
    switch (count) {}
    while (count != 0) {
    }
    do {
    } while (count != 0);
    double wide;
}

__simd_vf__ inline void Faulty(uint32_t count, AscendC::LocalTensor<float> tensor) { Deep(count, tensor); }

__global__ __vector__ void Body(uint32_t count) { asc_vf_call<Faulty>(count, AscendC::LocalTensor<float>{}); }
#endif

__global__ __vector__ void Seeded([[maybe_unused]] __gm__ fp8_e4m3fn_t* small, [[maybe_unused]] float x) {
    asc_vf_call<Lawful>(nullptr, Extents{});
    Lawful(nullptr, Extents{});
    RegTensor<float> value;
    __VEC_SCOPE__ { ClearInScope(value); }
    const fp8_e4m3fn_t bits{};
    x = AscendC::ToFloat(bits);
#ifdef CASE_OUTSIDE  // error: Duplicate' outside.*not marked __simd_vf__.*converts a scalar.*converts a scalar
    ClearInScope(value);
    asc_vf_call<Plain>(0U);
    x = static_cast<float>(bits);
    const hifloat8_t rounded(x);
#endif
}

}  // namespace cubekit::test::seeded
