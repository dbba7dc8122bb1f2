// The host kernels that fill panels and multiply them. Part of kernels.inl.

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

template <uint32_t kBytes = sizeof(float)>
CUBEKIT_KERNEL_INLINE void TransposeFloatFractal(uint8_t* dst, const uint8_t* fractal) {
    if constexpr (kUnzipsLines<kBytes>) {
        TransposeLines<kBytes, kFractalRows / 2, 3>(dst, dst + kFractalBytes / 2, fractal, sizeof(Words));
    } else {
        CUBEKIT_UNROLL
        for (int64_t quarter = 0; quarter < 4; ++quarter) {
            TransposeHalf<4>(dst + quarter / 2 * kBlockBytes + quarter % 2 * 4 * kStripRowBytes, kStripRowBytes,
                             fractal + quarter / 2 * (kFractalBytes / 2) + quarter % 2 * (kBlockBytes / 2));
        }
    }
}

/// One fractal of B as rows of 16 words, one row per word of K.
CUBEKIT_KERNEL_INLINE void PackFractal(DataType type, uint8_t* dst, const uint8_t* fractal) {
    if (type == DataType::F32) {
        return TransposeFloatFractal(dst, fractal);
    }
    alignas(64) uint8_t transposed[kFractalBytes];
    Transpose<2>(transposed, transposed + kFractalBytes / 2, fractal);
    Widen(type, dst, kStripRowBytes, transposed, kFractalRows);
}

CUBEKIT_KERNEL_INLINE Ints AddSaturated(Ints a, Ints b) {
    const auto sum = reinterpret_cast<Ints>(reinterpret_cast<Words>(a) + reinterpret_cast<Words>(b));
    const Ints overflows = ((a ^ sum) & (b ^ sum)) >> 31;
    return (sum & ~overflows) | (((a >> 31) ^ 0x7fffffff) & overflows);
}

template <bool kIsFloat, uint32_t kRows, uint32_t kVectors, class Sum>
CUBEKIT_KERNEL_INLINE void AddWord(Sum* sums, const uint32_t* a, const uint32_t* b, size_t stripStepB) {
    Sum columns[kVectors];
    CUBEKIT_UNROLL
    for (size_t v = 0; v < kVectors; ++v) {
        columns[v] = Load<Sum>(b + v / kStripVectors * stripStepB + v % kStripVectors * kLanes);
    }
    CUBEKIT_UNROLL
    for (size_t row = 0; row < kRows; ++row) {
        const auto scalar = reinterpret_cast<Sum>(Splat(a + row * PanelProduct::kRowWords));
        CUBEKIT_UNROLL
        for (size_t v = 0; v < kVectors; ++v) {
            Sum& sum = sums[row * kVectors + v];
            if constexpr (kIsFloat) {
                sum = Fma(scalar, columns[v], sum);
            } else {
                sum = AddPairProducts(scalar, columns[v], sum);
            }
        }
    }
}

/// A tile of C, held in registers for the whole panel, whose integer sums cannot overflow.
template <bool kIsFloat, uint32_t kRows, uint32_t kStrips>
uint32_t MultiplyTile(const PanelProduct& p, TilePosition at, Lines& lines) {
    using Sum = std::conditional_t<kIsFloat, Floats, Ints>;
    constexpr uint32_t kVectors = kStrips * kStripVectors;
    const int64_t stripStepC = p.stripStepC;
    uint8_t* c = p.c + at.strip * stripStepC + at.row * kStripRowBytes;
    const auto place = [&](int64_t i) {
        return c + i / kVectors * kStripRowBytes + i % kVectors / kStripVectors * stripStepC +
               i % kStripVectors * int64_t{sizeof(Sum)};
    };
    const bool startsFromZero = p.startsFromZero;
    Sum sums[kRows * kVectors];
    CUBEKIT_UNROLL
    for (uint32_t i = 0; i < kRows * kVectors; ++i) {
        sums[i] = kIsFloat && !startsFromZero ? Load<Sum>(place(i)) : Sum{};
    }
    // With narrow vectors, more fetches would take the place of the loop's own loads.
    constexpr uint32_t kWordsPerLine = kLanes == 16 ? 1 : 8;
    const size_t stripStepB = size_t{p.stripWords} * kFractalRows;
    const uint32_t* a = p.a + size_t{at.row} * PanelProduct::kRowWords;
    const uint32_t* b = p.b + at.strip * stripStepB;
    const uint32_t words = p.words;
    Lines upcoming = lines;  // In registers.
    for (uint32_t left = words / kWordsPerLine; left != 0; --left) {
        upcoming.FetchOne();
        CUBEKIT_UNROLL
        for (uint32_t word = 0; word < kWordsPerLine; ++word, ++a, b += kFractalRows) {
            AddWord<kIsFloat, kRows, kVectors>(sums, a, b, stripStepB);
        }
    }
    for (uint32_t left = words % kWordsPerLine; left != 0; --left, ++a, b += kFractalRows) {
        AddWord<kIsFloat, kRows, kVectors>(sums, a, b, stripStepB);
    }
    lines = upcoming;
    CUBEKIT_UNROLL
    for (uint32_t i = 0; i < kRows * kVectors; ++i) {
        if constexpr (!kIsFloat) {
            sums[i] = startsFromZero ? sums[i] : AddSaturated(Load<Sum>(place(i)), sums[i]);
        }
        Store(place(i), sums[i]);
    }
    return kRows;
}

