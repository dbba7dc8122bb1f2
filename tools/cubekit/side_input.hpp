// The files of the operands beside A and B: a bias, a residual, scales and zero points.
#pragma once

#include <cstdint>
#include <string>

#include "cubekit/host/matrix.hpp"
#include "tools/cubekit/matrix_file.hpp"

namespace cubekit::tool {

/// bfloat16 often travels as its bits, in 16-bit integers. numpy has no int4, so that travels in int8. A small float
/// travels as its bits, in uint8 or in opaque bytes.
bool HoldsType(const NpyHeader& header, DataType type);

/// Reads a file of any order and type as dense values of `to`, in C order. `from` is the type of its elements.
void ReadDense(const InputFile& file, DataType from, DataType to, uint8_t* data);

/// Members throw InputError.
class SideInput {
public:
    /// A raw file is taken to hold `rawType`. With `takesBits`, 16-bit integers are the bits of bfloat16. If
    /// `rawType` is a small float, bytes are its bits.
    SideInput(const std::string& flag, const std::string& path, DataType rawType, bool takesBits);

    const InputFile& File() const { return file_; }
    DataType Type() const { return type_; }
    uint64_t Elements() const;

    /// Checks that it holds one matrix of that shape, or one for each of `count` groups. Returns the elements from one
    /// group's to the next, which is 0 if they share one. `what` is its name in a message.
    uint64_t Expect(const char* what, MatrixShape shape, uint32_t count) const;

    /// `to` is the file's type, or a floating one. A file of a single value gives `count` copies of it.
    void ReadInto(DataType to, uint8_t* data, uint64_t count) const;

private:
    InputFile file_;
    DataType type_;
};

}  // namespace cubekit::tool
