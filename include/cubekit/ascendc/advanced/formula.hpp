// Element-wise formulas. `1 / (Exp(-x) + 1)` on Values issues an instruction for each operator. What lies between them
// is held in registers: equal parts of the temporary space. A tensor that does not fit is computed a chunk at a time.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include "cubekit/ascendc/advanced/steps.hpp"

namespace cubekit::detail::emu::adv {

class Evaluation;

/// A chunk of an input, a register or a scalar. A register is free once its last Value is gone, so a formula needs
/// fewest when it passes temporaries, or moves what it no longer needs.
class Value {
public:
    Value(double scalar) : rows_(scalar) {}  // NOLINT(google-explicit-constructor)
    Value(const Value& other) : owner_(other.owner_), rows_(other.rows_), uses_(other.uses_) {
        if (uses_ != nullptr) {
            ++*uses_;
        }
    }
    Value(Value&& other) noexcept : owner_(other.owner_), rows_(other.rows_), uses_(other.uses_) {
        other.uses_ = nullptr;
    }
    Value& operator=(Value other) noexcept {
        owner_ = other.owner_;
        rows_ = other.rows_;
        std::swap(uses_, other.uses_);
        return *this;
    }
    ~Value() { Release(); }

    bool IsScalar() const { return owner_ == nullptr; }
    double Scalar() const { return rows_.scalar; }
    Evaluation& Owner() const { return *owner_; }

private:
    friend class Evaluation;

    Value(Evaluation* owner, const Span& span, uint8_t* uses) : owner_(owner), rows_(span), uses_(uses) {}

    void Release() {
        if (uses_ != nullptr) {
            --*uses_;
        }
        uses_ = nullptr;
    }

    Evaluation* owner_ = nullptr;
    Rows rows_;
    uint8_t* uses_ = nullptr;
};

/// Tensors and scalars.
using Inputs = std::initializer_list<Rows>;

/// A formula on one chunk. With a count of 0 it issues nothing, and only counts the registers.
class Evaluation {
public:
    struct Chunk {
        uint32_t offset = 0;
        uint32_t count = 0;
        Span registers;  ///< Its type is the one that the formula computes in.
        uint32_t registerSize = 0;
    };

    Evaluation(Steps& steps, Inputs inputs, const Chunk& chunk) : steps_(steps), inputs_(inputs), chunk_(chunk) {}

    /// An input, converted to the formula's type each time that it is asked for.
    Value operator[](size_t index) {
        const Rows& input = inputs_.begin()[index];
        if (!input.span.Exists()) {
            return input.scalar;
        }
        Value value(this, input.span[chunk_.offset], nullptr);
        if (BitsOf(input.span.type) < 16 && Type() == DataType::F32) {
            value = Emit(VectorOp::Cast, DataType::F16, value, 0);  // The chip has no direct cast.
        }
        return value.rows_.span.type == Type() ? value : Emit(VectorOp::Cast, Type(), std::move(value), 0);
    }

    /// Puts a scalar in a register.
    Value Spread(Value value) { return value.IsScalar() ? Emit(VectorOp::Fill, Type(), value, 0) : std::move(value); }

    DataType Type() const { return chunk_.registers.type; }
    uint32_t RegistersUsed() const { return used_; }
    /// Whether an input was read where a register had already overwritten it.
    bool IsSpoilt() const { return isSpoilt_; }

    /// The instruction is held back until the next one, so that the last can write straight to the destination.
    Value Emit(VectorOp op, DataType type, Value a, Value b, Rounding rounding = Rounding::Default) {
        Flush();
        for (const Value* operand : {&a, &b}) {
            isSpoilt_ = isSpoilt_ || (used_ != 0 && !operand->IsScalar() && operand->uses_ == nullptr &&
                                      operand->rows_.span.address.bufferAddr == chunk_.registers.address.bufferAddr);
        }
        if (a.rows_.span.type == type) {
            a.Release();
            b.Release();
        }
        uint32_t index = 0;
        while (uses_[index] != 0) {
            ++index;
        }
        uses_[index] = 1;
        const Span dst = chunk_.registers[index * chunk_.registerSize].As(type);
        pending_ = {true, op, index, dst, a.rows_, b.rows_, rounding};
        a.Release();
        b.Release();
        return {this, dst, uses_ + index};
    }

