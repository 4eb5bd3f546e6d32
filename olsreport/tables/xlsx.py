"""What calamine does not tell about an xlsx sheet: its extent before it is loaded, and formulas without a value."""

import re
import zipfile
from functools import reduce
from xml.etree import ElementTree

from olsreport.tables.grid import check_cells

_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v>([^<]*))?')
_FAR_CELL = re.compile(rb'<c r="([A-Z]{2,3})\d')


def inspect(archive: zipfile.ZipFile, sheet: str) -> list[tuple[int, int]]:
    """Refuse a sheet that is too large, and give the row and column, from 0, of each formula never calculated."""
    workbook = archive.read("xl/workbook.xml")
    xml = archive.read(_member(archive, workbook, sheet))
    # calamine holds the whole rectangle, so one stray cell far away could take all the memory.
    rows = re.search(rb'<c r="[A-Z]+(\d+)"', xml[max(xml.rfind(b"</v>"), xml.rfind(b"</is>"), 2000) - 2000 :])
    if rows and int(rows[1]) > 1000:
        filled = re.findall(rb'<c r="([A-Z]{2,3})\d+"[^>/]*>', xml) if _FAR_CELL.search(xml) else []
        check_cells(int(rows[1]), max(map(_column, set(filled)), default=0) + 1)
    formulas = _FORMULA_CELL.findall(xml) if b"<f" in xml else []
    # Some libraries store 0 for every formula, and ask Excel to recalculate when it opens the file.
    placeholders = b"fullCalcOnLoad" in workbook and all(value in (b"", b"0") for *_, value in formulas)
    return [
        (int(row) - 1, _column(letters))
        for letters, row, attributes, value in formulas
        if (placeholders or not value) and b't="str"' not in attributes
    ]


def _member(archive: zipfile.ZipFile, workbook: bytes, name: str) -> str:
    sheet = next(
        sheet for sheet in ElementTree.fromstring(workbook).iterfind(".//{*}sheet") if sheet.get("name") == name
    )
    link = next(value for attribute, value in sheet.items() if attribute.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: number * 26 + letter - ord("A") + 1, letters, 0) - 1
