"""The kinds of kernel that check() takes, each brought to what a case needs."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ._program import GridlensError, run


@dataclass(frozen=True)
class Kernel:
    name: str
    parameters: Sequence[str]
    keys: dict[str, Any]
    """Those of the case: `source` and what goes with it."""
    types: Sequence[dict[str, Any]] = field(default_factory=list)
    """Of the parameters, as `--kernels` lists them. Empty for Numba."""


def cuda_kernel(
    source: str | os.PathLike[str], name: str | None, flags: Sequence[str], folder: Path
) -> Kernel:
    """`source` is a path, or else CUDA C++."""
    if isinstance(source, str) and "{" in source:
        (folder / "kernel.cu").write_text(source, encoding="utf-8")
        file = "kernel.cu"
    else:
        file = str(Path(source).resolve(strict=True))
    listed = run(["--kernels", *flags, "--", file, *([name] if name else [])], folder)
    if listed.returncode != 0:
        raise GridlensError(listed.stdout.strip())
    kernels = json.loads(listed.stdout)
    if len(kernels) != 1:
        names = ", ".join(kernel["name"] for kernel in kernels) or "none but templates, if any"
        raise ValueError(f"say which kernel to check, with name=. The source has: {names}")
    types = kernels[0]["parameters"]
    keys = {"source": file, "flags": list(flags)}
    return Kernel(name or kernels[0]["name"], [one["name"] for one in types], keys, types=types)


def raw_kernel(kernel: Any, arguments: Sequence[Any], flags: Sequence[str], folder: Path) -> Kernel:
    """A cupy.RawKernel. CuPy hands over a number's bytes as they are, where C++ would convert it."""
    import cupy

    if not kernel.code:
        raise ValueError("a kernel from a RawModule has no source: pass the module's code, with name=")
    headers = ["-I", str(Path(cupy.__file__).parent / "_core" / "include")] if "<cupy/" in kernel.code else []
    made = cuda_kernel(kernel.code, kernel.name, [*headers, *kernel.options, *flags], folder)
    for parameter, value in zip(made.types, arguments, strict=False):
        if parameter["kind"] not in ("integer", "real") or not np.isscalar(value):
            continue
        given = np.asarray(value).dtype
        is_real = parameter["kind"] == "real"
        fits = given.itemsize == parameter["bytes"] if is_real else given.itemsize >= parameter["bytes"]
        if not fits or is_real != (given.kind == "f"):
            wanted = f"np.{'float' if is_real else 'int'}{8 * parameter['bytes']}"
            raise TypeError(
                f"CuPy passes {value!r} as {given}, which the kernel would misread as "
                f"`{parameter['type']} {parameter['name']}`. Pass {wanted}({value!s})."
            )
    return made
