"""The programs that the package brings, and the flags that it gives them."""

import os
import re
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TypeAlias, TypeVar

TOOL = str(Path(__file__).parent / "bin" / "cubekit")
COMPILER = str(Path(__file__).parent / "bin" / "cubekit-cc")

PathLike: TypeAlias = str | os.PathLike[str]
Defines: TypeAlias = Mapping[str, object] | Iterable[str] | str
_Item = TypeVar("_Item")


def listed(items: _Item | Iterable[_Item]) -> list[_Item]:
    """One text or path is a list of one, and not of its letters."""
    return [items] if isinstance(items, str) or not isinstance(items, Iterable) else list(items)


def preprocessor_flags(defines: Defines, include_dirs: PathLike | Iterable[PathLike]) -> list[str]:
    """The folders become absolute, since a build may come later, when the working folder is another."""
    if isinstance(defines, Mapping):
        defines = [
            name if value is None else f"{name}={int(value) if isinstance(value, bool) else value}"
            for name, value in defines.items()
        ]
    folders: list[PathLike] = listed(include_dirs)
    for folder in folders:
        if not Path(folder).is_dir():
            raise NotADirectoryError(f"include_dirs names {os.fspath(folder)!r}, which is not a folder")
    macros: list[str] = listed(defines)
    return [f"-D{macro}" for macro in macros] + [f"-I{Path(folder).absolute()}" for folder in folders]


def in_keywords(message: str) -> str:
    """A message of the tool, with its flags spelt as the keywords that stand for them here."""
    message = re.sub(r"(--[a-z0-9-]+) \S*<array>\S*?(?=[:;,]?(?:\s|$))", r"\1", message)
    message = re.sub(r"--soc\b", "--chip", message)
    return re.sub(r"(?<![\w-])--([a-z][a-z0-9-]*)", lambda flag: f"`{flag[1].replace('-', '_')}`", message)


def run_tool() -> None:
    os.execv(TOOL, ["cubekit", *sys.argv[1:]])


def run_compiler() -> None:
    os.execv(COMPILER, ["cubekit-cc", *sys.argv[1:]])
