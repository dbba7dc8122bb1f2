// The host kernels, included once per host ISA inside that ISA's namespace, after its primitives:
//
//   kName, kLanes (4, 8 or 16), kTileRows    Floats, Ints, Words: kLanes of float, int32_t and uint32_t
//   Fma, AddPairProducts, Splat              WidenHalves, WidenShorts, WidenBytes, NarrowToHalves, NarrowToShorts
//   Block: 32 bytes                          LoadHalves, ZipLow, ZipHigh: on its two halves separately
//
// The matrix product works on 32-bit words: one float, or two 16-bit integers that are neighbours along K.

template <class Vector>
CUBEKIT_KERNEL_INLINE Vector Load(const void* at) {
    Vector vector;
    std::memcpy(&vector, at, sizeof vector);
    return vector;
}

template <class Vector>
CUBEKIT_KERNEL_INLINE void Store(void* at, Vector vector) {
    std::memcpy(at, &vector, sizeof vector);
}

inline constexpr uint32_t kStripVectors = kFractalRows / kLanes;
inline constexpr int64_t kStripRowBytes = int64_t{kFractalRows} * kAccumulatorBytes;
/// A pass takes this many rows and words of K, so that a strip of B stays in the host's L1 cache and A in its L2.
inline constexpr uint32_t kPassRows = 256;
inline constexpr uint32_t kPassWords = 64;

inline void MoveBlocks(uint8_t* dst, const uint8_t* src, uint32_t blocks, int64_t blockStep, const Loop& rows) {
    constexpr uint32_t kRowsAhead = 8;
    constexpr uint32_t kRowsPerLine = 2;
    const Loop loop = rows;
    uint32_t row = 0;
    if (blockStep != kBlockBytes && loop.dstStep == kBlockBytes) {
        // Strips lie a power of two apart and compete for cache sets, so fill a whole line of each at a time.
        for (; row + kRowsPerLine <= loop.count; row += kRowsPerLine) {
            uint8_t* out = dst + row * loop.dstStep;
            const uint8_t* in = src + row * loop.srcStep;
            const int64_t ahead = row + kRowsAhead + 1 < loop.count ? kRowsAhead * loop.srcStep : 0;
            for (uint32_t block = 0; block < blocks; ++block, in += kBlockBytes) {
                __builtin_prefetch(in + ahead + block % 2 * loop.srcStep);
                Store(out + block * blockStep, Load<Block>(in));
                Store(out + block * blockStep + kBlockBytes, Load<Block>(in + loop.srcStep));
            }
        }
    }
    for (; row < loop.count; ++row) {
        uint8_t* out = dst + row * loop.dstStep;
        const uint8_t* in = src + row * loop.srcStep;
        for (uint32_t block = 0; block < blocks; ++block, in += kBlockBytes) {
            Store(out + block * blockStep, Load<Block>(in));
        }
    }
}

/// Transposes the left half of a square into the upper half of the result. log2(n) perfect shuffles transpose n rows.
template <uint32_t kBytes>
CUBEKIT_KERNEL_INLINE void TransposeHalf(uint8_t* dst, int64_t dstStep, const uint8_t* src) {
    constexpr int64_t kRows = kBlockBytes / 2 / kBytes;
    Block rows[kRows];
    CUBEKIT_UNROLL
    for (int64_t i = 0; i < kRows; ++i) {
        rows[i] = LoadHalves(src + i * kBlockBytes, src + (i + kRows) * kBlockBytes);
    }
    CUBEKIT_UNROLL
    for (int round = 0; round < __builtin_ctz(kRows); ++round) {
        Block zipped[kRows];
        CUBEKIT_UNROLL
        for (int64_t i = 0; i < kRows / 2; ++i) {
            zipped[2 * i] = ZipLow<kBytes>(rows[i], rows[i + kRows / 2]);
            zipped[2 * i + 1] = ZipHigh<kBytes>(rows[i], rows[i + kRows / 2]);
        }
        CUBEKIT_UNROLL
        for (int64_t i = 0; i < kRows; ++i) {
            rows[i] = zipped[i];
        }
    }
    CUBEKIT_UNROLL
    for (int64_t i = 0; i < kRows; ++i) {
        Store(dst + i * dstStep, rows[i]);
    }
}

