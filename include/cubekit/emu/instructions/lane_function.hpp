// LaneFunction, and the accesses of a Grid.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "cubekit/emu/compute/rounding.hpp"
#include "cubekit/emu/instructions/lanes.hpp"
#include "cubekit/emu/isa/matrix_functions.hpp"

namespace cubekit::detail::emu {

/// Of any type but int4, which no such instruction takes.
inline Exact LoadExact(const uint8_t* base, uint64_t index, DataType type) {
    if (IsSmallFloat(type)) {
        return SmallToFloat(BitsOf(type) == 4 ? static_cast<uint8_t>(LoadNibble(base, index)) : base[index], type);
    }
    if (type == DataType::U64) {
        return static_cast<Exact>(LoadBits<uint64_t>(base + BytesOf(type, index)));
    }
    Exact value = 0;
    WithType<DataType::F32, DataType::F16, DataType::BF16, DataType::I8, DataType::U8, DataType::I16, DataType::U16,
             DataType::I32, DataType::U32, DataType::I64>(type, [&](auto known) {
        value = static_cast<Exact>(Element<known.value>::Load(base + BytesOf(known.value, index)));
    });
    return value;
}

/// The low bits of a whole number that has at most 64.
inline uint64_t WrappedOf(Exact value) {
    return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}

inline void StoreExact(uint8_t* base, uint64_t index, DataType type, Exact value, const Narrowing& how = {}) {
    if (IsSmallFloat(type)) {
        const uint8_t code = FloatToSmall(static_cast<float>(value), type, how);
        if (BitsOf(type) == 4) {
            StoreNibble(base, index, code);
        } else {
            base[index] = code;
        }
    } else if (IsFloating(type)) {
        const bool isSingle = type == DataType::F32;
        const float near = isSingle ? static_cast<float>(value) : DoubleToFloatSticky(static_cast<double>(value));
        WithType<DataType::F32, DataType::F16, DataType::BF16>(type, [&](auto known) {
            Element<known.value>::Store(base + BytesOf(type, index),
                                        how.saturates && !isSingle ? Saturate(near, type) : near);
        });
    } else {
        const uint64_t bits =
            how.saturates ? static_cast<uint64_t>(RoundToIntegral(value, type, how.rounding, true)) : WrappedOf(value);
        std::memcpy(base + BytesOf(type, index), &bits, BytesOf(type));
    }
}

/// One value may lie anywhere, and any other operand starts a block.
inline void AddGrid(Description& description, const char* role, Use use, const Grid& grid, uint32_t rows,
                    uint32_t columns) {
    if (grid.type == DataType::None || rows == 0 || columns == 0) {
        return;
    }
    const bool isOneValue = grid.rowsPerValue == Grid::kAll && grid.columnsPerValue == Grid::kAll;
    const Pattern::Level byRow{grid.pitch != 0 ? (rows - 1) / grid.rowsPerValue + 1 : 1,
                               static_cast<int64_t>(BytesOf(grid.type, uint64_t{grid.pitch} * grid.spacing))};
    description.Add(role, use, grid.operand, {BytesOf(grid.type, grid.IndexOf(0, columns - 1) + 1), {byRow}},
                    isOneValue ? static_cast<uint32_t>(BytesOf(grid.type)) : 0);
}

inline void Describe(const LaneFunction& op, const Datapath& /*core*/, Description& description) {
    DataType widest = op.dst.type;
    for (const Grid& source : op.sources) {
        widest = BitsOf(source.type) > BitsOf(widest) ? source.type : widest;
        AddGrid(description, "src", Use::Read, source, op.rows, op.columns);
    }
    AddGrid(description, "dst", Use::Write, op.dst, op.rows, op.columns);
    DescribeVector(op.name, widest, uint64_t{op.rows} * op.columns * op.cost, description);
    description.resultType = op.dst.type;
}

inline void Execute(const LaneFunction& op, Datapath& core) {
    const Narrowing how{op.rounding, op.saturates, op.keepsFloat8Nan};
    for (uint32_t row = 0; row < op.rows; ++row) {
        for (uint32_t column = 0; column < op.columns; ++column) {
            Exact in[LaneFunction::kSources];
            std::transform(std::begin(op.sources), std::end(op.sources), in, [&](const Grid& source) {
                if (source.type != DataType::None) {
                    return LoadExact(core.Bytes(source.operand), source.IndexOf(row, column), source.type);
                }
                return source.addsIndex ? source.constant + source.IndexOf(row, column) : source.constant;
            });
            StoreExact(core.Bytes(op.dst.operand), op.dst.IndexOf(row, column), op.dst.type, op.function(in), how);
        }
    }
}

inline void Spread(const LaneFunction& op, Datapath& core, const Description& /*description*/) {
    for (uint32_t row = 0; row < op.rows; ++row) {
        for (uint32_t column = 0; column < op.columns; ++column) {
            const auto offsetIn = [&](const Grid& grid) { return grid.IndexOf(row, column) * BitsOf(grid.type) / 8; };
            const Grid* unread = nullptr;
            if (op.chooses) {
                const uint8_t* choices = core.Memory().Values(Space::Ub) + op.sources[0].operand.address;
                unread = &op.sources[choices[offsetIn(op.sources[0])] != 0 ? 2 : 1];
            }
            uint8_t origin = 0;
            for (const Grid& source : op.sources) {
                if (source.type != DataType::None && &source != unread) {
                    const uint8_t* shadow = core.Bytes(source.operand) + offsetIn(source);
                    origin = std::max(origin, *std::max_element(shadow, shadow + BytesOf(source.type)));
                }
            }
            std::memset(core.Bytes(op.dst.operand) + offsetIn(op.dst), origin, BytesOf(op.dst.type));
        }
    }
}

}  // namespace cubekit::detail::emu
