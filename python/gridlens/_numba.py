"""Has Numba compile a kernel to PTX, which needs no GPU, and gives its parts their Python names."""

import ast
import contextlib
import inspect
import linecache
import re
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

from ._kernel import Kernel

# The oldest that gridlens runs on, so that the code suits any GPU and the CPU engine.
_CAPABILITY = (7, 5)


def numba_kernel(kernel: Any, arguments: Sequence[Any], folder: Path, *, checks_axes: bool = False) -> Kernel:
    """`arguments` are NumPy arrays and numbers. With `checks_axes`, an index past its axis raises."""
    function = kernel.py_func
    name = re.sub(r"\W", "_", function.__name__, flags=re.ASCII)
    source = _source_file(function, folder)
    main, *called = _compiled(kernel, arguments, checks_axes)

    entry = re.search(r"\.entry (\S+)\(", main)
    assert entry is not None
    main = main.replace(entry[1], _symbol(name) + "v")
    main = _with_shared_arrays_named(main, function)
    # An exception only leaves a number for the host to find, and the thread ends.
    main = re.sub(r"(mov\.\w+\s+%\w+, \w+__errcode__;\s[^}]*?)atom\.cas[^;]*;", r"\1trap;", main, count=1)
    own_file = re.escape(Path(function.__code__.co_filename).name)
    main = re.sub(
        rf'(\.file\s+\d+ )"(.*/)?{own_file}"', lambda found: f'{found[1]}"{Path(source).name}"', main
    )
    (folder / "kernel.ptx").write_text(
        "".join([main, *(_as_library(ptx, number) for number, ptx in enumerate(called))]), encoding="utf-8"
    )
    keys = {"source": source, "numba_ptx": "kernel.ptx"}
    return Kernel(name, list(inspect.signature(function).parameters), keys)


def _compiled(kernel: Any, arguments: Sequence[Any], checks_axes: bool) -> list[str]:
    from numba import cuda, typeof
    from numba.cuda.core.callconv import error_models

    # To call a device function, Numba asks what kind of GPU there is.
    device = SimpleNamespace(compute_capability=_CAPABILITY)
    pretence = mock.patch("numba.cuda.dispatcher.get_current_device", return_value=device)
    # Variables have names only with debug=True, which must not also make a division by zero raise.
    errors = error_models["python" if kernel.targetoptions.get("debug") else "numpy"]
    with (
        contextlib.nullcontext() if cuda.is_available() else pretence,
        mock.patch.dict(error_models, python=errors),
        mock.patch("numba.cuda.target.CUDATargetContext.enable_boundscheck", checks_axes),
    ):
        modules, _ = cuda.compile_all(
            kernel.py_func,
            tuple(typeof(argument) for argument in arguments),
            debug=True,
            opt=False,
            device=False,
            fastmath=kernel.targetoptions.get("fastmath", False),
            cc=_CAPABILITY,
            abi="numba",
            output="ptx",
        )
    return list(modules)


def _source_file(function: Callable[..., Any], folder: Path) -> str:
    """A notebook's cell is in no file, so it gets one."""
    file = function.__code__.co_filename
    if Path(file).is_file():
        return str(Path(file).absolute())
    (folder / "cell.py").write_text("".join(linecache.getlines(file)), encoding="utf-8")
    return "cell.py"


def _symbol(name: str) -> str:
    """As C++ would mangle it, so that it clashes with no word of PTX."""
    return f"_Z{len(name)}{name}"


def _with_shared_arrays_named(ptx: str, function: Callable[..., Any]) -> str:
    """Numba numbers them in the order of the source."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, SyntaxError):
        return ptx
    assignments = sorted(
        (node for node in ast.walk(tree) if isinstance(node, ast.Assign)), key=lambda n: n.lineno
    )
    names = [
        ast.unparse(node.targets[0])
        for node in assignments
        if isinstance(node.value, ast.Call) and ast.unparse(node.value.func).endswith("shared.array")
    ]
    numbers = sorted({int(number) for number in re.findall(r"\b_cudapy_smem_(\d+)", ptx)})
    if len(set(names)) != len(numbers) or not all(name.isidentifier() and name.isascii() for name in names):
        return ptx
    symbols = dict(zip(numbers, names, strict=False))
    return re.sub(r"\b_cudapy_smem_(\d+)", lambda found: _symbol(symbols[int(found[1])]), ptx)


def _as_library(ptx: str, number: int) -> str:
    """A device function's module, to follow the kernel's. Its code counts as the line that calls it."""
    ptx = re.sub(r"\.section\s+\.debug\w+\s*\{.*?\}", "", ptx, flags=re.DOTALL)
    ptx = re.sub(r"^\s*\.(version|target|address_size|file|loc)\b.*$", "", ptx, flags=re.MULTILINE)
    return ptx.replace("$L__", f"$L{number}__")
