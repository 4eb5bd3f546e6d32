"""The ledger, for people."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from olsreport.delivery import ledger
from olsreport.delivery.ledger import Delivery, State

SHOWN_RUNS = 20


def describe(audience: str, address: str, state: str, detail: str = "") -> str:
    return f"  {state:<12}  {address}  ({audience or 'whole report'})" + f": {detail}" * bool(detail)


def status(job: Path) -> Iterator[str]:
    with ledger.reading(job) as record:
        runs, deliveries = record.runs(), record.deliveries()
    if not runs:
        yield f"{job.name} has not run yet."
        return
    yield "Runs" if len(runs) <= SHOWN_RUNS else f"The last {SHOWN_RUNS} of {len(runs)} runs"
    for started, period, outcome, detail in runs[-SHOWN_RUNS:]:
        yield f"  {started}  {period}  {outcome}" + f": {detail.partition(chr(10))[0]}" * bool(detail)
    for (period, revision), rows in groupby(deliveries, lambda delivery: (delivery.period, delivery.revision)):
        yield f"\n{period}" + f", revision {revision}" * (revision > 1)
        yield from map(_line, rows)


def _line(delivery: Delivery) -> str:
    detail = delivery.detail
    if delivery.state == State.UNKNOWN:
        detail += f"; to send it again, run with --period {delivery.period} --resend"
    return f"  {delivery.at}" + describe(delivery.audience, delivery.address, delivery.state, detail)
