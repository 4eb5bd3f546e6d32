"""A report becomes bytes: PDF, HTML, a workbook, JSON or terminal text."""

ENDINGS = (".pdf", ".html", ".json", ".xlsx")
