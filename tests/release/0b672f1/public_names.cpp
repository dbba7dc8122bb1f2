// The public include paths of the release, and every name that they declare.
#include <cubekit/arch/architecture.hpp>
#include <cubekit/arch/chip.hpp>
#include <cubekit/arch/kernel_type.hpp>
#include <cubekit/base/data_type.hpp>
#include <cubekit/block/block_mmad.hpp>
#include <cubekit/block/operand_source.hpp>
#include <cubekit/config/buffer_use.hpp>
#include <cubekit/config/conversion.hpp>
#include <cubekit/config/cube_tiling.hpp>
#include <cubekit/config/get_mm_config.hpp>
#include <cubekit/config/matmul_config.hpp>
#include <cubekit/config/plan.hpp>
#include <cubekit/config/presets.hpp>
#include <cubekit/config/schedule.hpp>
#include <cubekit/config/status.hpp>
#include <cubekit/config/status_text.hpp>
#include <cubekit/config/switches.hpp>
#include <cubekit/config/validate_object.hpp>
#include <cubekit/config/validator.hpp>
#include <cubekit/cubekit.hpp>
#include <cubekit/epilogue/activation.hpp>
#include <cubekit/epilogue/block_epilogue.hpp>
#include <cubekit/epilogue/compute_nodes.hpp>
#include <cubekit/epilogue/gate_node.hpp>
#include <cubekit/epilogue/graph.hpp>
#include <cubekit/epilogue/memory_nodes.hpp>
#include <cubekit/epilogue/operations.hpp>
#include <cubekit/epilogue/reduction_node.hpp>
#include <cubekit/epilogue/vector_ops.hpp>
#include <cubekit/epilogue/visit.hpp>
#include <cubekit/epilogue/visitor_epilogue.hpp>
#include <cubekit/host/current_chip.hpp>
#include <cubekit/host/device.hpp>
#include <cubekit/host/explain.hpp>
#include <cubekit/host/format.hpp>
#include <cubekit/host/gemm.hpp>
#include <cubekit/host/gemm_options.hpp>
#include <cubekit/host/launch.hpp>
#include <cubekit/host/matrix.hpp>
#include <cubekit/host/workspace.hpp>
#include <cubekit/kernel/basic_matmul.hpp>
#include <cubekit/kernel/matmul/matmul_client.hpp>
#include <cubekit/kernel/matmul/matmul_impl.hpp>
#include <cubekit/kernel/matmul/matmul_type.hpp>
#include <cubekit/kernel/matmul/static_tiling.hpp>
#include <cubekit/kernel/mixed_matmul.hpp>
#include <cubekit/kernel/nd2nz_prologue.hpp>
#include <cubekit/kernel/visitor_matmul.hpp>
#include <cubekit/layout/element.hpp>
#include <cubekit/layout/fractal.hpp>
#include <cubekit/layout/global_matrix.hpp>
#include <cubekit/scheduler/swizzle_scheduler.hpp>
#include <cubekit/scheduler/work_scheduler.hpp>
#include <cubekit/testing/emulation.hpp>
#include <cubekit/testing/matchers.hpp>
#include <cubekit/tile/core_resources.hpp>
#include <cubekit/tile/vector_nd2nz.hpp>
#include <cubekit/tile/vector_to_l1.hpp>
#include <cubekit/tile/widener.hpp>
#include <cubekit/tiler/cube_tiler.hpp>
#include <cubekit/tiler/kernel_choice.hpp>
#include <cubekit/tiler/tiler.hpp>

#include "acl/acl.h"
#include "acl/acl_base.h"
#include "ascendc/host_api/tiling/template_argument.h"
#include "cpu_debug_launch.h"
#include "cubekit_operator.h"
#include "exe_graph/runtime/tiling_context.h"
#include "kernel_operator.h"
#include "kernel_operator_list_tensor_intf.h"
#include "kernel_tiling/kernel_tiling.h"
#include "lib/matmul/bmm_tiling.h"
#include "lib/matmul/matmul_intf.h"
#include "lib/matmul/matmul_tiling.h"
#include "lib/matmul_intf.h"
#include "opdev/bfloat16.h"
#include "opdev/fp16_t.h"
#include "register/tilingdata_base.h"
#include "tikicpulib.h"
#include "tiling/matmul_tiling_types.h"
#include "tiling/platform/platform_ascendc.h"
#include "tiling/tiling_api.h"
#include "utils/debug/asc_printf.h"

