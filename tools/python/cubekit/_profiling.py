"""Modelled times: of a compiled kernel, of an operator, and of the library's kernels, which can also be tuned."""

import functools
import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _core, _library, _programs, _settings
from ._kernels import Launch
from ._library import Request
from ._operators import Operator
from ._programs import PathLike
from ._settings import Chip


class Profile:
    """The modelled time of one launch. A notebook shows its timeline, and `print` its slowest lines."""

    def __init__(
        self, report: dict[str, Any], text: Callable[[], str], svg: Callable[[], str], trace: Callable[[], str]
    ) -> None:
        self.report = report
        """All the keys of docs/profiling.md."""
        self._text, self._svg, self._trace = map(functools.cache, (text, svg, trace))

    @property
    def microseconds(self) -> float:
        return float(self.report["modelled_us"])

    @property
    def bottleneck(self) -> str:
        """The busiest pipe."""
        return str(self.report["bottleneck"])

    @property
    def pipes(self) -> dict[str, float]:
        """The microseconds for which each was busy."""
        return dict(self.report["pipes_us"])

    @property
    def lines(self) -> list[dict[str, Any]]:
        """What each line of the source costs, the most promising first."""
        return list(self.report["lines"])

    def save(self, path: PathLike) -> None:
        """Writes the timeline: as a picture if the name ends in .svg, and for Perfetto if it ends in .json."""
        text = {".svg": self._svg, ".json": self._trace}.get(Path(path).suffix.lower())
        if text is None:
            raise ValueError(f"a timeline is saved as .svg or .json, and {Path(path).name!r} is neither")
        Path(path).write_text(text(), encoding="utf-8")

    def _repr_svg_(self) -> str:
        return self._svg()

    def __str__(self) -> str:
        return self._text().rstrip()

    def __repr__(self) -> str:
        return f"<profile: {self.microseconds:.2f} us, modelled; the bottleneck is {self.bottleneck}>"


class Tuning(Profile):
    """The profile of a search's winner."""

    @property
    def ranking(self) -> list[dict[str, Any]]:
        """The best that were tried, the fastest first, each with `modelled_us`, `kernel` and `tiling`."""
        return list(self.report["ranking"])


def _profile_of(record: _core.Record) -> Profile:
    timed = record.profile
    if timed is None:
        raise ValueError("the call made no launch that can be timed")
    return Profile(json.loads(timed.json()), timed.text, timed.svg, timed.trace)


class _Command:
    """A run of the tool, which works on shapes alone. In a process of its own, a long search ends at once on Ctrl-C."""

    def __init__(self, name: str, request: Request, chip: str | Chip | None) -> None:
        given = _settings.overrides.get()
        self._words = [name, f"--soc={(_settings.chip_named(chip or _settings.current_chip())).name}", *request.flags]
        for setting in ("l2", "megahertz", "hbm", "threads"):
            if setting in given and not any(flag.startswith(f"--{setting}=") for flag in request.flags):
                self._words.append(f"--{setting}={given[setting]}")
        self._files = {flag: (_library.npy_header(array), array.nbytes) for flag, array in request.arrays.items()}

    def run(self, flags: list[str], trace_name: str = "") -> tuple[str, str]:
        """Its standard output, and its trace."""
        with tempfile.TemporaryDirectory() as folder:
            words = [_programs.TOOL, *self._words, *flags]
            for flag, (header, size) in self._files.items():
                path = Path(folder, f"<array>{flag}.npy")
                with path.open("wb") as file:
                    file.write(header)
                    file.truncate(len(header) + size)
                words.append(f"{flag}={path}")
            trace = Path(folder, trace_name)
            words += [f"--trace={trace}"] if trace_name else []
            done = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace", check=False)
            if done.returncode != 0:
                message = done.stderr.replace(folder, "").strip().removeprefix("cubekit: error: ")
                raise _library.refusal_for(message) if done.returncode == 2 else RuntimeError(message)
            return done.stdout, trace.read_text(encoding="utf-8") if trace_name else ""


def _command(name: str, work: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> _Command:
    chip = keywords.pop("chip", None)
    request = Request()
    out = {"out": keywords.pop("out", None)} if name == "tune" else {}
    if work is _library.matmul:
        request = _library.product_request(*arguments, **keywords)[0]
    elif work is _library.attention:
        request = _library.attention_request(*arguments, **keywords)
    elif work is None:
        request.add(keywords)
    else:
        known = "cubekit.matmul or cubekit.attention" + (", kernel[blocks] or an operator" if name == "profile" else "")
        raise TypeError(f"{name} takes {known}, and then its arguments; it was given {type(work).__name__}")
    request.add(out)
    return _Command(name, request, chip)


def _parts_of(command: _Command) -> tuple[dict[str, Any], Callable[[], str], Callable[[], str], Callable[[], str]]:
    """The text and the Perfetto trace take another run each, when they are asked for."""
    report, svg = command.run(["--json"], "timeline.svg")
    return json.loads(report), lambda: command.run([])[0], lambda: svg, lambda: command.run([], "timeline.json")[1]


def profile(work: Any = None, /, *arguments: Any, **keywords: Any) -> Profile:
    """Models the time of `work(*arguments, **keywords)` on the chip.

    `work` is `kernel[blocks]` or an operator, which also compute their results, or else `matmul` or `attention`, which
    do not. Without it, the keywords are the flags of `cubekit profile`, as in `profile(shape=(512, 512, 512))`.
    """
    __tracebackhide__ = True
    if isinstance(work, Launch):
        return _profile_of(work._run(arguments, keywords, is_timed=True))
    if isinstance(work, Operator):
        return _profile_of(work._run(arguments, keywords, is_timed=True)._record)
    return Profile(*_parts_of(_command("profile", work, arguments, keywords)))


def tune(work: Any = None, /, *arguments: Any, **keywords: Any) -> Tuning:
    """Searches for the library's kernel that is fastest under the model. It takes what `profile` does for the library.

    With `out=PATH` it writes a table, which `matmul(a, b, table=PATH)` reads.
    """
    __tracebackhide__ = True
    if "shapes" in keywords:
        raise TypeError("tune takes one problem; for a file of many, run `cubekit tune --shapes`")
    return Tuning(*_parts_of(_command("tune", work, arguments, keywords)))
