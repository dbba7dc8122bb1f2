// A prologue for any kernel: the vector cores convert A, B or both to NZ, and the kernel then reads that. They also
// widen a B of quantised weights to A's type, and two int4 operands to int8 on a chip that multiplies no int4.
#pragma once

#include <cstdint>

#include "cubekit/arch/kernel_type.hpp"
#include "cubekit/config/validator.hpp"
#include "cubekit/kernel/prologue.hpp"
#include "cubekit/pipeline/nd2nz_converter.hpp"
#include "cubekit/scheduler/group_walk.hpp"

namespace cubekit {

/// An operand is converted if it is ND in memory and NZ in the plan, or has a wider type there.
template <class Kernel>
class Nd2NzPrologue {
public:
    using ArchTag = typename Kernel::ArchTag;
    static constexpr KernelType kKernelType = KernelType::MixAic1To2;
    static_assert(ArchTag::kValue.abilities.mixedKernels,
                  "cubekit: a coupled chip converts with enVecND2NZ, and needs no prologue");

    struct Arguments {
        typename Kernel::Params kernel;  ///< With the addresses of the operands as they are.
        Storage a{};                     ///< How they lie there.
        Storage b{};
        GM_ADDR workspace = nullptr;
        WeightScale weights{};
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
            detail::WidensBoth(stored.a.type, stored.b.type, chip.architecture)
                ? WithWidenedInputs(stored, DataType::I8)
                : WithNzInputs(stored, planned.a.format != stored.a.format, planned.b.format != stored.b.format);
        const bool isScalable = IsFloating(planned.b.type) && stored.b.type != planned.b.type;
        if (const Status status = Kernel::Check(arguments.kernel, chip); !status) {
            return status;
        }
        return detail::FirstRefusal(
            {detail::ValidateConverted(stored, chip.architecture),
             {!detail::IsSameStorage(expected.a, planned.a), {Rule::PrologueStorage, {}, Field::a}},
             {!detail::IsSameStorage(expected.b, planned.b), {Rule::PrologueStorage, {}, Field::b}},
             {!isScalable && !arguments.weights.IsIdentity(), {Rule::StrayWeightScale, {}, Field::b}},
             {arguments.workspace == nullptr && GetWorkspaceSize(arguments) != 0,
              {Rule::Workspace, {GetWorkspaceSize(arguments), 0}}}});
    }

    static uint32_t Blocks(const Arguments& arguments) { return Kernel::Blocks(arguments.kernel); }

    static bool NeedsVectorCores(const Arguments& arguments) {
        if constexpr (detail::kMayDoWithoutVectorCores<Kernel>) {
            return GetWorkspaceSize(arguments) != 0 || Kernel::NeedsVectorCores(arguments.kernel);
        } else {
            return GetWorkspaceSize(arguments) != 0 || Kernel::kKernelType != KernelType::AicOnly;
        }
    }

    CUBEKIT_DEVICE void operator()(const Arguments& arguments) const {
        const uint64_t bytesA =
            detail::NzConversion(detail::Side::A, arguments.a, arguments.kernel.plan.problem).Bytes();
        const uint64_t bytes = GetWorkspaceSize(arguments);
        typename Kernel::Params params = arguments.kernel;
        params.a = bytesA != 0 ? arguments.workspace : params.a;
        params.b = bytes != bytesA ? arguments.workspace + bytesA : params.b;
        if (bytes != 0) {
            detail::RunPrologue([&](CoreResources& resources) { ConvertBoth(resources, arguments, params); });
        }
        Kernel{}(params);
    }

private:
    /// The weights of a group with no rows are left out.
    CUBEKIT_DEVICE static void ConvertBoth(CoreResources& resources, const Arguments& arguments,
                                           const typename Kernel::Params& converted) {
        const Problem& planned = converted.plan.problem;
        AscendC::InitSocState();
        Nd2NzConverter converter(resources);
        const detail::Widener widener(resources, Nd2NzConverter::kPieceBytes, arguments.b.type, planned.b.type,
                                      arguments.weights);
        for (uint32_t operand = 0; operand < 2; ++operand) {
            const bool isA = operand == 0;
            CUBEKIT_ON_HOST_BACKEND(converter.sourceName = isA ? "A" : "B"; converter.resultName = "workspace");
            const Storage& stored = isA ? arguments.a : arguments.b;
            const detail::NzConversion job(isA ? detail::Side::A : detail::Side::B, stored, planned);
            for (GroupWalk walk(planned); walk.Group() < job.matrices; walk.Advance()) {
                if (stored.groupStride != 0 && planned.groups.HasSizes() && walk.Size() == 0) {
                    continue;
                }
                Convert(converter, (isA ? converted.a : converted.b) + walk.Group() * job.matrixBytes,
                        (isA ? arguments.kernel.a : arguments.kernel.b) +
                            BytesOf(stored.type, walk.Group() * stored.groupStride),
                        job.extent, stored.type, planned.a.type, widener);
            }
        }
    }

    /// A source that is NZ already is only widened. Each of its strips is then taken as a narrow matrix in ND.
    CUBEKIT_DEVICE static void Convert(Nd2NzConverter& converter, GM_ADDR to, GM_ADDR from,
                                       const detail::StridedMatrix& extent, DataType stored, DataType planned,
                                       const detail::Widener& widener) {
        const bool isNz = extent.stripColumns != 0;
        const uint32_t rows = extent.StoredRows();
        const uint32_t columns = detail::AlignUp(extent.StoredColumns(), ElementsPerByte(stored));
        const uint32_t width = isNz ? extent.stripColumns : columns;
        for (uint32_t column = 0; column < columns; column += width) {
            converter.Convert(
                to + NzBytes(rows, BytesOf(planned, column)), from + BytesOf(stored, extent.StoredOffset(0, column)),
                rows, BytesOf(planned, detail::Min(width, columns - column)),
                BytesOf(stored, isNz ? width : extent.pitch), BitsOf(stored) != BitsOf(planned) ? &widener : nullptr);
        }
    }
};

}  // namespace cubekit
