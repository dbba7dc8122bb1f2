"""Builds a file of kernels through cubekit-cc, and finds them by name."""

import operator
import os
import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _core, _programs, _settings, _types
from ._errors import CompileError
from ._launching import Function
from ._programs import Defines, PathLike
from ._settings import Chip

_MAX_BLOCKS = 65535


class _Build:
    """One shared library, by the whole names of what it exports."""

    def __init__(self, path: str) -> None:
        self.functions: dict[str, list[Function]] = {}
        self.structs: dict[str, _types.Struct] = {}
        self.templates: set[str] = set()
        for kind, name, description, names, handle in reversed(_core.load(path)):
            name = name.removeprefix("::")
            if description is None:
                self.templates.add(name)
            elif kind == "kernel":
                self.functions.setdefault(name, []).append(Function(name, description, names, handle))
            elif description[0] == "struct" and description[5]:
                self.structs[name] = _types.Struct(description)


def _whole_name(name: str, known: Iterable[str]) -> str | None:
    """A name needs only as many of its namespaces as tell it from the others."""
    fitting = sorted(whole for whole in known if whole == name or whole.endswith("::" + name))
    if len(fitting) > 1 and name not in fitting:
        raise KeyError(f"{name} may be {' or '.join(fitting)}; say which, as in kernels[{fitting[0]!r}]")
    return name if name in fitting else next(iter(fitting), None)


class Kernels:
    """The kernels and the structs of one file, as attributes. `kernels["ns::Add<half>"]` takes any C++ name."""

    def __init__(self, path: Path, flags: Sequence[str], chip: Chip | None) -> None:
        self._path = path
        self._flags = list(flags)
        self._chip = chip
        self._builds: dict[tuple[int, str], _Build] = {}
        self._first = self._build_for(_settings.chip_of_build(chip), "")

    def _build_for(self, chip: Chip, instance: str) -> _Build:
        __tracebackhide__ = True
        key = (chip.architecture, instance)
        if key not in self._builds:
            # A header counts as a source too, and .cce keeps its own language.
            language = [] if self._path.suffix.lower() not in ("", ".h", ".hpp", ".hh", ".inl") else ["-x", "asc"]
            # From the root, the name cannot mean a function that `using namespace AscendC` brings, such as Add.
            exports = f"--export=::{instance}" if instance else "--export-kernels"
            arguments = [f"--npu-arch=dav-{chip.architecture}", exports, "-shared", "-fPIC", "-fvisibility=hidden"]
            arguments += [*language, str(self._path), "-x", "none", *self._flags]
            try:
                self._builds[key] = _Build(_core.build(_programs.COMPILER, arguments, instance or str(self._path)))
            except _core.RefusalError as refusal:
                raise CompileError(str(refusal)) from None
        return self._builds[key]

    def __getitem__(self, name: str) -> Any:
        __tracebackhide__ = True
        build = self._first
        if instance := re.fullmatch(r"\s*([\w:]+)\s*(<.*>)\s*", name):
            template = _whole_name(instance[1], build.templates)
            if template is not None:
                self._build_for(_settings.chip_of_build(self._chip), template + instance[2])
                return Kernel(self, template + instance[2], is_instance=True)
        elif whole := _whole_name(name, build.functions):
            return Kernel(self, whole, is_instance=False)
        elif whole := _whole_name(name, build.templates):
            raise KeyError(f"{name} is a template; name an instance of it, as in kernels['{whole}<half>']")
        elif whole := _whole_name(name, build.structs):
            return build.structs[whole]
        known = ", ".join([*build.functions, *(f"{template}<...>" for template in sorted(build.templates))])
        raise KeyError(f"{self._path.name} has no kernel or struct named {name}; its kernels are: {known or 'none'}")

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__") or "_first" not in self.__dict__:
            raise AttributeError(name)
        try:
            found = self.__dict__[name] = self[name]
        except KeyError as error:
            raise AttributeError(error.args[0]) from None
        return found

    def __dir__(self) -> list[str]:
        return sorted({name.rpartition("::")[2] for name in (*self._first.functions, *self._first.structs)})

    def __repr__(self) -> str:
        return f"<kernels of {self._path}: {', '.join(self._first.functions)}>"


