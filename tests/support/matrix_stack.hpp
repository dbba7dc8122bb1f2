// Several random matrices of one shape, for a batch or for groups.
#pragma once

#include "tests/support/product_case.hpp"

namespace cubekit::test {

/// `count` matrices whose stored rows follow one another.
template <class T>
struct Stack {
    Stack(MatrixShape extent, uint32_t matrices, std::mt19937* random, bool isTransposed = false, uint32_t slack = 2)
        : shape(extent),
          count(matrices),
          transposed(isTransposed),
          whole({shape.rows * (transposed ? 1 : count), shape.columns * (transposed ? count : 1)}, transposed, slack) {
        random != nullptr ? whole.Randomise(*random) : void();
    }

    MatrixView<T> View() const { return Stacked(whole.View(), count); }

    double Value(uint32_t group, uint32_t row, uint32_t column) const {
        group = count == 1 ? 0 : group;
        return transposed ? whole.Value(row, group * shape.columns + column)
                          : whole.Value(group * shape.rows + row, column);
    }

    MatrixShape shape;
    uint32_t count;
    bool transposed;
    StoredMatrix<T> whole;
};

}  // namespace cubekit::test
