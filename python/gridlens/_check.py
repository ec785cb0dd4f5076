"""check(): one launch, written as a case for the program."""

import json
import math
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ._arrays import Array, address_of, as_array, layout_of, type_of
from ._kernel import Kernel, cuda_kernel, raw_kernel
from ._numba import numba_kernel
from ._report import Report, make_report


def check(
    kernel: Any,
    grid: int | Sequence[int],
    block: int | Sequence[int],
    args: Sequence[Any],
    *,
    expect: Mapping[str, Any] | str | None = None,
    name: str | None = None,
    shared_bytes: int = 0,
    tolerance: float | None = None,
    flags: Sequence[str] = (),
    engine: Literal["auto", "cpu", "gpu"] = "auto",
) -> Report:
    """Runs one launch on copies of `args`, with every access checked.

    `kernel` is CUDA source or its path (with `name` if it has several kernels), a cupy.RawKernel,
    or a Numba cuda.jit function. `expect` gives the results as arrays, by the names of the kernel's
    parameters, or is a formula over those names, or "none" to ask for the accesses alone. `flags`
    are nvcc's.
    """
    values = [value if _is_number(value) or value is None else as_array(value) for value in args]
    with tempfile.TemporaryDirectory(prefix="gridlens-") as scratch:
        folder = Path(scratch)
        if isinstance(kernel, str | os.PathLike):
            chosen = cuda_kernel(kernel, name, _with_absolute_folders(flags), folder)
        elif hasattr(kernel, "py_func"):
            values = [_as_a_case_has_it(value) for value in values]
            chosen = numba_kernel(kernel, values, folder)
        elif hasattr(kernel, "code"):
            chosen = raw_kernel(kernel, args, _with_absolute_folders(flags), folder)
        else:
            raise TypeError("the kernel must be CUDA source, a path, a cupy.RawKernel or a cuda.jit function")
        if len(values) != len(chosen.parameters):
            raise TypeError(f"{chosen.name}({', '.join(chosen.parameters)}) is given {len(values)} arguments")

        case = _Case(chosen, folder)
        words = [case.argument(*one) for one in zip(chosen.parameters, args, values, strict=True)]
        shape = [_dim3(grid), _dim3(block), *([str(shared_bytes)] if shared_bytes else [])]
        case.keys["launch"] = f"{chosen.name}<<<{', '.join(shape)}>>>({', '.join(words)})"
        case.expect(expect)
        if tolerance is not None:
            case.keys["tolerance"] = float(tolerance)
        file = re.sub(r"\W.*", "", chosen.name.rpartition("::")[2]) + ".toml"
        (folder / file).write_text(case.text(), encoding="utf-8")
        report = make_report(["--engine", engine, file], folder)
        if report.findings or report.verdict == "error" or not hasattr(kernel, "py_func"):
            return report
        # An index can pass its axis, or a local array, and stay in memory that the thread may touch.
        # Numba's own test sees that, but says less about every other stray access, so it comes second.
        numba_kernel(kernel, values, folder, checks_axes=True)
        strict = make_report(["--engine", engine, file], folder)
        return strict if strict.findings else report