// NOLINTBEGIN(misc-unused-using-decls)
namespace released_library {
using cubekit::Abs, cubekit::Acc, cubekit::AccumulatorOf, cubekit::AccumulatorTile, cubekit::AccumulatorType,
    cubekit::Activate, cubekit::Activation, cubekit::AddressOf, cubekit::All, cubekit::Along, cubekit::AntiQuant,
    cubekit::Apply, cubekit::Architecture, cubekit::Atlas310P, cubekit::AtlasA2, cubekit::Axpby, cubekit::BasicMatmul,
    cubekit::BasicMatmulTlaVisitor, cubekit::BatchMode, cubekit::BatchOutMode, cubekit::BitsOf, cubekit::BlockElements,
    cubekit::BlockEpilogue, cubekit::BlockMmad, cubekit::BufferBytes, cubekit::BufferUse, cubekit::BytesOf,
    cubekit::CFG_DYNAMIC, cubekit::CFG_IBSHARE_NORM, cubekit::CFG_MDL, cubekit::CFG_NORM, cubekit::CastTo,
    cubekit::Chip, cubekit::ChooseKernel, cubekit::Clamp, cubekit::ConvertNdToNz, cubekit::CopyInCallback,
    cubekit::CopyOutCallback, cubekit::CoreResources, cubekit::CubeFormat, cubekit::CubeTiled,
    cubekit::CubeTilingRequest, cubekit::CurrentChip, cubekit::DYNAMIC, cubekit::DataCopyOutParams, cubekit::DataType,
    cubekit::DecompressionMode, cubekit::DefaultArch, cubekit::DefaultMatmul, cubekit::DefaultMixedMatmul,
    cubekit::Device, cubekit::DeviceError, cubekit::EpilogueGraph, cubekit::EpilogueStore, cubekit::EpilogueVisitor,
    cubekit::Exp, cubekit::Explain, cubekit::Expression, cubekit::Field, cubekit::FindChip, cubekit::FirstHalf,
    cubekit::Format, cubekit::Gelu, cubekit::GeluTanh, cubekit::Gemm, cubekit::GemmCoord, cubekit::GemmOptions,
    cubekit::GetBasicConfig, cubekit::GetIBShareNormConfig, cubekit::GetMDLConfig, cubekit::GetMMConfig,
    cubekit::GetMatmulApiTiling, cubekit::GetNormalConfig, cubekit::GetSpecialMDLConfig, cubekit::GlobalMatrix,
    cubekit::GraphOperand, cubekit::GroupList, cubekit::GroupedAlongK, cubekit::GroupedAlongM, cubekit::Grouping,
    cubekit::Groups, cubekit::ITERATE_MODE_ALL, cubekit::ITERATE_MODE_BATCH, cubekit::ITERATE_MODE_DEFAULT,
    cubekit::ITERATE_MODE_NORMAL, cubekit::ITERATE_MODE_N_BATCH, cubekit::IsFloating, cubekit::IterateMode,
    cubekit::IterateOrder, cubekit::KSplit, cubekit::KernelChoice, cubekit::KernelRequest, cubekit::KernelType,
    cubekit::Launch, cubekit::LaunchBody, cubekit::LaunchKernel, cubekit::LaunchShape, cubekit::LayoutMode,
    cubekit::LeakyRelu, cubekit::Let, cubekit::Ln, cubekit::Load, cubekit::LocalMatrix, cubekit::MM_CFG_BB,
    cubekit::MULTI_BATCH, cubekit::MakeCubeTiling, cubekit::MakePlan, cubekit::MatmulApiStaticTiling,
    cubekit::MatmulBatchParams, cubekit::MatmulBiasParams, cubekit::MatmulCallBackFunc, cubekit::MatmulClient,
    cubekit::MatmulConfig, cubekit::MatmulConfigMode, cubekit::MatmulFuncParams, cubekit::MatmulImpl,
    cubekit::MatmulPolicy, cubekit::MatmulQuantParams, cubekit::MatmulShapeParams, cubekit::MatmulTemplate,
    cubekit::MatmulType, cubekit::Matrix, cubekit::MatrixIn, cubekit::MatrixLayout, cubekit::MatrixShape,
    cubekit::MatrixType, cubekit::MatrixView, cubekit::Maximum, cubekit::Minimum, cubekit::MixedMatmul,
    cubekit::NBuffer33MatmulPolicy, cubekit::NameOf, cubekit::NamedKernel, cubekit::Nd2Nz, cubekit::Nd2NzBytes,
    cubekit::Nd2NzConverter, cubekit::Nd2NzPrologue, cubekit::NzBytes, cubekit::OperandSource, cubekit::Order,
    cubekit::OwnCopies, cubekit::PerColumn, cubekit::PerRow, cubekit::PerTensor, cubekit::PitchOf, cubekit::Plan,
    cubekit::PlanRequest, cubekit::Planned, cubekit::Preload, cubekit::Problem, cubekit::QuantWord,
    cubekit::Quantisation, cubekit::Quantize, cubekit::ReduceAll, cubekit::ReduceEachColumn, cubekit::ReduceEachRow,
    cubekit::Reduction, cubekit::Relu, cubekit::Resident, cubekit::Rule, cubekit::SINGLE_BATCH, cubekit::Schedule,
    cubekit::ScheduleType, cubekit::SecondHalf, cubekit::Sigmoid, cubekit::Silu, cubekit::SparseMatmulType,
    cubekit::Sqrt, cubekit::Stacked, cubekit::Status, cubekit::Storage, cubekit::Store, cubekit::StoreOptions,
    cubekit::Stream, cubekit::Strided, cubekit::SwiGlu, cubekit::Switches, cubekit::Swizzle, cubekit::SwizzleDirection,
    cubekit::SwizzleScheduler, cubekit::Synchronize, cubekit::TCubeTiling, cubekit::Tanh, cubekit::Task,
    cubekit::TilePolicy, cubekit::Tiling, cubekit::ToString, cubekit::Transposed, cubekit::TrianLowerMatmulPolicy,
    cubekit::TrianUpperMatmulPolicy, cubekit::UbBudget, cubekit::Validate, cubekit::Values, cubekit::Var,
    cubekit::VectorOps, cubekit::VisitorAccLoad, cubekit::VisitorAuxLoad, cubekit::VisitorAuxStore,
    cubekit::VisitorBroadcast, cubekit::VisitorCompute, cubekit::VisitorHalf, cubekit::VisitorLet,
    cubekit::VisitorMatmul, cubekit::VisitorReduction, cubekit::VisitorScalar, cubekit::VisitorSequence,
    cubekit::WeightScale, cubekit::WithNzInputs, cubekit::WorkScheduler, cubekit::Workspace, cubekit::kAccumulatorBytes,
    cubekit::kBlockBytes, cubekit::kChips, cubekit::kDataTypeOf, cubekit::kFractalBytes, cubekit::kFractalRows,
    cubekit::kIsExpression, cubekit::kMaxCoupledPitch, cubekit::kMaxCubeCores, cubekit::kMaxExtent, cubekit::kMaxGroups,
    cubekit::kMaxMmadExtent, cubekit::kMaxNd2NzPitch, cubekit::kMaxPitch, cubekit::kMaxSlices, cubekit::kMaxVectorCores,
    cubekit::kSelfOrderingFractals;
}
namespace released_op {
using cubekit::op::Abs, cubekit::op::Activate, cubekit::op::Add, cubekit::op::Adds, cubekit::op::Div, cubekit::op::Exp,
    cubekit::op::Gelu, cubekit::op::GeluTanh, cubekit::op::LeakyRelu, cubekit::op::Ln, cubekit::op::Max,
    cubekit::op::Maxs, cubekit::op::Min, cubekit::op::Mins, cubekit::op::Mul, cubekit::op::Muls,
    cubekit::op::OverOnePlusExp, cubekit::op::Polynomial, cubekit::op::Relu, cubekit::op::RoundTo, cubekit::op::Sigmoid,
    cubekit::op::Silu, cubekit::op::Sqrt, cubekit::op::Sub, cubekit::op::Tanh, cubekit::op::kGateFloor;
}
namespace released_testing {
using cubekit::testing::ChipNamed, cubekit::testing::Emulation, cubekit::testing::EnvironmentSettings,
    cubekit::testing::Finding, cubekit::testing::FindingKind, cubekit::testing::HasFinding,
    cubekit::testing::HasNoErrors, cubekit::testing::HasNoFindings, cubekit::testing::HasOnlyFinding,
    cubekit::testing::HostIsa, cubekit::testing::Instruction, cubekit::testing::InstructionFilter,
    cubekit::testing::InstructionObserver, cubekit::testing::IsFinding, cubekit::testing::NameOf,
    cubekit::testing::PrintTo, cubekit::testing::Settings, cubekit::testing::Severity, cubekit::testing::ToJson,
    cubekit::testing::ToString;
}
// NOLINTEND(misc-unused-using-decls)
