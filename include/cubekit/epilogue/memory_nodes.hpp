// The nodes of a graph that load and store.
#pragma once

#include <cstdint>

#include "cubekit/base/call_site.hpp"
#include "cubekit/epilogue/visit.hpp"

namespace cubekit {

/// A row-major matrix in GM, as a node holds it.
struct GraphOperand {
    GM_ADDR data = nullptr;
    uint32_t rows = 0;
    uint32_t columns = 0;
    uint64_t pitch = 0;  ///< Elements; 0 means dense.
    DataType type = DataType::None;
    bool isRowMajor = true;
    uint64_t groupStride = 0;  ///< Elements from one group's matrix to the next.
    uint32_t matrices = 1;
    Format format = Format::Nd;  ///< Only a store that Fixpipe does by itself may be NZ.
    /// What findings call it, if Gemm has made the node for one of its own arguments.
    CUBEKIT_ON_HOST_BACKEND(const char* name = nullptr;)

    CUBEKIT_HOST_DEVICE uint64_t Pitch() const { return pitch != 0 ? pitch : columns; }
};

namespace detail {

/// A node whose type is None reads it from its operand, and is sized for the widest.
CUBEKIT_HOST_DEVICE constexpr uint32_t RoomFor(DataType type) { return type == DataType::None ? 4 : BitsOf(type) / 8; }

/// The values that widening or narrowing needs beside its result.
CUBEKIT_HOST_DEVICE constexpr uint32_t SparesFor(DataType type) {
    return type == DataType::None || BitsOf(type) == 8 ? 1 : 0;
}

inline Status CheckExtents(const GraphOperand& operand, uint32_t rows, uint32_t columns) {
    return FirstRefusal({
        {!operand.isRowMajor, {Rule::GraphLayout}},
        {operand.rows != rows, {Rule::GraphRows, {operand.rows, rows}}},
        {operand.columns != columns, {Rule::GraphColumns, {operand.columns, columns}}},
        {operand.Pitch() < columns || operand.Pitch() > kMaxPitch,
         {Rule::Pitch, {operand.Pitch(), columns, kMaxPitch}}},
        {operand.data == nullptr && rows != 0 && columns != 0, {Rule::NullOperand}},
    });
}

inline Status CheckMatrix(const GraphOperand& operand, uint32_t rows, uint32_t columns) {
    return IsGraphType(operand.type) ? CheckExtents(operand, rows, columns)
                                     : Status{Rule::GraphOperand, {static_cast<uint64_t>(operand.type)}};
}

inline Status CheckMatrixCount(uint32_t matrices, const Groups& groups, Field field = Field::None) {
    return matrices == 1 || matrices == groups.count ? Status{}
                                                     : Status{Rule::GroupCount, {matrices, groups.count}, field};
}

inline Status CheckOutputCount(const GraphOperand& out, const Groups& groups) {
    const bool isShared = groups.Results() > 1 && out.groupStride == 0 && out.rows != 0 && out.columns != 0;
    return isShared ? Status{Rule::SharedResult, {groups.count}} : CheckMatrixCount(out.matrices, groups);
}

/// A dense column counts as a row, since it may stand for one.
inline Region RegionOf(const GraphOperand& operand, DataType type) {
    const bool isColumn = operand.columns == 1 && operand.Pitch() == 1;
    const StridedMatrix matrix = isColumn ? StridedMatrix{1, operand.rows, operand.rows}
                                          : StridedMatrix{operand.rows, operand.columns, operand.Pitch()};
    return {reinterpret_cast<uint64_t>(operand.data), type, matrix, operand.matrices, operand.groupStride};
}

/// One row, or one dense column.
inline Status CheckVector(const GraphOperand& operand, uint32_t length) {
    return operand.columns == 1 && operand.rows != 1 && operand.Pitch() == 1 ? CheckMatrix(operand, length, 1)
                                                                             : CheckMatrix(operand, 1, length);
}

/// `kFollowsColumns` says that the operand has a column for each of the product's.
template <DataType kType, Access::Kind kKind, bool kFollowsColumns = true>
struct OperandNode : Node {
    static_assert(
        kType == DataType::None || IsGraphType(kType),
        "cubekit: a graph loads and stores float, half, bfloat16_t, int32_t, int8_t, uint8_t and 8-bit floats; "
        "StoreMx writes fp4");

    CUBEKIT_HOST_DEVICE DataType Type() const { return kType != DataType::None ? kType : operand.type; }
    CUBEKIT_DEVICE uint32_t Size() const { return BitsOf(Type()) / 8; }
    Status CheckGroups(const Groups& groups) const { return CheckMatrixCount(operand.matrices, groups); }

