"""The %%gridlens cell magic."""

import shlex
import tempfile
from pathlib import Path
from typing import Any

from ._report import Report, make_report


def check_cell(line: str, cell: str) -> Report:
    """%%gridlens [FLAG ...] [-- ARGUMENT ...]: checks the cell as `gridlens --check --run` would."""
    with tempfile.TemporaryDirectory(prefix="gridlens-") as scratch:
        source = Path(scratch) / "cell.cu"
        # The empty line stands for the magic's own, so that lines have the numbers of the cell.
        source.write_text(f"\n{cell}", encoding="utf-8")
        # In the notebook's folder, where the program's data and headers are.
        report = make_report(["-I.", "--run", str(source), *shlex.split(line)], Path(scratch), Path.cwd())
    printed, _, _ = report.text.partition(f"{report.verdict.upper():5} {source}")
    print(printed, end="")
    return report


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext gridlens` calls."""
    shell.register_magic_function(check_cell, "cell", "gridlens")
