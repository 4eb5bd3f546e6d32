"""A finished analysis, ready to be shown or saved."""

import html
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from olsreport.analysis import history
from olsreport.analysis.audiences import audience_analyses
from olsreport.analysis.findings import Finding
from olsreport.analysis.result import Analysis
from olsreport.errors import InputError
from olsreport.outputs import ENDINGS
from olsreport.outputs.files import ending_of, write_all
from olsreport.outputs.pdf import Printable, pdf_bytes
from olsreport.outputs.result import json_bytes
from olsreport.outputs.terminal import summary_text
from olsreport.reporting.compose import compose
from olsreport.reporting.context import Context
from olsreport.reporting.document import Document, FirstPage
from olsreport.reporting.first_page import first_page
from olsreport.spec import Spec
from olsreport.tables import Table


@dataclass(frozen=True, repr=False, eq=False)
class Report:
    """Made by `olsreport.report`. Use `save`, `to_dict` or `render`; in a notebook it shows itself."""

    analysis: Analysis
    spec: Spec
    group: str | None = None
    period: str | None = None
    earlier: tuple[tuple[str, history.Snapshot], ...] = ()
    inputs: tuple[Path, ...] = ()  # files that `save` must not replace
    frame: Any = None  # while it lives, pandas copies the rows before the caller changes them

    @cached_property
    def first_page(self) -> FirstPage:
        """The title, headline, findings and limits, as plain text."""
        return first_page(self._context)

    @property
    def findings(self) -> list[Finding]:
        """Each has a code, a subject and its numbers."""
        return self._context.findings

    def save(self, path: str | PathLike[str], *more: str | PathLike[str]) -> None:
        """Write the report to each path, in the format of its ending: .pdf, .html, .json or .xlsx."""
        endings = {target: ending_of(target, self.inputs) for target in map(_target, (path, *more))}
        write_all({target: self.render(ending) for target, ending in endings.items()})

    @np.errstate(all="ignore")
    def render(self, ending: str) -> bytes:
        """The content of the file that `save` would write for this ending."""
        if ending not in ENDINGS:
            raise InputError(f"The format must be one of {', '.join(ENDINGS)}, not {ending!r}.")
        if ending == ".json":
            return json_bytes(self._context, self.first_page)
        if ending == ".xlsx":
            from olsreport.outputs.workbook import workbook_bytes

            return workbook_bytes(self._context, self.first_page)
        return pdf_bytes(self.page(paper=True)) if ending == ".pdf" else self.page(paper=False).text.encode()

    def to_dict(self) -> dict[str, Any]:
        """The result JSON."""
        return msgspec.json.decode(self.render(".json"))

    def __str__(self) -> str:
        return summary_text(self._context, self.first_page)

    def __repr__(self) -> str:
        return f"<olsreport.Report: {self.first_page.headline}>"

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        page = html.escape(self.render(".html").decode())
        title = html.escape(self.first_page.title)
        return f'<iframe srcdoc="{page}" title="{title}" style="width:100%;height:760px;border:0"></iframe>'

    # What the command line and scheduled jobs use.

    @np.errstate(all="ignore")
    def page(self, paper: bool) -> Printable:
        from olsreport.outputs.page import make_page

        page = make_page(self._context, self._document, paper)
        self.analysis.crosscheck.get()  # raises on disagreement, even where the appendix is left out
        return page

    @property
    def table(self) -> Table:
        return self.analysis.view.table

    @cached_property
    def fingerprint(self) -> str:
        return history.fingerprint(self.table)

    def snapshot(self) -> dict[str, Any]:
        return msgspec.to_builtins(history.take_snapshot(self.analysis))

    def with_history(self, period: str, earlier: Sequence[tuple[str, dict[str, Any]]]) -> "Report":
        return replace(self, period=period, earlier=tuple((name, history.load_snapshot(s)) for name, s in earlier))

    @property
    def changed(self) -> bool:
        return self._context.changes is None or self._context.changes.eventful

    def audiences(self) -> dict[str, "Report"]:
        return {name: replace(self, analysis=view) for name, view in audience_analyses(self.analysis).items()}

    @cached_property
    def _context(self) -> Context:
        changes = history.compare_periods(self.analysis, self.period or "", self.earlier) if self.earlier else None
        return Context(self.analysis, self.spec.look, self.group, self.period, changes)

    @cached_property
    def _document(self) -> Document:
        """Made once, so that a plugin's section is the same in every format."""
        return compose(self._context, self.first_page)


def _target(path: str | PathLike[str]) -> Path:
    if not isinstance(path, str | PathLike):
        raise InputError(f"save takes paths, not {type(path).__name__}. For the bytes, use render('.pdf').")
    return Path(path).expanduser()
