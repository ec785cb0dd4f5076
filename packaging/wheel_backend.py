"""scikit-build-core, with the compiler and libraries of environment.yml.

PyPI has few of them, so a build fetches them from conda-forge into a folder that it then removes.
The wheel needs none of them afterwards.
"""

import asyncio
import os
import tempfile
from pathlib import Path
from typing import Any

import rattler
import yaml
from scikit_build_core import build
from scikit_build_core.build import build_sdist, prepare_metadata_for_build_wheel

__all__ = ["build_sdist", "build_wheel", "prepare_metadata_for_build_wheel"]

# These are large, and only for the window or for the programs that gridlens checks.
_UNUSED = ("cutlass", "glad", "glfw", "libcublas-dev", "libcurand-dev", "libgl-devel", "libvulkan-headers")


async def _install_tools(prefix: Path) -> None:
    listed = yaml.safe_load(Path("environment.yml").read_text(encoding="utf-8"))["dependencies"]
    specs = [spec for spec in listed if spec.partition("=")[0] not in _UNUSED]
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)


def build_wheel(
    wheel_directory: str,
    config_settings: dict[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    with tempfile.TemporaryDirectory(prefix="gridlens-tools-") as prefix:
        asyncio.run(_install_tools(Path(prefix)))
        os.environ |= {
            "PATH": f"{prefix}/bin{os.pathsep}{os.environ['PATH']}",
            "CC": "x86_64-conda-linux-gnu-gcc",
            "CXX": "x86_64-conda-linux-gnu-g++",
            "CMAKE_EXECUTABLE": f"{prefix}/bin/cmake",
            "CMAKE_ARGS": f"-DCMAKE_PREFIX_PATH={prefix}",
        }
        return str(build.build_wheel(wheel_directory, config_settings, metadata_directory))