template <uint32_t kBytes>
void Transpose(uint8_t* upper, uint8_t* lower, const uint8_t* src) {
    TransposeHalf<kBytes>(upper, kBlockBytes, src);
    TransposeHalf<kBytes>(lower, kBlockBytes, src + kBlockBytes / 2);
}

/// Turns `count` consecutive blocks into words, `dstStep` bytes apart: 8 words each for float, else 16.
template <DataType kType>
void WidenBlocks(uint8_t* dst, int64_t dstStep, const uint8_t* src, uint32_t count) {
    for (uint32_t block = 0; block < count; ++block, dst += dstStep, src += kBlockBytes) {
        if constexpr (kType == DataType::F32) {
            Store(dst, Load<Block>(src));
        } else {
            CUBEKIT_UNROLL
            for (int64_t lane = 0; lane < kFractalRows; lane += kLanes) {
                if constexpr (kType == DataType::F16) {
                    Store(dst + 4 * lane, WidenHalves(src + 2 * lane));
                } else if constexpr (kType == DataType::BF16) {
                    Store(dst + 4 * lane, WidenShorts(src + 2 * lane) << 16);
                } else {
                    Store(dst + 4 * lane, WidenBytes<kType == DataType::I8>(src + 2 * lane));
                }
            }
        }
    }
}

inline void Widen(DataType type, uint8_t* dst, int64_t dstStep, const uint8_t* src, uint32_t count) {
    switch (type) {
        case DataType::F16: return WidenBlocks<DataType::F16>(dst, dstStep, src, count);
        case DataType::BF16: return WidenBlocks<DataType::BF16>(dst, dstStep, src, count);
        case DataType::I8: return WidenBlocks<DataType::I8>(dst, dstStep, src, count);
        case DataType::U8: return WidenBlocks<DataType::U8>(dst, dstStep, src, count);
        default: return WidenBlocks<DataType::F32>(dst, dstStep, src, count);
    }
}

/// One fractal of B as rows of 16 words, one row per word of K.
inline void PackFractal(DataType type, uint8_t* dst, const uint8_t* fractal) {
    if (type == DataType::F32) {
        for (int64_t quarter = 0; quarter < 4; ++quarter) {
            TransposeHalf<4>(dst + quarter / 2 * kBlockBytes + quarter % 2 * 4 * kStripRowBytes, kStripRowBytes,
                             fractal + quarter / 2 * (kFractalBytes / 2) + quarter % 2 * (kBlockBytes / 2));
        }
        return;
    }
    alignas(64) uint8_t transposed[kFractalBytes];
    Transpose<2>(transposed, transposed + kFractalBytes / 2, fractal);
    Widen(type, dst, kStripRowBytes, transposed, kFractalRows);
}

/// One strip of 16 columns of C, for one pass.
struct Strip {
    uint8_t* c;
    const uint8_t* start;  ///< C itself, or one row for all.
    int64_t startStep;
    const uint32_t* a;  ///< Rows of kPassWords.
    const uint32_t* b;  ///< Rows of 16.
    uint32_t words;
};

CUBEKIT_KERNEL_INLINE Ints AddSaturated(Ints a, Ints b) {
    const auto sum = reinterpret_cast<Ints>(reinterpret_cast<Words>(a) + reinterpret_cast<Words>(b));
    const Ints overflows = ((a ^ sum) & (b ^ sum)) >> 31;
    return (sum & ~overflows) | (((a >> 31) ^ 0x7fffffff) & overflows);
}