/// Returns how many rows it took.
template <bool kIsFloat, uint32_t kStrips>
CUBEKIT_KERNEL_INLINE uint32_t MultiplyRows(const PanelProduct& p, TilePosition at, Lines& lines) {
    // Too few rows cannot hide the latency of a multiply-add, so two short tiles beat a whole one and a sliver.
    constexpr uint32_t kShortRows = std::min(kTileRows, 4U);
    const uint32_t left = p.m - at.row;
    const bool isTwoShortTiles = left == 2 * kShortRows;
    if (left >= kTileRows && !isTwoShortTiles) {
        return MultiplyTile<kIsFloat, kTileRows, kStrips>(p, at, lines);
    }
    return left >= kShortRows ? MultiplyTile<kIsFloat, kShortRows, kStrips>(p, at, lines)
           : left >= 2        ? MultiplyTile<kIsFloat, 2, kStrips>(p, at, lines)
                              : MultiplyTile<kIsFloat, 1, kStrips>(p, at, lines);
}

/// Goes down the rows first: those strips of B stay in the host's L1 cache, and A in its L2.
template <bool kIsFloat>
TilePosition MultiplyNext(const PanelProduct& p, TilePosition at, Lines& lines) {
    const bool isWide = at.strip + kTileStrips <= CeilDiv(p.n, kFractalRows);
    at.row += isWide ? MultiplyRows<kIsFloat, kTileStrips>(p, at, lines) : MultiplyRows<kIsFloat, 1>(p, at, lines);
    return at.row < p.m ? at : TilePosition{at.strip + (isWide ? kTileStrips : 1), 0};
}

inline void Pack(PanelProduct& p, const Factors& f, uint32_t firstWord, uint32_t words) {
    constexpr size_t kRowWords = PanelProduct::kRowWords;
    const int64_t blockWords = f.typeA == DataType::F32 ? 8 : 16;
    const int64_t firstBlock = firstWord / blockWords;
    const int64_t blocks = CeilDiv(int64_t{words}, blockWords);
    uint32_t* a = p.a + p.words;
    for (uint32_t row = 0; row < p.m; row += kFractalRows) {
        constexpr int64_t kRowBytes = kRowWords * sizeof(uint32_t);
        auto* out = reinterpret_cast<uint8_t*>(a + row * kRowWords);
        const uint8_t* in = f.a + row / kFractalRows * f.rowStepA + firstBlock * f.kStepA;
        const uint32_t rows = std::min(p.m - row, kFractalRows);
        int64_t block = 0;
        // Two blocks of floats fill a line.
        for (; f.typeA == DataType::F32 && rows == kFractalRows && block + 2 <= blocks; block += 2) {
            CUBEKIT_UNROLL
            for (int64_t i = 0; i < kFractalRows; i += 2) {
                TransposeBlocks(out + block * kBlockBytes + i * kRowBytes, kRowBytes,
                                in + block * f.kStepA + i * kBlockBytes, f.kStepA);
            }
        }
        for (; block < blocks; ++block) {
            Widen(f.typeA, out + block * blockWords * sizeof(uint32_t), kRowBytes, in + block * f.kStepA, rows);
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