class Kernel:
    """`kernel[blocks](arguments)` launches it, as `kernel<<<blocks>>>(arguments)` does."""

    def __init__(self, kernels: Kernels, name: str, is_instance: bool) -> None:
        self.name = name
        self._kernels = kernels
        self._instance = name if is_instance else ""

    def _overloads(self) -> tuple[list[Function], Chip]:
        __tracebackhide__ = True
        chip = _settings.chip_of_build(self._kernels._chip)
        functions = self._kernels._build_for(chip, self._instance).functions
        if self.name not in functions:
            raise CompileError(f"{self._kernels._path} has no kernel {self.name} when it is built for {chip.name}")
        return functions[self.name], chip

    def __getitem__(self, blocks: int) -> "Launch":
        try:
            count = operator.index(blocks)
        except TypeError:
            raise TypeError(f"{self.name}[...] takes the number of blocks, not {blocks!r}") from None
        if not 1 <= count <= _MAX_BLOCKS:
            raise ValueError(f"{self.name} is given {count} blocks, outside 1 to {_MAX_BLOCKS}")
        return Launch(self, count)

    def __call__(self, /, *_arguments: Any, **_keywords: Any) -> None:
        raise TypeError(f"give the number of blocks first, as in {self.name}[8](...)")

    def __repr__(self) -> str:
        return f"<kernel {' and '.join(map(str, self._overloads()[0]))}>"


class Launch:
    """A kernel with its number of blocks. Arguments go by position or by name, and `tiling_key` gives the key."""

    def __init__(self, kernel: Kernel, blocks: int) -> None:
        self.kernel = kernel
        self.blocks = blocks

    def __call__(self, /, *arguments: Any, **keywords: Any) -> None:
        __tracebackhide__ = True
        self._run(arguments, keywords, is_timed=False)

    def _run(self, arguments: Sequence[Any], keywords: Mapping[str, Any], is_timed: bool) -> _core.Record:
        """The first overload that takes the arguments is launched."""
        __tracebackhide__ = True
        overloads, chip = self.kernel._overloads()
        refusals: list[Exception] = []
        for function in overloads:
            named = dict(keywords)
            key = None if "tiling_key" in function.names else named.pop("tiling_key", None)
            if key is not None and not 0 <= (key := operator.index(key)) < 2**64:
                raise OverflowError(f"tiling_key is {key}, which is not a whole number of up to 64 bits")
            try:
                memory = function.bind(arguments, named)
            except (TypeError, OverflowError) as refusal:
                refusals.append(refusal)
            else:
                return function.launch(memory, self.blocks, key, _settings.settings_on(chip), is_timed)
        if len(refusals) == 1:
            raise refusals[0].with_traceback(None)
        raise TypeError("\n".join([f"no overload of {self.kernel.name} takes these arguments:", *map(str, refusals)]))


def compile(
    path: PathLike,
    *,
    defines: Defines = (),
    include_dirs: PathLike | Iterable[PathLike] = (),
    chip: str | Chip | None = None,
    instrument: bool = False,
    flags: str | Iterable[str] = (),
) -> Kernels:
    """Builds a file of Ascend C kernels. A build is kept until a file that went into it, or a flag, changes.

    Without `chip`, each launch runs on the current one, and the file is built for each architecture that is met.
    `instrument` lets the checker see the kernels' own C++, and `flags` go to cubekit-cc. Raises CompileError.
    """
    __tracebackhide__ = True
    source = Path(path).absolute()
    if not source.is_file():
        raise FileNotFoundError(f"there is no file {os.fspath(path)!r}")
    own = shlex.split(flags) if isinstance(flags, str) else [os.fspath(flag) for flag in flags]
    if any(flag.startswith(("--npu-arch", "--cce-aicore-arch")) for flag in own):
        raise ValueError("the architecture follows the chip; give chip= in place of that flag")
    words = [*_programs.preprocessor_flags(defines, include_dirs), *(["--instrument"] if instrument else []), *own]
    return Kernels(source, words, None if chip is None else _settings.chip_named(chip))