/// `kRows` rows of a strip, held in registers for the whole pass. The integer sums of one pass cannot overflow.
template <bool kIsFloat, uint32_t kRows>
CUBEKIT_KERNEL_INLINE void MultiplyRows(const Strip& strip, int64_t firstRow) {
    using Sum = std::conditional_t<kIsFloat, Floats, Ints>;
    uint8_t* c = strip.c + firstRow * kStripRowBytes;
    const uint8_t* start = strip.start + firstRow * strip.startStep;
    const int64_t startStep = strip.startStep;
    const uint32_t* a = strip.a + firstRow * kPassWords;
    Sum sums[kRows * kStripVectors];
    CUBEKIT_UNROLL
    for (uint32_t i = 0; i < kRows * kStripVectors; ++i) {
        sums[i] = kIsFloat ? Load<Sum>(start + i / kStripVectors * startStep + i % kStripVectors * sizeof(Sum)) : Sum{};
    }
    const uint32_t* end = a + strip.words;
    CUBEKIT_UNROLL_BY_4
    for (const uint32_t* b = strip.b; a != end; ++a, b += kFractalRows) {
        Sum columns[kStripVectors];
        CUBEKIT_UNROLL
        for (size_t v = 0; v < kStripVectors; ++v) {
            columns[v] = Load<Sum>(b + v * kLanes);
        }
        CUBEKIT_UNROLL
        for (size_t row = 0; row < kRows; ++row) {
            const auto scalar = reinterpret_cast<Sum>(Splat(a + row * kPassWords));
            CUBEKIT_UNROLL
            for (size_t v = 0; v < kStripVectors; ++v) {
                Sum& sum = sums[row * kStripVectors + v];
                if constexpr (kIsFloat) {
                    sum = Fma(scalar, columns[v], sum);
                } else {
                    sum = AddPairProducts(scalar, columns[v], sum);
                }
            }
        }
    }
    CUBEKIT_UNROLL
    for (uint32_t i = 0; i < kRows * kStripVectors; ++i) {
        if constexpr (!kIsFloat) {
            sums[i] = AddSaturated(Load<Sum>(start + i / kStripVectors * startStep + i % kStripVectors * sizeof(Sum)),
                                   sums[i]);
        }
        Store(c + i * sizeof(Sum), sums[i]);
    }
}

template <bool kIsFloat>
__attribute__((noinline)) void MultiplyStrip(const Strip& strip, uint32_t rows) {
    // Too few rows cannot hide the latency of a multiply-add, so a remainder of 1 or 2 borrows from a whole tile.
    constexpr uint32_t kShortRows = kTileRows > 4 ? 4 : kTileRows;
    uint32_t row = 0;
    // NOLINTNEXTLINE(misc-redundant-expression): only for some heights of tile.
    for (; rows - row >= kTileRows && rows - row != 2 * kShortRows; row += kTileRows) {
        MultiplyRows<kIsFloat, kTileRows>(strip, row);
    }
    for (; rows - row >= kShortRows; row += kShortRows) {
        MultiplyRows<kIsFloat, kShortRows>(strip, row);
    }
    for (; rows - row >= 2; row += 2) {
        MultiplyRows<kIsFloat, 2>(strip, row);
    }
    if (row < rows) {
        MultiplyRows<kIsFloat, 1>(strip, row);
    }
}

