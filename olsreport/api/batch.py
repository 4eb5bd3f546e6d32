"""Render many reports on every core."""

from collections.abc import Sequence

from olsreport.api.reports import Report
from olsreport.api.workers import Workers


def render_all(requests: Sequence[tuple[Report, str]], workers: Workers | None) -> list[bytes]:
    """The workers print the PDFs while this process makes everything else."""
    printing = {
        at: workers.print(report.page(paper=True))
        for at, (report, ending) in enumerate(requests)
        if workers and ending == ".pdf"
    }
    others = {at: report.render(ending) for at, (report, ending) in enumerate(requests) if at not in printing}
    return [others[at] if at in others else printing[at].result() for at in range(len(requests))]
