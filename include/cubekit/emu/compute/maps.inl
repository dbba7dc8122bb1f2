// The host kernels that work element by element. Part of kernels.inl.

/// As Larger has it: NaN wins, and -0 is below +0.
CUBEKIT_KERNEL_INLINE Floats LargerOf(Floats a, Floats b) {
    const auto bitsOfA = reinterpret_cast<Ints>(a);
    const Ints takesA = reinterpret_cast<Ints>((bitsOfA & 0x7fffffff) > 0x7f800000) | reinterpret_cast<Ints>(a > b) |
                        (reinterpret_cast<Ints>(a == b) & ~(bitsOfA >> 31));
    return reinterpret_cast<Floats>((bitsOfA & takesA) | (reinterpret_cast<Ints>(b) & ~takesA));
}

/// The bits of std::exp, without its slow way to infinity and to zero.
CUBEKIT_KERNEL_INLINE Floats Exponential(Floats x) {
    const auto overflows = reinterpret_cast<Ints>(x > 89.0F);
    const Ints isInRange = ~(overflows | reinterpret_cast<Ints>(x < -104.0F));
    float lanes[kLanes];
    Store(lanes, reinterpret_cast<Ints>(x) & isInRange);
    for (float& lane : lanes) {
        lane = std::exp(lane);
    }
    return reinterpret_cast<Floats>((Load<Ints>(lanes) & isInRange) | (overflows & 0x7f800000));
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
        default: return Exponential(a);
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

template <VectorOp... kOps>
bool MapIfOneOf(const FloatRepeats& repeats) {
    return ((repeats.op == kOps && MapRepeats<kOps>(repeats)) || ...);
}

inline bool MapFloats(const FloatRepeats& repeats) {
    return MapIfOneOf<VectorOp::Add, VectorOp::Sub, VectorOp::Mul, VectorOp::Div, VectorOp::Max, VectorOp::Min,
                      VectorOp::Relu, VectorOp::Abs, VectorOp::Exp>(repeats);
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