/// Rows `firstRow` on, and words `firstWord` on of K.
inline void MultiplyPass(const MatrixProduct& p, uint32_t firstRow, uint32_t firstWord, uint32_t totalWords) {
    alignas(64) static constexpr uint8_t kZeros[kStripRowBytes] = {};
    alignas(64) uint32_t a[kPassRows * kPassWords];
    alignas(64) uint32_t b[kPassWords * kFractalRows];
    const bool isFloat = IsFloating(p.typeA);
    const int64_t blockWords = p.typeA == DataType::F32 ? 8 : 16;
    const uint32_t rows = std::min(p.m - firstRow, kPassRows);
    const uint32_t words = std::min(totalWords - firstWord, kPassWords);
    const int64_t firstBlock = firstWord / blockWords;
    const int64_t blocks = CeilDiv(int64_t{words}, blockWords);

    for (uint32_t row = 0; row < rows; row += kFractalRows) {
        for (int64_t block = 0; block < blocks; ++block) {
            Widen(p.typeA, reinterpret_cast<uint8_t*>(a + size_t{row} * kPassWords + block * blockWords),
                  kPassWords * sizeof(uint32_t),
                  p.a + (firstRow + row) / kFractalRows * p.rowStepA + (firstBlock + block) * p.kStepA,
                  std::min(rows - row, kFractalRows));
        }
    }
    if (!isFloat && p.k % 2 != 0 && firstWord + words == totalWords) {
        for (uint32_t row = 0; row < rows; ++row) {
            a[row * kPassWords + words - 1] &= 0xffff;  // The second half of the last pair is padding.
        }
    }

    for (int64_t column = 0; column < CeilDiv(p.n, kFractalRows); ++column) {
        for (int64_t block = 0; block < blocks; ++block) {
            PackFractal(p.typeB, reinterpret_cast<uint8_t*>(b + block * blockWords * kFractalRows),
                        p.b + (firstBlock + block) * p.kStepB + column * kFractalBytes);
        }
        uint8_t* c = p.c + column * p.stripStepC + firstRow * kStripRowBytes;
        const bool continues = p.accumulates || firstWord != 0;
        const uint8_t* fresh = p.bias != nullptr ? p.bias + column * kStripRowBytes : kZeros;
        const Strip strip{c, continues ? c : fresh, continues ? kStripRowBytes : 0, a, b, words};
        if (isFloat) {
            MultiplyStrip<true>(strip, rows);
        } else {
            MultiplyStrip<false>(strip, rows);
        }
    }
}

inline void Multiply(const MatrixProduct& product) {
    const uint32_t words = IsFloating(product.typeA) ? product.k : CeilDiv(product.k, 2);
    for (uint32_t row = 0; row < product.m; row += kPassRows) {
        for (uint32_t word = 0; word < words; word += kPassWords) {
            MultiplyPass(product, row, word, words);
        }
    }
}

CUBEKIT_KERNEL_INLINE void ConvertStripRow(uint8_t* dst, DataType type, const uint8_t* src) {
    CUBEKIT_UNROLL
    for (int64_t lane = 0; lane < kFractalRows; lane += kLanes) {
        const auto bits = Load<Words>(src + 4 * lane);
        if (type == DataType::F16) {
            NarrowToHalves(dst + 2 * lane, reinterpret_cast<Floats>(bits));
        } else if (type == DataType::BF16) {
            const auto isNan = reinterpret_cast<Words>(reinterpret_cast<Ints>(bits & 0x7fffffff) > 0x7f800000);
            const Words rounded = (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
            NarrowToShorts(dst + 2 * lane, (rounded & ~isNan) | ((bits >> 16 | 0x40) & isNan));
        } else {
            Store(dst + 4 * lane, bits);
        }
    }
}

inline void GatherRow(uint8_t* dst, DataType type, const uint8_t* src, int64_t stripStep, uint32_t columns) {
    const uint64_t stripBytes = BytesOf(type, kFractalRows);
    const uint32_t wholeStrips = columns / kFractalRows;
    for (uint32_t strip = 0; strip < wholeStrips; ++strip) {
        ConvertStripRow(dst + strip * stripBytes, type, src + strip * stripStep);
    }
    if (columns % kFractalRows != 0) {
        uint8_t tail[kStripRowBytes];
        ConvertStripRow(tail, type, src + wholeStrips * stripStep);
        std::memcpy(dst + wholeStrips * stripBytes, tail, BytesOf(type, columns % kFractalRows));
    }
}

inline constexpr HostKernels kKernels{kName,        Multiply,     MoveBlocks, Transpose<1>,
                                      Transpose<2>, Transpose<4>, Widen,      GatherRow};
