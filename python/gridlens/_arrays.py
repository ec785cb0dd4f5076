"""Arrays as the buffers of a case, which lie in memory just as the arrays do."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_TYPE_NAMES = {"float16": "half", "float32": "float", "float64": "double", "bool": "uint8"}


def as_array(value: Any) -> Array:
    """On the host, with its strides. CuPy, Numba and PyTorch each have their own way there."""
    if hasattr(value, "detach"):
        value = value.detach()
    if not hasattr(value, "__cuda_array_interface__"):
        return np.asarray(value)
    fetch = next(getattr(value, name) for name in ("copy_to_host", "cpu", "get") if hasattr(value, name))
    dense = np.asarray(fetch())
    strides = value.__cuda_array_interface__.get("strides")
    if strides is None or dense.size == 0:
        return np.array(dense, order="C")
    steps = [(extent - 1) * stride for extent, stride in zip(dense.shape, strides, strict=True)]
    memory = np.zeros(sum(map(abs, steps)) + dense.itemsize, np.uint8)
    start = -sum(step for step in steps if step < 0)
    strided: Array = np.ndarray(dense.shape, dense.dtype, memory.data, start, strides)
    strided[...] = dense
    return strided


def address_of(given: Any, array: Array) -> int:
    """Where `array` starts, or if it is a copy of what was `given` on a device, where that does."""
    return int(getattr(given, "__cuda_array_interface__", array.__array_interface__)["data"][0])


def layout_of(array: Array) -> dict[str, str | int] | None:
    """The keys of a case that give a buffer these strides, or None if there are none."""
    if array.flags.c_contiguous:
        return {}
    for order, lines in (("row", array), ("column", array.swapaxes(-1, -2) if array.ndim > 1 else None)):
        if lines is None or lines.ndim < 2:
            continue
        if lines.flags.c_contiguous:
            return {"order": order}
        pitch = lines.strides[-2]
        due = [lines.itemsize, pitch]
        for extent in lines.shape[-2:0:-1]:
            due.append(due[-1] * extent)
        fits = all(
            extent == 1 or stride == wanted
            for extent, stride, wanted in zip(lines.shape, lines.strides, reversed(due), strict=True)
        )
        if fits and pitch > lines.shape[-1] * lines.itemsize and (order == "row" or array.ndim == 2):
            return {"order": order, "pitch_alignment": pitch}
    return None


def type_of(name: str, array: Array) -> str:
    if array.dtype.kind not in "biuf" and array.dtype.name != "bfloat16":
        raise TypeError(f"`{name}` holds {array.dtype}, and gridlens checks integers and reals")
    if not array.dtype.isnative:
        raise TypeError(
            f"`{name}` is big-endian, which a kernel would misread. Pass {name}.astype('{array.dtype.name}')."
        )
    return _TYPE_NAMES.get(array.dtype.name, array.dtype.name)
