// A prologue for any kernel: the vector cores convert A, B or both to NZ, and the kernel then reads that.
#pragma once

#include <cstdint>
#include <type_traits>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/tile/vector_nd2nz.hpp"

namespace cubekit {

/// The problem that the kernel behind the prologue is planned for.
constexpr Problem WithNzInputs(Problem problem, bool convertsA, bool convertsB) {
    problem.a = convertsA ? Storage{problem.a.type, problem.a.transposed, 0, Format::Nz} : problem.a;
    problem.b = convertsB ? Storage{problem.b.type, problem.b.transposed, 0, Format::Nz} : problem.b;
    return problem;
}

namespace detail {

/// No rows, if the operand is left as it is.
struct NzConversion {
    CUBEKIT_HOST_DEVICE NzConversion(Side side, const Storage& stored, const Problem& planned) {
        const uint32_t height = side == Side::A ? planned.shape.m : planned.shape.k;
        const uint32_t width = side == Side::A ? planned.shape.k : planned.shape.n;
        rows = stored.format == StorageOf(side, planned).format ? 0 : stored.transposed ? width : height;
        rowBytes = BytesOf(stored.type, stored.transposed ? height : width);
        pitchBytes = BytesOf(stored.type, PitchOf(stored, height, width));
    }

    CUBEKIT_HOST_DEVICE uint64_t Bytes() const { return NzBytes(rows, rowBytes); }

    uint32_t rows;
    uint64_t rowBytes;
    uint64_t pitchBytes;
};

}  // namespace detail

/// The prologue's workspace, for operands that lie as `a` and `b` say.
CUBEKIT_HOST_DEVICE uint64_t Nd2NzBytes(const Storage& a, const Storage& b, const Problem& planned) {
    return detail::NzConversion(detail::Side::A, a, planned).Bytes() +
           detail::NzConversion(detail::Side::B, b, planned).Bytes();
}

/// An operand is converted if it is ND in memory and NZ in the plan.
template <class Kernel>
class Nd2NzPrologue {
public:
    using ArchTag = typename Kernel::ArchTag;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;
    static_assert(ArchTag::kValue.isSeparated,
                  "cubekit: a coupled chip converts with enVecND2NZ, and needs no prologue");

    struct Arguments {
        typename Kernel::Params kernel;  ///< With the addresses of the operands as they are.
        Storage a{};                     ///< How they lie there.
        Storage b{};
        GM_ADDR workspace = nullptr;
    };
    using Params = Arguments;

    CUBEKIT_HOST_DEVICE static uint64_t GetWorkspaceSize(const Arguments& arguments) {
        return Nd2NzBytes(arguments.a, arguments.b, arguments.kernel.plan.problem);
    }

    /// Host code: the first rule that a launch would break.
    static Status Check(const Arguments& arguments, const Chip& chip) {
        const Problem& planned = arguments.kernel.plan.problem;
        Problem stored = planned;
        stored.a = arguments.a;
        stored.b = arguments.b;
        const Problem expected =
            WithNzInputs(stored, planned.a.format != stored.a.format, planned.b.format != stored.b.format);
        const auto agrees = [](const Storage& x, const Storage& y) {
            return x.type == y.type && x.transposed == y.transposed && x.pitch == y.pitch && x.format == y.format;
        };
        Switches switches = arguments.kernel.plan.switches;
        switches.intrinsicsCheck = true;  // The vector cores take any pitch.
        return detail::FirstRefusal(
            {Kernel::Check(arguments.kernel, chip), detail::ValidateProblem(stored, switches, chip.architecture),
             detail::FirstBreach({{!agrees(expected.a, planned.a), {Rule::PrologueStorage, {}, Field::a}},
                                  {!agrees(expected.b, planned.b), {Rule::PrologueStorage, {}, Field::b}},
                                  {arguments.workspace == nullptr && GetWorkspaceSize(arguments) != 0,
                                   {Rule::Workspace, {GetWorkspaceSize(arguments), 0}}}})});
    }

    static uint32_t Blocks(const Arguments& arguments) { return Kernel::Blocks(arguments.kernel); }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const {
        const detail::NzConversion a(detail::Side::A, arguments.a, arguments.kernel.plan.problem);
        const detail::NzConversion b(detail::Side::B, arguments.b, arguments.kernel.plan.problem);
        typename Kernel::Params params = arguments.kernel;
        params.a = a.Bytes() != 0 ? arguments.workspace : params.a;
        params.b = b.Bytes() != 0 ? arguments.workspace + a.Bytes() : params.b;
        if ASCEND_IS_AIV {
            AscendC::InitSocState();
            CoreResources resources;
            Nd2NzConverter converter(resources);
            converter.Convert(params.a, arguments.kernel.a, a.rows, a.rowBytes, a.pitchBytes);
            converter.Convert(params.b, arguments.kernel.b, b.rows, b.rowBytes, b.pitchBytes);
            AscendC::SyncAll();
            AscendC::NotifyEvent<PIPE_MTE3>(kConvertedFlag);
        } else {
            AscendC::WaitEvent(kConvertedFlag);
        }
        Kernel{}(params);
    }

private:
    static constexpr uint16_t kConvertedFlag = 4;
};

}  // namespace cubekit
