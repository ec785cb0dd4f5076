"""Shows which GPU thread touched which cell, and says what is wrong, with or without a GPU.

All checking is done by the gridlens program, in a child process. This package writes its case and
reads its report.
"""

from ._check import check
from ._magic import load_ipython_extension
from ._program import GridlensError
from ._report import Cause, Finding, Report

__all__ = ["Cause", "Finding", "GridlensError", "Report", "check", "load_ipython_extension"]
