// The host kernels, included once per host ISA inside that ISA's namespace, after its primitives:
//
//   kName, kLanes (4, 8 or 16), kTileRows    Floats, Ints, Words: kLanes of float, int32_t and uint32_t
//   Fma, AddPairProducts, Splat              WidenHalves, WidenShorts, WidenBytes, NarrowToHalves, NarrowToShorts
//   Block: 32 bytes                          LoadHalves, ZipLow, ZipHigh: on its two halves separately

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
    for (; blocks == kFractalRows && blockStep == kBlockBytes && row < loop.count; ++row) {
        CUBEKIT_UNROLL
        for (int64_t at = 0; at < kFractalBytes; at += kBlockBytes) {
            Store(dst + row * loop.dstStep + at, Load<Block>(src + row * loop.srcStep + at));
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

inline void TransposeSquares(uint8_t* dst, int64_t dstStep, const uint8_t* src, uint32_t count) {
    constexpr int64_t kSquareBytes = kFractalBytes / 2;
    for (; count != 0; --count, dst += dstStep, src += kSquareBytes) {
        TransposeHalf<4>(dst, kBlockBytes, src);
        TransposeHalf<4>(dst + kSquareBytes / 2, kBlockBytes, src + kBlockBytes / 2);
    }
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
CUBEKIT_KERNEL_INLINE void PackFractal(DataType type, uint8_t* dst, const uint8_t* fractal) {
    if (type == DataType::F32) {
        CUBEKIT_UNROLL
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

/// One strip of 16 columns of C.
struct Strip {
    uint8_t* c;
    const uint8_t* start;  ///< C itself, or one row of zeros for all.
    int64_t startStep;
    const uint32_t* a;  ///< Rows of kRowWords.
    const uint32_t* b;  ///< Rows of 16.
    uint32_t words;
};

CUBEKIT_KERNEL_INLINE Ints AddSaturated(Ints a, Ints b) {
    const auto sum = reinterpret_cast<Ints>(reinterpret_cast<Words>(a) + reinterpret_cast<Words>(b));
    const Ints overflows = ((a ^ sum) & (b ^ sum)) >> 31;
    return (sum & ~overflows) | (((a >> 31) ^ 0x7fffffff) & overflows);
}

template <bool kIsFloat, uint32_t kRows, class Sum>
CUBEKIT_KERNEL_INLINE void AddWord(Sum* sums, const uint32_t* a, const uint32_t* b) {
    Sum columns[kStripVectors];
    CUBEKIT_UNROLL
    for (size_t v = 0; v < kStripVectors; ++v) {
        columns[v] = Load<Sum>(b + v * kLanes);
    }
    CUBEKIT_UNROLL
    for (size_t row = 0; row < kRows; ++row) {
        const auto scalar = reinterpret_cast<Sum>(Splat(a + row * PanelProduct::kRowWords));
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

/// `kRows` rows of a strip, held in registers for the whole panel, whose integer sums cannot overflow.
template <bool kIsFloat, uint32_t kRows>
CUBEKIT_KERNEL_INLINE void MultiplyRows(const Strip& strip, int64_t firstRow, Lines& upcoming) {
    using Sum = std::conditional_t<kIsFloat, Floats, Ints>;
    uint8_t* c = strip.c + firstRow * kStripRowBytes;
    const uint8_t* start = strip.start + firstRow * strip.startStep;
    const int64_t startStep = strip.startStep;
    const uint32_t* a = strip.a + firstRow * PanelProduct::kRowWords;
    Sum sums[kRows * kStripVectors];
    CUBEKIT_UNROLL
    for (uint32_t i = 0; i < kRows * kStripVectors; ++i) {
        sums[i] = kIsFloat ? Load<Sum>(start + i / kStripVectors * startStep + i % kStripVectors * sizeof(Sum)) : Sum{};
    }
    // A fetch every 50 cycles or so leaves the host's loads room for their own.
    constexpr uint32_t kWordsPerLine = kLanes == 16 ? 4 : 8;
    const uint32_t* b = strip.b;
    for (uint32_t left = strip.words / kWordsPerLine; left != 0; --left) {
        upcoming.FetchOne();
        CUBEKIT_UNROLL
        for (uint32_t word = 0; word < kWordsPerLine; ++word, ++a, b += kFractalRows) {
            AddWord<kIsFloat, kRows>(sums, a, b);
        }
    }
    for (uint32_t left = strip.words % kWordsPerLine; left != 0; --left, ++a, b += kFractalRows) {
        AddWord<kIsFloat, kRows>(sums, a, b);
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

/// The strip of B stays in the host's L1 cache, and A in its L2.
template <bool kIsFloat>
void MultiplyStrip(const PanelProduct& p, uint32_t column, Lines& lines) {
    alignas(64) static constexpr uint8_t kZeros[kStripRowBytes] = {};
    uint8_t* c = p.c + column * p.stripStepC;
    const Strip strip{c,
                      p.startsFromZero ? kZeros : c,
                      p.startsFromZero ? 0 : kStripRowBytes,
                      p.a,
                      p.b + size_t{column} * p.stripWords * kFractalRows,
                      p.words};
    const uint32_t rows = p.m;
    Lines upcoming = lines;  // In registers.
    // Too few rows cannot hide the latency of a multiply-add, so a remainder of 1 or 2 borrows from a whole tile.
    constexpr uint32_t kShortRows = kTileRows > 4 ? 4 : kTileRows;
    uint32_t row = 0;
    // NOLINTNEXTLINE(misc-redundant-expression): only for some heights of tile.
    for (; rows - row >= kTileRows && rows - row != 2 * kShortRows; row += kTileRows) {
        MultiplyRows<kIsFloat, kTileRows>(strip, row, upcoming);
    }
    for (; rows - row >= kShortRows; row += kShortRows) {
        MultiplyRows<kIsFloat, kShortRows>(strip, row, upcoming);
    }
    for (; rows - row >= 2; row += 2) {
        MultiplyRows<kIsFloat, 2>(strip, row, upcoming);
    }
    if (row < rows) {
        MultiplyRows<kIsFloat, 1>(strip, row, upcoming);
    }
    lines = upcoming;
}

inline void Pack(PanelProduct& p, const Factors& f, uint32_t firstWord, uint32_t words) {
    constexpr size_t kRowWords = PanelProduct::kRowWords;
    const int64_t blockWords = f.typeA == DataType::F32 ? 8 : 16;
    const int64_t firstBlock = firstWord / blockWords;
    const int64_t blocks = CeilDiv(int64_t{words}, blockWords);
    uint32_t* a = p.a + p.words;
    for (uint32_t row = 0; row < p.m; row += kFractalRows) {
        for (int64_t block = 0; block < blocks; ++block) {
            Widen(f.typeA, reinterpret_cast<uint8_t*>(a + row * kRowWords + block * blockWords),
                  kRowWords * sizeof(uint32_t), f.a + row / kFractalRows * f.rowStepA + (firstBlock + block) * f.kStepA,
                  std::min(p.m - row, kFractalRows));
        }
    }
    if (!p.isFloat && 2 * (firstWord + words) > f.k) {
        for (uint32_t row = 0; row < p.m; ++row) {
            a[row * kRowWords + words - 1] &= 0xffff;  // The second half of the last pair is padding.
        }
    }
    for (int64_t block = 0; block < blocks; ++block) {
        uint32_t* b = p.b + (p.words + block * blockWords) * kFractalRows;
        for (int64_t column = 0; column < CeilDiv(p.n, kFractalRows); ++column) {
            PackFractal(f.typeB, reinterpret_cast<uint8_t*>(b + column * p.stripWords * kFractalRows),
                        f.b + (firstBlock + block) * f.kStepB + column * kFractalBytes);
        }
    }
    p.words += words;
}

/// As Larger has it: NaN wins, and -0 is below +0.
CUBEKIT_KERNEL_INLINE Floats LargerOf(Floats a, Floats b) {
    const auto bitsOfA = reinterpret_cast<Ints>(a);
    const Ints takesA = reinterpret_cast<Ints>((bitsOfA & 0x7fffffff) > 0x7f800000) | reinterpret_cast<Ints>(a > b) |
                        (reinterpret_cast<Ints>(a == b) & ~(bitsOfA >> 31));
    return reinterpret_cast<Floats>((bitsOfA & takesA) | (reinterpret_cast<Ints>(b) & ~takesA));
}

template <VectorOp kOp>
CUBEKIT_KERNEL_INLINE Floats Mapped(Floats a, Floats b) {
    switch (kOp) {
        case VectorOp::Add: return a + b;
        case VectorOp::Sub: return a - b;
        case VectorOp::Mul: return a * b;
        case VectorOp::Div: return a / b;
        case VectorOp::Max: return LargerOf(a, b);
        case VectorOp::Min: return -LargerOf(-a, -b);
        case VectorOp::Relu: return LargerOf(a, Floats{});
        case VectorOp::Abs: return reinterpret_cast<Floats>(reinterpret_cast<Words>(a) & 0x7fffffff);
        default: return b;
    }
}

/// A repeat is read whole before it is written, as the operands may overlap.
template <VectorOp kOp>
bool MapRepeats(const FloatRepeats& given) {
    constexpr size_t kVectors = kRepeatBytes / sizeof(Floats);
    FloatRepeats r = given;
    for (; r.repeats != 0; --r.repeats, r.dst += r.dstStep, r.a += r.aStep, r.b += r.bStep) {
        Floats results[kVectors];
        CUBEKIT_UNROLL
        for (size_t i = 0; i < kVectors; ++i) {
            results[i] = Mapped<kOp>(Load<Floats>(r.a + i * sizeof(Floats)), Load<Floats>(r.b + i * sizeof(Floats)));
        }
        CUBEKIT_UNROLL
        for (size_t i = 0; i < kVectors; ++i) {
            Store(r.dst + i * sizeof(Floats), results[i]);
        }
    }
    return true;
}

inline bool MapFloats(const FloatRepeats& repeats) {
    switch (repeats.op) {
        case VectorOp::Add: return MapRepeats<VectorOp::Add>(repeats);
        case VectorOp::Sub: return MapRepeats<VectorOp::Sub>(repeats);
        case VectorOp::Mul: return MapRepeats<VectorOp::Mul>(repeats);
        case VectorOp::Div: return MapRepeats<VectorOp::Div>(repeats);
        case VectorOp::Max: return MapRepeats<VectorOp::Max>(repeats);
        case VectorOp::Min: return MapRepeats<VectorOp::Min>(repeats);
        case VectorOp::Relu: return MapRepeats<VectorOp::Relu>(repeats);
        case VectorOp::Abs: return MapRepeats<VectorOp::Abs>(repeats);
        case VectorOp::Fill: return MapRepeats<VectorOp::Fill>(repeats);
        default: return false;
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

inline constexpr HostKernels kKernels{
    kName,        Pack,         MultiplyStrip<true>, MultiplyStrip<false>, MapFloats, MoveBlocks,
    Transpose<1>, Transpose<2>, Transpose<4>,        TransposeSquares,     Widen,     GatherRow};