    void Store(const Span& dst, const Value& result) {
        if (pending_.exists && result.uses_ == uses_ + pending_.index && dst.type == Type()) {
            steps_.Apply(pending_.op, chunk_.count, dst, pending_.a, pending_.b, pending_.rounding);
        } else {
            steps_.Convert(chunk_.count, dst, Finish(result));
        }
    }

    Span Finish(const Value& result) {
        Flush();
        return result.rows_.span;
    }

private:
    static constexpr uint32_t kMostRegisters = 16;

    struct Pending {
        bool exists = false;
        VectorOp op = VectorOp::Move;
        uint32_t index = 0;
        Span dst;
        Rows a;
        Rows b;
        Rounding rounding = Rounding::Default;
    };

    void Flush() {
        if (pending_.exists) {
            steps_.Apply(pending_.op, chunk_.count, pending_.dst, pending_.a, pending_.b, pending_.rounding);
            used_ = detail::Max(used_, pending_.index + 1);
        }
        pending_.exists = false;
    }

    Steps& steps_;
    Inputs inputs_;
    Chunk chunk_;
    Pending pending_;
    uint8_t uses_[kMostRegisters] = {};
    uint32_t used_ = 0;
    bool isSpoilt_ = false;
};

/// At most one operand is a scalar. The chip takes a scalar only on the right, and never as a divisor.
inline Value Combine(VectorOp op, Value a, Value b) {
    Evaluation& owner = a.IsScalar() ? b.Owner() : a.Owner();
    if (op == VectorOp::Div || op == VectorOp::And || op == VectorOp::Or) {
        a = owner.Spread(std::move(a));
        b = owner.Spread(std::move(b));
    } else if (a.IsScalar()) {
        std::swap(a, b);
    }
    return owner.Emit(op, owner.Type(), std::move(a), std::move(b));
}

inline Value Transform(VectorOp op, Value x, Rounding rounding = Rounding::Default) {
    Evaluation& owner = x.Owner();
    return owner.Emit(op, owner.Type(), std::move(x), 0, rounding);
}

#define CUBEKIT_BINARY(Name, Op) \
    inline Value Name(Value a, Value b) { return Combine(VectorOp::Op, std::move(a), std::move(b)); }
CUBEKIT_BINARY(operator+, Add)
CUBEKIT_BINARY(operator*, Mul)
CUBEKIT_BINARY(operator/, Div)
CUBEKIT_BINARY(operator&, And)
CUBEKIT_BINARY(operator|, Or)
CUBEKIT_BINARY(AtLeast, Max)
CUBEKIT_BINARY(AtMost, Min)
#undef CUBEKIT_BINARY

#define CUBEKIT_UNARY(Name, Op, Mode) \
    inline Value Name(Value x) { return Transform(VectorOp::Op, std::move(x), Rounding::Mode); }
CUBEKIT_UNARY(operator~, Not, Default)
CUBEKIT_UNARY(Abs, Abs, Default)
CUBEKIT_UNARY(Exp, Exp, Default)
CUBEKIT_UNARY(Log, Ln, Default)
CUBEKIT_UNARY(Sqrt, Sqrt, Default)
CUBEKIT_UNARY(Ceil, Cast, Ceil)
CUBEKIT_UNARY(Floor, Cast, Floor)
CUBEKIT_UNARY(Round, Cast, Even)
CUBEKIT_UNARY(Trunc, Cast, Truncate)
#undef CUBEKIT_UNARY

inline Value operator-(Value x) { return std::move(x) * -1; }

inline Value operator-(Value a, Value b) {
    if (b.IsScalar()) {
        return std::move(a) + -b.Scalar();
    }
    return a.IsScalar() ? -std::move(b) + a : Combine(VectorOp::Sub, std::move(a), std::move(b));
}

inline Value Clamp(Value x, double low, double high) { return AtMost(AtLeast(std::move(x), low), high); }
inline Value Square(Value x) {
    Value same = x;
    return std::move(x) * std::move(same);
}

/// Refers to a callable from Evaluation& to Value, which must outlive it.
class Formula {
public:
    template <class Callable>
    Formula(const Callable& callable)  // NOLINT(google-explicit-constructor)
        : callable_(&callable),
          call_([](const void* self, Evaluation& in) -> Value { return (*static_cast<const Callable*>(self))(in); }) {}

