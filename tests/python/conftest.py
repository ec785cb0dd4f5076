import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
os.environ.setdefault("GRIDLENS_PROGRAM", str(ROOT / "build" / "gridlens"))


@pytest.fixture(scope="session")
def gridlens_command():
    def run(*arguments):
        command = [os.environ["GRIDLENS_PROGRAM"], "--engine", "cpu", *map(str, arguments)]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)

    return run
