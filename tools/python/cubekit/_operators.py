"""An operator's folder as a function."""

import contextlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from . import _arrays, _comparison, _core, _errors, _programs, _settings
from ._arrays import DTYPES, Array
from ._errors import OperatorError
from ._programs import Defines, PathLike
from ._settings import Chip

# Where the vendor's names are not numpy's. What numpy lacks comes as its bits.
_OUTPUT_DTYPES = {
    "float8_e8m0": DTYPES["e8m0"],
    "float4_e2m1": DTYPES["e2m1"],
    "float4_e1m2": DTYPES["u8"],
    "hifloat8": DTYPES["u8"],
    "uint1": DTYPES["u8"],
    "complex32": DTYPES["u32"],
}


@dataclass(frozen=True)
class OperatorRun:
    """What the operator's host side chose, and what its kernel wrote."""

    outputs: dict[str, Any]
    """In the order of the definition. An output that is a list of tensors is a list here."""
    tiling: dict[str, Any]
    """By field, such as "matmul.baseM", as the kernel read it."""
    tiling_key: int
    blocks: int
    workspace_bytes: int
    _record: _core.Record = field(repr=False)


@contextlib.contextmanager
def _refusals_as_errors() -> Iterator[None]:
    try:
        yield
    except _core.RefusalError as refusal:
        raise OperatorError(str(refusal)) from None


def _attribute_text(value: Any) -> str:
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_attribute_text, value))}]"
    return str(value)


def _type_name(dtype: Any) -> str:
    """A text may also be one of the tool's names, such as "bf16" or "hif8"."""
    return dtype if isinstance(dtype, str) else _arrays.dtype_of(dtype).name


