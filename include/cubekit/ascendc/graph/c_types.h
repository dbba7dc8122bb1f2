// The operator framework's tables of element types and formats, and their enumerations for C.
#pragma once

/// A name, its number, and its bits; 0 bits where the size is not fixed.
#define CUBEKIT_GE_TYPES(ROW)                                                                                         \
    ROW(FLOAT, 0, 32)                                                                                                 \
    ROW(FLOAT16, 1, 16) ROW(INT8, 2, 8) ROW(INT32, 3, 32) ROW(UINT8, 4, 8) ROW(INT16, 6, 16) ROW(UINT16, 7, 16) ROW(  \
        UINT32, 8, 32) ROW(INT64, 9, 64) ROW(UINT64, 10, 64) ROW(DOUBLE, 11, 64) ROW(BOOL, 12, 8) ROW(STRING, 13, 0)  \
        ROW(DUAL_SUB_INT8, 14, 8) ROW(DUAL_SUB_UINT8, 15, 8) ROW(COMPLEX64, 16, 64) ROW(COMPLEX128, 17, 128)          \
            ROW(QINT8, 18, 8) ROW(QINT16, 19, 16) ROW(QINT32, 20, 32) ROW(QUINT8, 21, 8) ROW(QUINT16, 22, 16)         \
                ROW(RESOURCE, 23, 64) ROW(STRING_REF, 24, 0) ROW(DUAL, 25, 40) ROW(VARIANT, 26, 64) ROW(BF16, 27, 16) \
                    ROW(UNDEFINED, 28, 0) ROW(INT4, 29, 4) ROW(UINT1, 30, 1) ROW(INT2, 31, 2) ROW(UINT2, 32, 2)       \
                        ROW(COMPLEX32, 33, 32) ROW(HIFLOAT8, 34, 8) ROW(FLOAT8_E5M2, 35, 8) ROW(FLOAT8_E4M3FN, 36, 8) \
                            ROW(FLOAT8_E8M0, 37, 8) ROW(FLOAT6_E3M2, 38, 6) ROW(FLOAT6_E2M3, 39, 6)                   \
                                ROW(FLOAT4_E2M1, 40, 4) ROW(FLOAT4_E1M2, 41, 4) ROW(HIFLOAT4, 42, 4) ROW(MAX, 43, 0)

/// In the order of their numbers, from 0.
#define CUBEKIT_GE_FORMATS(ROW)                                                                                        \
    ROW(NCHW)                                                                                                          \
    ROW(NHWC) ROW(ND) ROW(NC1HWC0) ROW(FRACTAL_Z) ROW(NC1C0HWPAD) ROW(NHWC1C0) ROW(FSR_NCHW) ROW(FRACTAL_DECONV)       \
        ROW(C1HWNC0) ROW(FRACTAL_DECONV_TRANSPOSE) ROW(FRACTAL_DECONV_SP_STRIDE_TRANS) ROW(NC1HWC0_C04)                \
            ROW(FRACTAL_Z_C04) ROW(CHWN) ROW(FRACTAL_DECONV_SP_STRIDE8_TRANS) ROW(HWCN) ROW(NC1KHKWHWC0)               \
                ROW(BN_WEIGHT) ROW(FILTER_HWCK) ROW(HASHTABLE_LOOKUP_LOOKUPS) ROW(HASHTABLE_LOOKUP_KEYS)               \
                    ROW(HASHTABLE_LOOKUP_VALUE) ROW(HASHTABLE_LOOKUP_OUTPUT) ROW(HASHTABLE_LOOKUP_HITS) ROW(C1HWNCoC0) \
                        ROW(MD) ROW(NDHWC) ROW(FRACTAL_ZZ) ROW(FRACTAL_NZ) ROW(NCDHW) ROW(DHWCN) ROW(NDC1HWC0)         \
                            ROW(FRACTAL_Z_3D) ROW(CN) ROW(NC) ROW(DHWNC) ROW(FRACTAL_Z_3D_TRANSPOSE)                   \
                                ROW(FRACTAL_ZN_LSTM) ROW(FRACTAL_Z_G) ROW(RESERVED) ROW(ALL) ROW(NULL)                 \
                                    ROW(ND_RNN_BIAS) ROW(FRACTAL_ZN_RNN) ROW(NYUV) ROW(NYUV_A) ROW(NCL)                \
                                        ROW(FRACTAL_Z_WINO) ROW(C1HWC0) ROW(FRACTAL_NZ_C0_16) ROW(FRACTAL_NZ_C0_32)    \
                                            ROW(FRACTAL_NZ_C0_2) ROW(FRACTAL_NZ_C0_4) ROW(FRACTAL_NZ_C0_8) ROW(END)

#define CUBEKIT_ROW(name, number, bits) C_DT_##name = (number),
enum C_DataType { CUBEKIT_GE_TYPES(CUBEKIT_ROW) };
#undef CUBEKIT_ROW

#define CUBEKIT_ROW(name) C_FORMAT_##name,
enum C_Format { CUBEKIT_GE_FORMATS(CUBEKIT_ROW) C_FORMAT_MAX = 0xff };
#undef CUBEKIT_ROW
