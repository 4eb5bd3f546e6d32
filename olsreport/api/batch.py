"""Render many reports on every core."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Lock

from olsreport.api.reports import Report
from olsreport.api.workers import Workers
from olsreport.parallel import map_in_threads


def render_all(requests: Sequence[tuple[Report, str]], workers: Workers | None) -> list[bytes]:
    """The workers take PDFs from one end of the queue while this process takes everything from the other."""
    pdfs = [at for at, (_, ending) in enumerate(requests) if ending == ".pdf"]
    queue = [*pdfs, *(at for at in range(len(requests)) if at not in pdfs)]
    done: dict[int, bytes] = {}
    lock = Lock()

    def take(remote: bool) -> int | None:
        with lock:
            if remote:
                return queue.pop(0) if queue[1:] and queue[0] in pdfs else None
            return queue.pop() if queue else None

    def feed(pool: Workers) -> None:
        while (at := take(remote=True)) is not None:
            done[at] = pool.submit(Report.render, _portable(requests[at][0]), ".pdf").result()

    with ThreadPoolExecutor(workers.count if workers else 1) as feeders:
        feeding = [feeders.submit(feed, workers) for _ in range(workers.count)] if workers and pdfs[1:] else []
        try:
            while (at := take(remote=False)) is not None:
                done[at] = requests[at][0].render(requests[at][1])
        finally:
            with lock:
                queue.clear()
    for feeder in feeding:
        feeder.result()
    return [done[at] for at in range(len(requests))]


def _portable(report: Report) -> Report:
    """Without its way back to the data, which a PDF does not need and a pickle cannot carry."""
    view = report.analysis.view
    table = replace(view.table, parts=(), mapper=map_in_threads)
    return replace(report, analysis=replace(report.analysis, view=replace(view, table=table)))
