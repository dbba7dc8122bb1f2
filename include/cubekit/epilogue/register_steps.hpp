// The statements of a vector function that runs a graph. Each is a "step": a few pointers and numbers that are worked
// out before the function starts, with its registers as template arguments. The function goes over a piece in "strips"
// of one register's width, and down the rows of each.
//
// A choice that is made at run time is a loop that runs once or not at all. The reference recommends that, since a
// branch would keep the loops around it from becoming the hardware's own.
#pragma once

#include <cstdint>

#include "cubekit/epilogue/visit.hpp"
#include "cubekit/tile/950/registers.hpp"

namespace cubekit::detail {

enum class Phase : uint8_t { BeginStrip, Row, EndStrip };

/// Where a function is, within its piece.
template <class Ops>
struct Place {
    const Ops& v;
    const typename Ops::Value* registers;
    uint32_t row;
    uint32_t column;
};

/// What a run of steps needs. Each value has a number of its own, and the compiler maps those to the chip's registers.
struct StepsUse {
    uint32_t value = 0;  ///< The register of the last value.
    uint32_t end = 0;    ///< The first register that is still free.
    bool hasStripWork = false;
    uint32_t slots = 0;        ///< The most values that are in UB at once, before the function starts.
    uint32_t heldSlots = 0;    ///< Those that the function reads.
    uint32_t ubVariables = 0;  ///< A bit for each variable that is read from UB.
    bool hasOwnNodes = false;  ///< A user's node, which knows only tensors.

    /// This, and then `next`.
    CUBEKIT_HOST_DEVICE constexpr StepsUse operator+(const StepsUse& next) const {
        return {next.value,
                Max(end, next.end),
                hasStripWork || next.hasStripWork,
                Max(slots, heldSlots + next.slots),
                heldSlots + next.heldSlots,
                ubVariables | next.ubVariables,
                hasOwnNodes || next.hasOwnNodes};
    }
};

template <class First, class Second>
struct StepPair {
    static constexpr StepsUse kUse = First::kUse + Second::kUse;

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run(const Place<Ops>& at) const {
        if constexpr (kPhase == Phase::Row || First::kUse.hasStripWork) {
            first.template Run<kPhase>(at);
        }
        if constexpr (kPhase == Phase::Row || Second::kUse.hasStripWork) {
            second.template Run<kPhase>(at);
        }
    }

    First first;
    Second second;
};

template <class First, class Second>
CUBEKIT_DEVICE StepPair<First, Second> InTurn(const First& first, const Second& second) {
    return {first, second};
}

/// Runs its step `times` times, which is 0 or 1.
template <class Step>
struct OptionalStep {
    static constexpr StepsUse kUse = Step::kUse;

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run(const Place<Ops>& at) const {
        for (uint16_t i = 0; i < times; ++i) {
            step.template Run<kPhase>(at);
        }
    }

    Step step;
    uint16_t times;
};

template <class Step>
CUBEKIT_DEVICE OptionalStep<Step> OnlyIf(bool condition, const Step& step) {
    return {step, TimesIf(condition)};
}

/// It only names a register as the value, and may ask for slots that its node uses before or after all pieces.
template <uint32_t kValue, uint32_t kSlots = 0>
struct IdleStep {
    static constexpr StepsUse kUse{kValue, 0, false, kSlots};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE static void Run(const Place<Ops>& /*at*/) {}
};

template <uint32_t kOut>
struct NumberStep {
    static constexpr StepsUse kUse{kOut, kOut + 1, true};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run([[maybe_unused]] const Place<Ops>& at) const {
        if constexpr (kPhase == Phase::BeginStrip) {
            at.v.Duplicate(at.registers[kOut], number);
        }
    }

    float number;
};

template <class Operation, uint32_t kOut, uint32_t... kArguments>
struct OperationStep {
    static constexpr StepsUse kUse{kOut, kOut + 1};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run([[maybe_unused]] const Place<Ops>& at) const {
        if constexpr (kPhase == Phase::Row) {
            operation(at.v, at.registers[kOut], at.registers[kArguments]...);
        }
    }