    Value operator()(Evaluation& in) const { return call_(callable_, in); }

private:
    const void* callable_;
    Value (*call_)(const void*, Evaluation&);
};

/// Takes `registers` of the largest size that fits, in whole blocks of every operand. Returns the first chunk.
inline Evaluation::Chunk TakeRegisters(Steps& steps, DataType type, uint32_t registers, uint32_t count, const Span& dst,
                                       Inputs inputs) {
    const Span one = Span().As(type);
    uint32_t size = AlignUp(count, one.PerBlock());
    if (uint64_t{registers} * one.Bytes(size) > steps.Room()) {
        uint32_t unit = Max(one.PerBlock(), dst.PerBlock());
        for (const Rows& input : inputs) {
            unit = input.span.Exists() ? Max(unit, input.span.PerBlock()) : unit;
        }
        const uint32_t fits = steps.Room() / registers / one.Bytes();
        unit = fits >= one.PerRepeat() ? Max(unit, one.PerRepeat()) : unit;
        size = Min(size, Max(fits / unit, 1) * unit);
    }
    return {0, Min(count, size), steps.Take(type, uint64_t{registers} * size), size};
}

/// dst = formula(inputs), computed in `type`. dst may be one of the inputs.
inline void Map(Steps& steps, DataType type, uint32_t count, const Span& dst, Inputs inputs, Formula formula) {
    Evaluation trial(steps, inputs, {0, 0, Span().As(type), 0});
    trial.Store(dst, formula(trial));
    const Steps::Scope scope(steps);
    Evaluation::Chunk chunk = TakeRegisters(steps, type, trial.RegistersUsed(), count, dst, inputs);
    for (; chunk.offset < count; chunk.offset += chunk.count) {
        chunk.count = Min(chunk.count, count - chunk.offset);
        Evaluation in(steps, inputs, chunk);
        in.Store(dst[chunk.offset], formula(in));
    }
}

/// For a call that has no temporary space. dst is the one register, so the formula must need no other.
inline void MapInDestination(Steps& steps, uint32_t count, const Span& dst, Inputs inputs, Formula formula) {
    Evaluation in(steps, inputs, {0, count, dst, 0});
    in.Store(dst, formula(in));
    if (in.IsSpoilt()) {
        steps.Warn(FindingKind::Parameter, "dst is also a source, and is overwritten before that is read");
    }
}

inline void ExpectApart(const Steps& steps, uint32_t count, const Span& dst, Inputs inputs, InPlace inPlace) {
    for (const Rows& input : inputs) {
        steps.ExpectApart(dst, count, input.span, count, Steps::ByElement(inPlace));
    }
}

/// A whole element-wise call. It computes in float if the vendor's has the space for that, and otherwise in dst.
inline void MapCall(Steps& steps, TemporarySize size, InPlace inPlace, uint32_t count, const Span& dst, Inputs inputs,
                    Formula formula) {
    steps.RequireRange("calCount", count, 0, INT32_MAX);
    steps.Reserve(size);
    if (size.most == 0 && !Steps::HasRegisters()) {
        MapInDestination(steps, count, dst, inputs, formula);
    } else {
        Map(steps, DataType::F32, count, dst, inputs, formula);
    }
    ExpectApart(steps, count, dst, inputs, inPlace);  // Last, since a line keeps only its first warning.
}

/// The sum of formula(inputs) in float, which the scalar unit collects.
inline float Total(Steps& steps, uint32_t count, Inputs inputs, Formula formula) {
    Evaluation trial(steps, inputs, {0, 0, Span().As(DataType::F32), 0});
    const Span last = trial.Finish(formula(trial));
    const Steps::Scope scope(steps);
    Evaluation::Chunk chunk = TakeRegisters(steps, DataType::F32, Max(trial.RegistersUsed(), 1), count, last, inputs);
    float total = 0;
    for (; chunk.offset < count; chunk.offset += chunk.count) {
        chunk.count = Min(chunk.count, count - chunk.offset);
        Evaluation in(steps, inputs, chunk);
        steps.SumAll(chunk.count, chunk.registers, in.Finish(formula(in)));
        total += steps.Read(chunk.registers, 0);
    }
    return total;
}

}  // namespace cubekit::detail::emu::adv
