"""Findings, as exceptions and as warnings."""

import json
import sys
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from types import FrameType
from typing import Literal

from . import _core


@dataclass(frozen=True)
class Finding:
    """What the checker has to say about a launch. docs/checker.md describes the kinds."""

    text: str = field(repr=False)
    severity: Literal["warning", "error"]
    kind: str
    file: str
    line: int
    core: str
    message: str
    other_file: str = ""
    other_line: int = 0
    library_file: str = ""
    library_line: int = 0

    def __str__(self) -> str:
        return self.text


class KernelError(RuntimeError):
    """A launch has an error. `findings` holds all of the launch's, its warnings too."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.findings = list(findings)

    def __str__(self) -> str:
        return "\n".join(map(str, self.findings))


class KernelWarning(UserWarning):
    """`finding` is None for a warning about an operator's folder or its host side."""

    def __init__(self, cause: Finding | str) -> None:
        super().__init__(cause)
        self.finding = cause if isinstance(cause, Finding) else None


class CompileError(RuntimeError):
    """A kernel's source does not build. The text holds the compiler's messages."""


class OperatorError(RuntimeError):
    """An operator's folder does not build, or its host side refuses the call."""


# Each gets every finding.
collectors: list[list[Finding]] = []


def users_frame() -> tuple[FrameType, int]:
    """The innermost frame outside this package, and its stack level as the caller's `warnings.warn` counts."""
    frame, level = sys._getframe(1), 1
    while frame.f_back is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return frame, level


def warn(cause: Finding | str) -> None:
    warnings.warn(KernelWarning(cause), stacklevel=users_frame()[1])


def report(record: _core.Record) -> None:
    """Raises KernelError if the call has an error, and otherwise warns of each finding."""
    __tracebackhide__ = True
    findings = [Finding(text, **json.loads(fields)) for fields, text in record.findings()]
    for collector in collectors:
        collector.extend(findings)
    if any(finding.severity == "error" for finding in findings):
        raise KernelError(findings)
    for finding in findings:
        warn(finding)