    Operation operation;
};

enum class Transfer : uint8_t { Load, LoadOne, Store };

/// Rows of elements in UB. If `kType` is None, `type` says what they are.
template <DataType kType>
struct UbRows {
    template <Transfer kTransfer, class Ops>
    CUBEKIT_DEVICE void Move(const Ops& v, const typename Ops::Value& value, uint32_t index) const {
        if constexpr (kType != DataType::None) {
            MoveAs<kTransfer, kType>(v, value, index);
        } else {
#define CUBEKIT_ROW(name)                                            \
    for (uint16_t i = 0; i < TimesIf(type == DataType::name); ++i) { \
        MoveAs<kTransfer, DataType::name>(v, value, index);          \
    }
            CUBEKIT_GRAPH_TYPES(CUBEKIT_ROW)
#undef CUBEKIT_ROW
        }
    }

    UbPointer<uint8_t> bytes;
    uint32_t pitch;  ///< In elements.
    DataType type = kType;

private:
    template <Transfer kTransfer, DataType kElement, class Ops>
    CUBEKIT_DEVICE void MoveAs(const Ops& v, const typename Ops::Value& value, uint32_t index) const {
        const auto element = reinterpret_cast<UbPointer<ElementOf<kElement>>>(bytes) + index;
        if constexpr (kTransfer == Transfer::Load) {
            v.Load(value, element);
        } else if constexpr (kTransfer == Transfer::LoadOne) {
            v.LoadOne(value, element);
        } else {
            v.Store(element, value);
        }
    }
};

/// A value that is the same in all rows is loaded once for each strip.
template <DataType kType, uint32_t kOut, bool kVariesByRow = true, bool kVariesByColumn = true>
struct LoadStep {
    static constexpr StepsUse kUse{kOut, kOut + 1, !kVariesByRow};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run([[maybe_unused]] const Place<Ops>& at) const {
        if constexpr (kPhase == (kVariesByRow ? Phase::Row : Phase::BeginStrip)) {
            constexpr Transfer kTransfer = kVariesByColumn ? Transfer::Load : Transfer::LoadOne;
            from.template Move<kTransfer>(at.v, at.registers[kOut],
                                          at.row * from.pitch + (kVariesByColumn ? at.column : 0));
        }
    }

    UbRows<kType> from;
};

template <DataType kType, uint32_t kValue>
struct StoreStep {
    static constexpr StepsUse kUse{kValue};

    template <Phase kPhase, class Ops>
    CUBEKIT_DEVICE void Run([[maybe_unused]] const Place<Ops>& at) const {
        if constexpr (kPhase == Phase::Row) {
            to.template Move<Transfer::Store>(at.v, at.registers[kValue], at.row * to.pitch + at.column);
        }
    }

    UbRows<kType> to;
};

template <class Ops, class Steps>
CUBEKIT_DEVICE void RunSteps(const Steps& steps, const Piece& piece) {
    const uint16_t strips = StepsFor(piece.columns);
    const auto rows = static_cast<uint16_t>(piece.rows);
    uint32_t columnsLeft = piece.columns;
    CUBEKIT_VECTOR_FUNCTION {
        Ops v;
        const typename Ops::Value registers[Steps::kUse.end];
        for (uint16_t strip = 0; strip < strips; ++strip) {
            const uint32_t column = strip * kFloatLanes;
            v.TakeLanes(columnsLeft);
            steps.template Run<Phase::BeginStrip>(Place<Ops>{v, registers, 0, column});
            for (uint16_t row = 0; row < rows; ++row) {
                steps.template Run<Phase::Row>(Place<Ops>{v, registers, row, column});
            }
            steps.template Run<Phase::EndStrip>(Place<Ops>{v, registers, 0, column});
        }
    }
}

}  // namespace cubekit::detail