class _Case:
    def __init__(self, kernel: Kernel, folder: Path) -> None:
        self.kernel = kernel
        self.folder = folder
        self.keys: dict[str, Any] = dict(kernel.keys)
        self.sizes: dict[str, int] = {}
        self.numbers: dict[str, str] = {}
        """The other numbers among the arguments, as C spells them."""
        self.buffers: dict[str, dict[str, Any]] = {}
        self.names: dict[str, str] = {}
        """Of buffers, by the parameters that they are given to."""
        self.memories: list[tuple[int, Array, str]] = []

    def argument(self, parameter: str, given: Any, value: Any) -> str:
        """Returns what stands for it in the launch line."""
        word = _word_for(parameter)
        if value is None:
            return "nullptr"
        if not _is_number(value):
            self.names[parameter] = self._buffer(word, given, value)
            return self.names[parameter]
        if isinstance(value, int | np.integer) and not isinstance(value, bool) and 0 < int(value) < 2**31:
            self.sizes[word] = int(value)
            return word
        self.numbers[word] = _literal(value)
        return self.numbers[word]

    def _buffer(self, word: str, given: Any, array: Array) -> str:
        address = address_of(given, array)
        for other_address, other, name in self.memories:
            same_view = (other.shape, other.strides, other.dtype) == (array.shape, array.strides, array.dtype)
            if address == other_address and same_view:
                return name
            if np.shares_memory(array, other):
                raise ValueError(f"`{word}` and `{name}` overlap in memory, which gridlens cannot follow")
        self.memories.append((address, array, word))
        layout = layout_of(array)
        if layout is None:
            raise ValueError(
                f"`{word}` has the strides {array.strides}, but a kernel gets only its start and would "
                f"read the elements between. Pass np.ascontiguousarray({word})."
            )
        self.buffers[word] = {
            "shape": ", ".join(map(str, array.shape or (1,))),
            "type": type_of(word, array),
            **layout,
            "file": self._saved(word, array),
        }
        return word

    def _saved(self, stem: str, array: Array) -> str:
        np.save(self.folder / f"{stem}.npy", np.atleast_1d(array))
        return f"{stem}.npy"

    def expect(self, expect: Mapping[str, Any] | str | None) -> None:
        if isinstance(expect, str):
            known = {**self.names, **{word: f"({number})" for word, number in self.numbers.items()}}
            # Names in brackets are indices.
            self.keys["expect"] = re.sub(r"\[[^]]*]|\w+", lambda found: known.get(found[0], found[0]), expect)
            return
        if not isinstance(expect, Mapping | None):
            raise TypeError('say which parameter is expected to hold that, as in expect={"c": array}')
        for parameter, values in (expect or {}).items():
            if parameter not in self.names:
                raise KeyError(f"expect names `{parameter}`, but the arrays are {', '.join(self.names)}")
            name = self.names[parameter]
            self.buffers[name]["expected"] = self._saved(f"{name}.expected", as_array(values))

    def text(self) -> str:
        """TOML, whose strings and lists are JSON's."""
        tables = {"": self.keys, "[sizes]": self.sizes}
        tables |= {f"[buffers.{name}]": keys for name, keys in self.buffers.items()} or {"[buffers]": {}}
        return "".join(
            f"{heading}\n"
            + "".join(f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in keys.items())
            for heading, keys in tables.items()
        )


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.number | np.bool_)


def _as_a_case_has_it(value: Any) -> Any:
    """A kernel that is told the strides does the same on a dense copy."""
    return (
        np.ascontiguousarray(value) if isinstance(value, np.ndarray) and layout_of(value) is None else value
    )


def _word_for(parameter: str) -> str:
    """A name that a launch line can have. Python's names may be C's types, or have any letter."""
    word = re.sub(r"\W", lambda found: f"_{ord(found[0]):x}", parameter, flags=re.ASCII)
    return (
        f"{word}_" if word in ("half", "int", "float", "double", "long", "short", "char", "const") else word
    )


def _literal(value: Any) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, int | np.integer):
        return f"{value}ull" if int(value) >= 2**63 else str(value)
    if not math.isfinite(value):
        raise ValueError(f"a launch line cannot say {value}")
    return repr(float(value))


def _dim3(extents: int | Sequence[int]) -> str:
    if np.asarray(extents).dtype.kind not in "iu":
        raise TypeError(f"a grid and a block have whole extents, unlike {extents}. Divide with //.")
    return f"dim3({', '.join(str(int(extent)) for extent in np.atleast_1d(extents))})"


def _with_absolute_folders(flags: Sequence[str]) -> list[str]:
    """The program runs in a folder of its own."""
    made: list[str] = []
    for flag in flags:
        if made and made[-1] == "-I":
            made.append(os.path.abspath(flag))
        else:
            made.append(f"-I{os.path.abspath(flag[2:])}" if flag.startswith("-I") and flag != "-I" else flag)
    return made
