"""What the program said of one check."""

import html
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from ._program import GridlensError, run


@dataclass(frozen=True)
class Finding:
    kind: str
    message: str
    count: int
    buffer: str | None = None
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True)
class Cause:
    message: str
    proven: bool
    """Whether its fix was compiled and passed."""
    diff: str | None = None
    launch: str | None = None
    lines: Sequence[int] = ()


@dataclass(frozen=True, repr=False)
class Report:
    verdict: Literal["pass", "fail", "unchecked", "error"]
    findings: Sequence[Finding]
    causes: Sequence[Cause]
    text: str
    """As `gridlens --check` prints it."""
    html: str
    """A whole page, as `--html` writes it."""
    data: dict[str, Any] = field(default_factory=dict)
    """The JSON report."""

    def assert_passed(self) -> None:
        """Raises AssertionError with the report's text, for any verdict but a pass."""
        __tracebackhide__ = True  # pytest shows the caller's line
        if self.verdict != "pass":
            raise AssertionError(f"the verdict is {self.verdict}\n\n{self.text}")

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        # The frame keeps the page and the notebook out of each other's style and scripts.
        return (
            f'<div><iframe title="gridlens report" sandbox="allow-scripts" srcdoc="{html.escape(self.html)}" '
            'style="width: 100%; height: 760px; border: 0; resize: vertical"></iframe></div>'
        )


def _known_fields(kind: type[Finding] | type[Cause], given: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in given.items() if name in kind.__dataclass_fields__}


def make_report(arguments: Sequence[str], folder: Path, working: Path | None = None) -> Report:
    """The program leaves its reports in `folder`, and runs there too unless `working` is another."""
    data_file, page_file = folder / "gridlens-report.json", folder / "gridlens-report.html"
    text = run(["--json", str(data_file), "--html", str(page_file), *arguments], working or folder).stdout
    if not data_file.exists():
        raise GridlensError(text.strip() or "gridlens ended without a report")
    data = json.loads(data_file.read_text(encoding="utf-8"))
    # A whole program lists the findings of each launch with that launch.
    launches = [] if "launch" in data else data.get("launches", [])
    findings = [finding for part in (data, *launches) for finding in part["findings"]]
    return Report(
        verdict=data["verdict"],
        findings=[Finding(**_known_fields(Finding, finding)) for finding in findings],
        causes=[Cause(**_known_fields(Cause, cause)) for cause in data["causes"]],
        text=text,
        html=page_file.read_text(encoding="utf-8"),
        data=data,
    )
