// The host kernels that copy and transpose. Part of kernels.inl.

/// A vector is a whole cache line, and Unzip is there.
template <uint32_t kBytes>
inline constexpr bool kUnzipsLines = sizeof(Words) == 2 * kBlockBytes&& kBytes != 1;

/// Transposes a matrix that fills `kLines` lines and has 2^kRounds columns. Each round halves the columns.
template <uint32_t kBytes, uint32_t kLines, uint32_t kRounds, class Line = Words>
CUBEKIT_KERNEL_INLINE void TransposeLines(uint8_t* upper, uint8_t* lower, const uint8_t* src, int64_t srcStep) {
    Line lines[kLines];
    CUBEKIT_UNROLL
    for (int64_t i = 0; i < kLines; ++i) {
        lines[i] = Load<Line>(src + i * srcStep);
    }
    CUBEKIT_UNROLL
    for (uint32_t round = 0; round < kRounds; ++round) {
        Line unzipped[kLines];
        CUBEKIT_UNROLL
        for (size_t i = 0; i < kLines / 2; ++i) {
            unzipped[i] = Unzip(lines[2 * i], lines[2 * i + 1], kBytes, 0);
            unzipped[i + kLines / 2] = Unzip(lines[2 * i], lines[2 * i + 1], kBytes, 1);
        }
        CUBEKIT_UNROLL
        for (size_t i = 0; i < kLines; ++i) {
            lines[i] = unzipped[i];
        }
    }
    CUBEKIT_UNROLL
    for (size_t i = 0; i < kLines / 2; ++i) {
        Store(upper + i * sizeof(Line), lines[i]);
        Store(lower + i * sizeof(Line), lines[i + kLines / 2]);
    }
}

/// Transposes two rows of two blocks.
template <uint32_t kBytes = kBlockBytes>
CUBEKIT_KERNEL_INLINE void TransposeBlocks(uint8_t* dst, int64_t dstStep, const uint8_t* src, int64_t srcStep) {
    if constexpr (kUnzipsLines<kBytes>) {
        TransposeLines<kBytes, 2, 1>(dst, dst + dstStep, src, srcStep);
    } else {
        CUBEKIT_UNROLL
        for (int64_t i = 0; i < 4; ++i) {
            Store(dst + i / 2 * dstStep + i % 2 * kBytes, Load<Block>(src + i % 2 * srcStep + i / 2 * kBytes));
        }
    }
}

inline void MoveBlocks(uint8_t* dst, const uint8_t* src, uint32_t blocks, int64_t blockStep, const Loop& rows) {
    constexpr uint32_t kGroupRows = kFractalRows;
    const Loop loop = rows;
    uint32_t row = 0;
    // Strips lie a power of two apart and compete for cache sets, so write several lines of one before the next.
    for (; blockStep != kBlockBytes && loop.dstStep == kBlockBytes && row + kGroupRows <= loop.count;
         row += kGroupRows) {
        uint8_t* out = dst + row * loop.dstStep;
        const uint8_t* in = src + row * loop.srcStep;
        uint32_t block = 0;
        for (; block + 2 <= blocks; block += 2, in += 2 * kBlockBytes, out += 2 * blockStep) {
            CUBEKIT_UNROLL
            for (int64_t i = 0; i < kGroupRows; i += 2) {
                TransposeBlocks(out + i * kBlockBytes, blockStep, in + i * loop.srcStep, loop.srcStep);
            }
        }
        for (int64_t i = 0; block < blocks && i < kGroupRows; ++i) {
            Store(out + i * kBlockBytes, Load<Block>(in + i * loop.srcStep));
        }
    }
    for (; blocks == kFractalRows && blockStep == kBlockBytes && row < loop.count; ++row) {
        CUBEKIT_UNROLL
        for (size_t at = 0; at < kFractalBytes; at += sizeof(Words)) {
            Store(dst + row * loop.dstStep + at, Load<Words>(src + row * loop.srcStep + at));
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
            zipped[2 * i] = Zip<kBytes, false>(rows[i], rows[i + kRows / 2]);
            zipped[2 * i + 1] = Zip<kBytes, true>(rows[i], rows[i + kRows / 2]);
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
CUBEKIT_KERNEL_INLINE void TransposeSquare(uint8_t* upper, uint8_t* lower, const uint8_t* src) {
    if constexpr (kUnzipsLines<kBytes>) {
        constexpr uint32_t kSide = kBlockBytes / kBytes;
        TransposeLines<kBytes, kSide / 2, __builtin_ctz(kSide)>(upper, lower, src, sizeof(Words));
    } else {
        TransposeHalf<kBytes>(upper, kBlockBytes, src);
        TransposeHalf<kBytes>(lower, kBlockBytes, src + kBlockBytes / 2);
    }
}

template <uint32_t kBytes>
void Transpose(uint8_t* upper, uint8_t* lower, const uint8_t* src) {
    TransposeSquare<kBytes>(upper, lower, src);
}

inline void TransposeSquares(uint8_t* dst, int64_t dstStep, const uint8_t* src, uint32_t count) {
    constexpr int64_t kSquareBytes = kFractalBytes / 2;
    for (; count != 0; --count, dst += dstStep, src += kSquareBytes) {
        TransposeSquare<4>(dst, dst + kSquareBytes / 2, src);
    }
}
