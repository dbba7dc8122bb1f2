"""Test Ascend C kernels and operators on an emulated Ascend NPU. docs/python.md is the manual."""

from ._arrays import unwritten, workspace
from ._comparison import MismatchError, Writer, assert_close
from ._core import VERSION as __version__
from ._errors import CompileError, Finding, KernelError, KernelWarning, OperatorError
from ._kernels import Kernel, Kernels, Launch, compile
from ._library import attention, matmul
from ._operators import Operator, OperatorRun, operator
from ._profiling import Profile, Tuning, profile, tune
from ._settings import Chip, chips, current_chip, settings
from ._sweeps import SweepError, sizes, sweep

__all__ = [
    "Chip",
    "CompileError",
    "Finding",
    "Kernel",
    "KernelError",
    "KernelWarning",
    "Kernels",
    "Launch",
    "MismatchError",
    "Operator",
    "OperatorError",
    "OperatorRun",
    "Profile",
    "SweepError",
    "Tuning",
    "Writer",
    "__version__",
    "assert_close",
    "attention",
    "chips",
    "compile",
    "current_chip",
    "matmul",
    "operator",
    "profile",
    "settings",
    "sizes",
    "sweep",
    "tune",
    "unwritten",
    "workspace",
]

# So that a traceback says cubekit.KernelError.
for _error in (CompileError, KernelError, KernelWarning, MismatchError, OperatorError, SweepError):
    _error.__module__ = __name__
