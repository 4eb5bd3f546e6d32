"""Cross-checked linear-regression reports. The names below load on first use, so importing costs nothing."""

from typing import TYPE_CHECKING, Any

from olsreport.errors import CrossCheckError, DeliveryError, InputError, OlsReportError, RenderError

if TYPE_CHECKING:
    from olsreport.api import Fit, Report, fit, report

__version__ = "0.1.0"
