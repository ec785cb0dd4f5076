"""Finds the gridlens program, and runs it."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path


class GridlensError(Exception):
    """The program could not even make a report. The message is its own."""


def program() -> Path:
    """The one in this package, unless GRIDLENS_PROGRAM names another."""
    return Path(os.environ.get("GRIDLENS_PROGRAM") or Path(__file__).parent / "bin" / "gridlens").absolute()


def run(arguments: Sequence[str], folder: Path | None = None) -> subprocess.CompletedProcess[str]:
    """What it wrote to either stream comes back as `stdout`."""
    return subprocess.run(
        [program(), *arguments],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