def _number(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _result_array(type_name: str, shape: Sequence[int], data: bytearray) -> Array:
    array = np.frombuffer(data, _OUTPUT_DTYPES.get(type_name, type_name)).reshape(shape)
    if array.dtype in _arrays.NIBBLES:
        array.view(np.uint8)[...] &= 15
    return array


class Operator:
    """Call it with its inputs, by position or by name, and with its attributes by name.

    It returns the output, or a tuple of several, with None for an absent one. They are tensors if an input is. An
    output with an input's name is that input, which changes in place.
    """

    def __init__(
        self, folder: Path, name: str, flags: list[str], chip: Chip | None, opbase: str, instrument: bool | None
    ) -> None:
        __tracebackhide__ = True
        self._options = (name, flags, opbase, instrument)
        self._folder = str(folder)
        self._chip = chip
        self._opened: dict[str, _core.OperatorFolder] = {}
        with _refusals_as_errors():
            needed = _settings.chip_named(_core.chip_for(self._folder))
        if chip is None and needed != _settings.chips()[0]:  # It serves the 950 alone.
            given = _settings.environment_chip()
            self._chip = given if given is not None and given.architecture == needed.architecture else needed
        self.name = self._open().name()

    def _open(self) -> _core.OperatorFolder:
        """The host side is loaded for its chip and its settings."""
        settings = _settings.settings_on(_settings.chip_of_build(self._chip))
        variables = {name: value for name, value in os.environ.items() if name.startswith("CUBEKIT_")}
        key = json.dumps([settings, variables], sort_keys=True)
        if key not in self._opened:
            with _refusals_as_errors():
                opened = _core.open_operator(self._folder, settings, _programs.COMPILER, *self._options)
            is_first = not self._opened
            self._opened[key] = opened
            unlinked = [f"no source defines {function}; a call of it will fail" for function in opened.unlinked()]
            for warning in unlinked + opened.warnings() if is_first else []:
                _errors.warn(warning)
        return self._opened[key]

    def __call__(self, /, *inputs: Any, **keywords: Any) -> Any:
        __tracebackhide__ = True
        outputs = tuple(self.run(*inputs, **keywords).outputs.values())
        return outputs[0] if len(outputs) == 1 else outputs

    def run(self, /, *inputs: Any, **keywords: Any) -> OperatorRun:
        """The same call, with the tiling too.

        Both also take `output_shapes`, `dtypes` and `formats`, each by a tensor's name, and `deterministic`.
        """
        __tracebackhide__ = True
        return self._run(inputs, keywords, is_timed=False)

    def _run(self, inputs: Sequence[Any], keywords: dict[str, Any], is_timed: bool) -> OperatorRun:
        __tracebackhide__ = True
        opened = self._open()
        parameters = opened.parameters()
        # The operator's own names come first.
        own = {name for name, _, _ in parameters}
        output_shapes, dtypes, formats, deterministic = (
            (None if name in own else keywords.pop(name, None)) or {}
            for name in ("output_shapes", "dtypes", "formats", "deterministic")
        )
        given, attributes = self._sort_arguments(parameters, inputs, keywords)
        types = {name: _type_name(dtype) for name, dtype in dtypes.items()}
        arrays = [(name, _arrays.dense(_arrays.view_of(item, name))) for name in given for item in given[name]]
        rows = [(name, _arrays.tensor_row(array)) for name, array in arrays]
        shapes = [
            (name, [int(extent) for extent in shape])
            for name, value in output_shapes.items()
            for shape in (value if len(value) > 0 and isinstance(value[0], Sequence) else [value])
        ]
        with _refusals_as_errors():
            record, tensors, fields, key, blocks, workspace_bytes, warnings = opened.run(
                rows, attributes, shapes, list(types.items()), list(formats.items()), bool(deterministic), is_timed
            )

        wants_tensors = any(_arrays.is_tensor(item) for items in given.values() for item in items)
        results: dict[str, list[Any]] = {name: [] for name, role, _ in parameters if role == "output"}
        for name, type_name, shape, data, device in tensors:
            if name not in results:
                continue
            array = _result_array(type_name, shape, data)
            if name in given:
                result = given[name][len(results[name])]
                target = _arrays.view_of(result, name)
                if not target.flags.writeable:
                    raise ValueError(f"{name} is read-only, and {self.name} changes it in place")
                np.copyto(target, array.view(target.dtype.newbyteorder("=")))
                array = target
            else:
                result = _arrays.as_result(array, wants_tensors)
            if device != 0 and array.flags.c_contiguous:
                _comparison.note_visit(result, _core.address_of(array), array.nbytes, device, record)
            results[name].append(result)
        for warning in warnings:
            _errors.warn(warning)
        _errors.report(record)
        outputs = {
            name: results[name] if is_list else next(iter(results[name]), None)
            for name, role, is_list in parameters
            if role == "output"
        }
        tiling = {
            name: list(map(_number, texts)) if is_array else _number(texts[0]) for name, texts, is_array in fields
        }
        return OperatorRun(outputs, tiling, key, blocks, workspace_bytes, record)

    def _sort_arguments(
        self, parameters: Sequence[tuple[str, str, bool]], inputs: Sequence[Any], keywords: Mapping[str, Any]
    ) -> tuple[dict[str, list[Any]], list[tuple[str, str]]]:
        """The tensors of each input that is there, and the attributes as text."""
        names = [name for name, role, _ in parameters if role == "input"]
        attributes = [name for name, role, _ in parameters if role == "attribute"]
        if len(inputs) > len(names):
            raise TypeError(
                f"{self.name} has the inputs {', '.join(names)}, and was given {len(inputs)}; attributes go by name"
            )
        values = dict(zip(names, inputs, strict=False))
        for name, value in keywords.items():
            if name in values:
                raise TypeError(f"{self.name} was given {name} twice")
            if name not in names + attributes:
                raise TypeError(f"{self.name} has no input or attribute {name}; it has {', '.join(names + attributes)}")
            values[name] = value
        lists = {name for name, _, is_list in parameters if is_list}
        given = {
            name: list(value) if name in lists and isinstance(value, list | tuple) else [value]
            for name in names
            if (value := values.get(name)) is not None
        }
        return given, [(name, _attribute_text(values[name])) for name in attributes if values.get(name) is not None]

    def __repr__(self) -> str:
        return "\n".join([f"operator {self.name}", *self._open().signature()])


def operator(
    folder: PathLike,
    *,
    name: str = "",
    defines: Defines = (),
    include_dirs: PathLike | Iterable[PathLike] = (),
    chip: str | Chip | None = None,
    instrument: bool | None = None,
    opbase: PathLike = "",
) -> Operator:
    """Builds the host side of a folder with op_host and op_kernel, as `cubekit op` does. Raises OperatorError.

    The kernel is built when a call needs it, for that call's types and key. `instrument` is on where it can be had.
    """
    __tracebackhide__ = True
    if not Path(folder).is_dir():
        raise FileNotFoundError(f"there is no folder {os.fspath(folder)!r}")
    flags = _programs.preprocessor_flags(defines, include_dirs)
    own = None if chip is None else _settings.chip_named(chip)
    return Operator(Path(folder).absolute(), name, flags, own, str(opbase and Path(opbase).absolute()), instrument)
