"""The manual's notebook, in a real kernel."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
# Its function is in no file.
NUMBA_CELL = """
from numba import cuda

@cuda.jit
def double(x):
    x[cuda.grid(1)] *= 2

print(gridlens.check(double, 1, 8, (np.ones(5),), expect="x[i] = 2 * x[i]"))
"""


def test_the_notebook_runs(monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "python"))
    notebook = nbformat.read(ROOT / "docs" / "notebook.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(NUMBA_CELL))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    _, program, view, copy, numba = (cell.outputs for cell in notebook.cells if cell.cell_type == "code")

    assert program[0].text == "c[0] = 3\n"
    assert "cell.cu:19" in program[1].data["text/plain"]
    assert "(n + 31) / 32" in program[1].data["text/plain"]
    assert 'srcdoc="&lt;!doctype html&gt;' in program[1].data["text/html"]
    assert "`a` lies column by column" in view[0].data["text/plain"]
    assert copy[0].data["text/plain"] == "'pass'"
    assert "out-of-bounds-write  cell.py:5" in numba[-1].text
    assert "5 | x[cuda.grid(1)] *= 2" in numba[-1].text
    assert not list(tmp_path.iterdir())
