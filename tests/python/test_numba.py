"""Numba's kernels, which need no GPU here."""

import inspect

import numpy as np
import pytest
from numba import cuda, float32

import gridlens

TILE = 8
RANDOM = np.random.default_rng(2)
A = RANDOM.uniform(-1, 1, (13, 12)).astype(np.float32)
B = RANDOM.uniform(-1, 1, (12, 29)).astype(np.float32)


@cuda.jit(device=True)
def times(x, y):
    return x * y


def tiled_product(rounds_up, waits=True):
    @cuda.jit
    def product(a, b, c):
        a_tile = cuda.shared.array((TILE, TILE), float32)
        b_tile = cuda.shared.array((TILE, TILE), float32)
        col, row = cuda.grid(2)
        tx = cuda.threadIdx.x
        ty = cuda.threadIdx.y
        total = float32(0)
        for tile in range((a.shape[1] + rounds_up * (TILE - 1)) // TILE):
            k = tile * TILE
            a_tile[ty, tx] = a[row, k + tx] if row < a.shape[0] and k + tx < a.shape[1] else 0
            b_tile[ty, tx] = b[k + ty, col] if k + ty < b.shape[0] and col < b.shape[1] else 0
            cuda.syncthreads()
            for step in range(TILE):
                total += times(a_tile[ty, step], b_tile[step, tx])
            if waits:
                cuda.syncthreads()
        if row < c.shape[0] and col < c.shape[1]:
            c[row, col] = total

    return product


@cuda.jit
def scale(x, y, half):
    i = cuda.grid(1)
    y[i] = x[i] * half


@cuda.jit
def histogram(values, bins):
    for i in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        if values[i] >= bins.size:
            raise IndexError
        cuda.atomic.add(bins, values[i], 1)


def check_product(kernel, b=B, grid=(4, 2), expect="c[i,j] = a[i,k] * b[k,j]"):
    return gridlens.check(kernel, grid, (TILE, TILE), (A, b, np.zeros((13, 29), np.float32)), expect=expect)


def line_of(kernel, text):
    lines, first = inspect.getsourcelines(kernel.py_func)
    return first + next(index for index, line in enumerate(lines) if text in line)


@pytest.mark.parametrize("expect", ["c[i,j] = a[i,k] * b[k,j]", {"c": A @ B}])
def test_a_wrong_tile_count_is_found_and_its_fix_passes(expect):
    report = check_product(tiled_product(rounds_up=0), expect=expect)
    assert [(finding.kind, finding.count) for finding in report.findings] == [("wrong-value", 13 * 29)]
    assert "8..11" in report.causes[0].message
    assert line_of(tiled_product(0), "total +=") in report.causes[0].lines
    check_product(tiled_product(rounds_up=1), expect=expect).assert_passed()


def test_it_follows_any_strides():
    wide = np.zeros((24, 40), np.float32)
    wide[:12, :29] = B
    for b in (np.asfortranarray(B), wide[:12, :29], np.repeat(B, 2, axis=1)[:, ::2]):
        check_product(tiled_product(1), b).assert_passed()


def test_a_race_names_the_python_array_and_line():
    kernel = tiled_product(1, waits=False)
    races = [finding for finding in check_product(kernel).findings if finding.kind == "shared-race"]
    assert {race.buffer for race in races} == {"a_tile", "b_tile"}
    assert races[0].file == __file__
    assert races[0].line in (line_of(kernel, "a_tile[ty, tx] ="), line_of(kernel, "total +="))


def test_a_stray_store_names_its_line_and_variable():
    x = np.arange(10.0)
    report = gridlens.check(scale, 1, 16, (x, np.zeros(10), 0.5), expect={"y": x / 2})
    (stray,) = (finding for finding in report.findings if finding.kind == "out-of-bounds-write")
    assert (stray.buffer, stray.line) == ("y", line_of(scale, "y[i]"))
    assert "y[i] = x[i] * half" in report.text
    assert "which has `i` = 10" in report.causes[0].message


def test_a_short_grid_gets_its_launch():
    (cause,) = check_product(tiled_product(1), grid=(2, 4)).causes
    assert cause.proven
    assert cause.launch.endswith(">>>(a, b, c)")


def test_atomics_work_and_an_exception_is_a_finding():
    values = RANDOM.integers(0, 5, 100).astype(np.int32)
    expect = {"bins": np.bincount(values)}
    gridlens.check(histogram, 2, 32, (values, np.zeros(5, np.int32)), expect=expect).assert_passed()
    report = gridlens.check(histogram, 2, 32, (values, np.zeros(4, np.int32)), expect="none")
    assert [finding.kind for finding in report.findings] == ["assertion"]


def test_a_division_by_zero_is_infinite_and_an_atomic_maximum_no_exception():
    @cuda.jit
    def largest_inverse(x, largest):
        cuda.atomic.max(largest, 0, min(1 / x[cuda.grid(1)], 9.0))

    arguments = (np.arange(4.0), np.zeros(1))
    gridlens.check(largest_inverse, 1, 4, arguments, expect={"largest": [9.0]}).assert_passed()


@pytest.mark.parametrize(
    ("cells", "columns", "kinds"), [(4, 3, []), (5, 3, ["assertion"]), (4, 4, ["assertion"])]
)
def test_an_index_may_not_pass_its_own_axis(cells, columns, kinds):
    @cuda.jit
    def gather(x, y, cells, columns):
        kept = cuda.local.array(4, float32)
        for i in range(cells):
            kept[i] = x[0, columns - 1]
        y[0] = kept[0]

    report = gridlens.check(gather, 1, 1, (np.ones((2, 3)), np.zeros(1), cells, columns), expect="none")
    assert [finding.kind for finding in report.findings] == kinds
    assert all(finding.line == line_of(gather, "kept[i] =") for finding in report.findings)
