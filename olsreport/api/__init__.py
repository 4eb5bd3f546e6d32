"""The Python API. The command line and scheduled jobs are callers of it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from olsreport.api.batch import render_all
    from olsreport.api.building import build
    from olsreport.api.reports import Report
    from olsreport.api.workers import Workers

__all__ = ["Report", "Workers", "build", "render_all"]
_HOMES = {"Report": "reports", "Workers": "workers", "build": "building", "render_all": "batch"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