    /// Host code.
    template <class Use>
    void ListAccesses(const Use& use) const {
        use(Access{kKind, RegionOf(operand, Type())}, kFollowsColumns);
    }

    CUBEKIT_DEVICE GM_ADDR OfGroup(const Piece& piece) const {
        return operand.data + piece.group * operand.groupStride * Size();
    }

    CUBEKIT_DEVICE GM_ADDR At(const Piece& piece) const {
        return OfGroup(piece) + (piece.row * operand.Pitch() + piece.column) * Size();
    }

    CUBEKIT_DEVICE RowCopy RowsOf(const Piece& piece) const {
        return {piece.rows, piece.columns * Size(), operand.Pitch() * Size(), piece.Pitch() * Size()};
    }

    CUBEKIT_ON_HOST_BACKEND(const char* NameOr(const char* usual)
                                const { return operand.name != nullptr ? operand.name : usual; })

    GraphOperand operand;
};

/// Fills each row of a piece from `source`, whose blocks advance by the two strides along a row and from row to row.
CUBEKIT_DEVICE void Spread(const Values& out, const Values& source, const Piece& piece, uint16_t blockStride,
                           uint16_t rowStride) {
    const AscendC::CopyRepeatParams strides(1, blockStride, static_cast<uint16_t>(piece.Pitch() / kBlockFloats),
                                            rowStride);
    for (uint32_t column = 0; column < piece.columns; column += kRepeatFloats) {
        AscendC::Copy(out[column], source[column * blockStride], uint64_t{kRepeatFloats},
                      static_cast<uint8_t>(piece.rows), strides);
    }
    VectorOps::Finish();
}

/// Fills each row of a piece with its element of `vector`, or with the only one. `out` may be the vector.
CUBEKIT_DEVICE void SpreadOverRows(const Values& out, const Values& vector, const Values& spare, const Piece& piece,
                                   uint32_t length) {
    // Brcb makes a block of each element.
    AscendC::Brcb(spare, vector, static_cast<uint8_t>(CeilDiv(length, kBlockFloats)), {1, 8});
    VectorOps::Finish();
    Spread(out, spare, piece, 0, length == 1 ? 0 : 1);
}

}  // namespace detail

/// The product, with its bias if the kernel has one.
struct VisitorAccLoad : detail::Node {
    static constexpr detail::GraphCost kCost = detail::GraphCost{}.With(&detail::GraphCost::readsWholeProduct, true);
    CUBEKIT_DEVICE static detail::Value Evaluate(detail::Visit& visit) { return {visit.accumulator}; }
};

struct VisitorScalar : detail::Node {
    static constexpr detail::GraphCost kCost{{}, {}, 1};

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        const detail::Value value = visit.NewValue();
        VectorOps(visit.piece.Count()).Duplicate(value.data, number);
        return value;
    }

    float number;
};

/// An M x N matrix.
template <DataType kType>
struct VisitorAuxLoad : detail::OperandNode<kType, detail::Access::Kind::Read> {
    static constexpr detail::GraphCost kCost{{detail::RoomFor(kType)}, {}, 1 + detail::SparesFor(kType)};

    /// Lets the matrix be null, and then gives `number` in its place.
    [[nodiscard]] VisitorAuxLoad Or(float number) const { return {*this, this->operand.data == nullptr, number}; }

    Status Check(GemmCoord shape) const {
        return isAbsent ? Status{} : detail::CheckMatrix(this->operand, shape.m, shape.n);
    }

    CUBEKIT_DEVICE void Fetch(detail::Visit& visit) const {
        const detail::UbBytes staged = visit.TakeInput(detail::StagingCost{kCost.input});
        if (!isAbsent) {
            CUBEKIT_WORKS_ON("of Load");
            detail::LoadRows(staged, this->At(visit.piece), this->RowsOf(visit.piece));
        }
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        static_assert(detail::kIsOnTensors<kType>);
        const detail::UbBytes staged = visit.TakeInput(detail::StagingCost{kCost.input});
        return isAbsent ? VisitorScalar{{}, fallback}.Evaluate(visit)
                        : visit.Widened(staged, this->Type(), visit.piece.Count());
    }

    bool isAbsent = false;
    float fallback = 0;
};

/// The axis that a vector lies along. It is repeated along the others.
enum class Along : uint8_t { Columns, Rows, Neither };

/// A value for each column, for each row, or one for all.
template <DataType kType, Along kAlong>
struct VisitorBroadcast : detail::OperandNode<kType, detail::Access::Kind::Read, kAlong == Along::Columns> {
    static constexpr uint32_t kLongest = kAlong == Along::Columns ? detail::kMaxPieceColumns
                                         : kAlong == Along::Rows  ? 256
                                                                  : 32;
    static constexpr detail::GraphCost kCost{
        {0, kLongest* detail::RoomFor(kType)}, {}, kAlong == Along::Columns ? 2 : 3};

