"""Cross-checked linear-regression reports. `fit` and `report` load on first use, so importing costs nothing."""

from typing import TYPE_CHECKING, Any

from olsreport.errors import CrossCheckError, DeliveryError, InputError, OlsReportError, RenderError
from olsreport.imports import quietly_import as _quietly_import

if TYPE_CHECKING:
    from olsreport.api.building import report
    from olsreport.api.fitting import Fit, fit
    from olsreport.api.reports import Report

__version__ = "0.1.0"
__all__ = [
    "CrossCheckError",
    "DeliveryError",
    "Fit",
    "InputError",
    "OlsReportError",
    "RenderError",
    "Report",
    "fit",
    "report",
]
_HOMES = {"fit": "fitting", "Fit": "fitting", "report": "building", "Report": "reports"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'olsreport' has no attribute {name!r}")
    return getattr(_quietly_import(f"olsreport.api.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
