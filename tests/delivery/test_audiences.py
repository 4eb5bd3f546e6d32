"""A value planted in one audience's rows must reach no other audience, in any form."""

import base64
import io
import re
import zipfile

from delivery.desk import BOARD, EAST, HEADER, WEST, rows
from pypdf import PdfReader

FORMATS = ["pdf", "html", "xlsx", "json"]
PLANTED = {"id": "ZEBRA", "response": "7,?65[34]\\b|7,?654\\.3", "predictor": "91\\.37", "row left out": "OKAPI"}


def readable(name, content):
    """All the text of a file, with its metadata and the text of its charts."""
    if name.endswith(".pdf"):
        pdf = PdfReader(io.BytesIO(content))
        assert not pdf.attachments
        return "\n".join([str(pdf.metadata), str(pdf.outline), *(page.extract_text() for page in pdf.pages)])
    if name.endswith(".xlsx"):
        with zipfile.ZipFile(io.BytesIO(content)) as book:
            return "\n".join(book.read(part).decode(errors="replace") for part in book.namelist())
    return re.sub(r"data:([\w/+.-]+);base64,([\w+/=]+)", embedded_text, content.decode())


def embedded_text(found):
    """The labels of an embedded chart. Fonts and coordinates would match numbers by chance."""
    svg = base64.b64decode(found[2]).decode() if "svg" in found[1] else ""
    return re.sub(r"<[^>]*>", " ", svg)


def everything(mail):
    texts = {name: readable(name, content) for name, content in mail.attachments.items()}
    return texts | {"mail": "\n".join([mail.message["Subject"], mail.body(), mail.body("html")])}


def with_planted_rows(seed):
    return [*rows(seed), "ZEBRA,West,7654.32,91.37,8", "OKAPI,West,,50,8"]


def test_planted_rows_reach_only_their_own_audience(desk, office):
    desk.save(with_planted_rows(0))
    desk.run("2026-10")
    desk.save(with_planted_rows(1))
    desk.configure(mail={"attach": FORMATS})
    desk.run("2026-11")
    for name, text in everything(office.inbox(WEST)[-1]).items():
        assert "ZEBRA" in text, f"the search is blind in {name}"
    for address in (WEST, BOARD):
        seen = "\n".join(everything(office.inbox(address)[-1]).values())
        assert all(re.search(PLANTED[what], seen) for what in ("id", "response", "predictor"))
    foreign = "|".join(rf"\b{row[:3]}\b" for row in rows() if ",East," not in row)
    for mail in office.inbox(EAST):
        for name, text in everything(mail).items():
            for what, pattern in (PLANTED | {"another store": foreign, "another region": "West|North"}).items():
                assert not re.search(pattern, text), f"{what} leaks into {name}"


def test_a_category_with_one_row_is_withheld_from_other_audiences(desk, office):
    kinds = [f"{row},{'Mall' if i % 2 else 'Street'}" for i, row in enumerate(rows())]
    desk.save([*kinds, "S99,West,500,50,8,ZEBRA"], HEADER + ",Kind")
    desk.configure(model={"predictors": ["Area", "Kind"]}, mail={"attach": ["json", "xlsx"]})
    desk.run()
    board, east = ("\n".join(everything(office.inbox(address)[0]).values()) for address in (BOARD, EAST))
    assert "Kind[ZEBRA]" in board and "Kind[Street]" in east
    assert "ZEBRA" not in east