    Status Check(GemmCoord shape) const {
        return detail::CheckVector(this->operand, kAlong == Along::Columns ? shape.n
                                                  : kAlong == Along::Rows  ? shape.m
                                                                           : 1);
    }

    CUBEKIT_DEVICE void Fetch(detail::Visit& visit) const {
        const detail::Piece& piece = visit.piece;
        CUBEKIT_WORKS_ON(this->NameOr(kAlong == Along::Columns ? "of PerColumn"
                                      : kAlong == Along::Rows  ? "of PerRow"
                                                               : "of PerTensor"));
        const uint64_t first = kAlong == Along::Columns ? piece.column : kAlong == Along::Rows ? piece.row : 0;
        detail::LoadRows(visit.TakeInput(detail::StagingCost{kCost.input}), this->OfGroup(piece) + first * this->Size(),
                         {1, Length(piece) * this->Size(), 0, 0});
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        static_assert(detail::kIsOnTensors<kType>);
        const detail::Piece& piece = visit.piece;
        const detail::Value vector =
            visit.Widened(visit.TakeInput(detail::StagingCost{kCost.input}), this->Type(), Length(piece));
        const detail::Value value = visit.NewValue();
        if constexpr (kAlong == Along::Columns) {
            detail::Spread(value.data, vector.data, piece, 1, 0);
        } else {
            const detail::Value blocks = visit.NewValue();
            detail::SpreadOverRows(value.data, vector.data, blocks.data, piece, Length(piece));
            visit.Free(blocks);
        }
        visit.Free(vector);
        return value;
    }

private:
    CUBEKIT_DEVICE static uint32_t Length(const detail::Piece& piece) {
        return kAlong == Along::Columns ? piece.columns : kAlong == Along::Rows ? piece.rows : 1;
    }
};

/// Stores its child's value in an M x N matrix, and passes the value on as it was before rounding.
template <DataType kType, class Child>
struct VisitorAuxStore : detail::OperandNode<kType, detail::Access::Kind::Store> {
    static constexpr detail::StagingCost kStaging{detail::RoomFor(kType)};
    static constexpr detail::GraphCost kCost =
        detail::Then(Child::kCost, 1, {{}, kStaging, 2 * detail::SparesFor(kType)});

    Status Check(GemmCoord shape) const { return detail::CheckMatrix(this->operand, shape.m, shape.n); }

    Status CheckGroups(const Groups& groups) const { return detail::CheckOutputCount(this->operand, groups); }

    template <class Visitor>
    CUBEKIT_HOST_DEVICE void ForEachChild(const Visitor& visitor) const {
        visitor(child);
    }

    CUBEKIT_DEVICE detail::Value Evaluate(detail::Visit& visit) const {
        static_assert(detail::kIsOnTensors<kType>);
        const detail::Value value = child.Evaluate(visit);
        const detail::Value spare = this->Size() == 1 ? visit.NewValue() : detail::Value{};
        const detail::Value otherSpare = this->Size() == 1 ? visit.NewValue() : detail::Value{};
        VectorOps(visit.piece.Count())
            .Narrow(visit.TakeOutput(detail::StagingCost{kStaging}), value.data, this->Type(), spare.data,
                    otherSpare.data);
        visit.Free(spare);
        visit.Free(otherSpare);
        return value;
    }

    CUBEKIT_DEVICE void Flush(detail::Visit& visit) const {
        CUBEKIT_WORKS_ON(this->NameOr("of Store"));
        detail::StoreRows(this->At(visit.piece), visit.TakeOutput(detail::StagingCost{kStaging}),
                          this->RowsOf(visit.piece));
    }

    Child child;
};

/// The same, to a matrix that is named only when the epilogue is called.
template <DataType kType, class Child>
struct VisitorForward : VisitorAuxStore<kType, Child> {
    using Store = VisitorAuxStore<kType, Child>;
    static constexpr detail::GraphCost kCost = Store::kCost.With(&detail::GraphCost::forwarded, kType);

    Status Check(GemmCoord /*shape*/) const { return {}; }
    Status CheckGroups(const Groups& /*groups*/) const { return {}; }

    CUBEKIT_DEVICE void Flush(detail::Visit& visit) const {
        CUBEKIT_WORKS_ON("of Forward");
        detail::RowCopy rows = this->RowsOf(visit.piece);
        rows.gmPitch = visit.destination.Pitch();
        detail::StoreRows(visit.destination.Data().GetPhyAddr(0),
                          visit.TakeOutput(detail::StagingCost{Store::kStaging}), rows);
    }
};

}  // namespace cubekit
