"""The errors that olsreport raises. Each carries the exit status that the command line gives for it."""


class OlsReportError(Exception):
    """Base of every error below."""

    exit_status = 1


class InputError(OlsReportError, ValueError):
    """Bad data, options or templates. The message names the cause and the fix."""

    exit_status = 2


class CrossCheckError(OlsReportError):
    """Our fit and that of statsmodels disagree, so no report is made."""

    exit_status = 3


class DeliveryError(OlsReportError):
    """Some recipient did not get the report, or may not have."""

    exit_status = 4


class RenderError(OlsReportError):
    """The report could not be drawn or written: Pango is missing, a plugin failed, the disk is full."""
