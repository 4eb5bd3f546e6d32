"""Mail as bytes. Users' text is always encoded here, so it can neither fold wrongly nor start a header."""

import base64
import re
import secrets
from collections.abc import Iterable, Mapping, Sequence
from email.encoders import encode_noop
from email.header import Header
from email.message import Message
from email.mime.application import MIMEApplication
from email.mime.image import MIMEImage
from email.mime.multipart import MIMEMultipart
from email.mime.text import MIMEText
from email.policy import compat32
from email.utils import formatdate, make_msgid
from pathlib import PurePath

from olsreport.delivery.mail.addresses import Address
from olsreport.outputs.formats import FORMATS

# The newer policies decode and refold headers, and Python 3.11 loses spaces between Chinese words as they do.
WIRE = compat32.clone(linesep="\r\n", max_line_length=0)
LONGEST_PLAIN = 200  # a longer subject or file name is encoded


def compose(
    sender: Address,
    subject: str,
    text: str,
    html: str | None,
    attachments: Mapping[str, bytes],
    pictures: Mapping[str, bytes] | None = None,
) -> bytes:
    """A message that lacks only its addresses and date. Every copy has its Message-ID, so clients can merge them.

    `pictures` are the PNG files that the HTML shows, by their Content-ID.
    """
    message: Message = MIMEText(text.replace("\n", "\r\n"), "plain", "utf-8")
    if html is not None:
        page: Message = MIMEText(html, "html", "utf-8")
        if pictures:
            parts = [page, *(_picture(content_id, png) for content_id, png in pictures.items())]
            page = MIMEMultipart("related", None, parts, type="text/html")
        message = MIMEMultipart("alternative", None, [message, page])
    gap = secrets.token_hex()
    if attachments:
        files = [_attachment(name, gap) for name in attachments]
        message = MIMEMultipart("mixed", None, [message, *files])
    subject = " ".join(re.sub(r"[\x00-\x1f\x7f]", " ", subject).split())
    message["Subject"] = subject if _is_plain(subject) else Header(subject, "utf-8", header_name="Subject").encode()
    message["Message-ID"] = make_msgid(domain=sender.domain)
    message["Auto-Submitted"] = "auto-generated"  # no out-of-office replies
    return _filled(message.as_bytes(policy=WIRE), gap, attachments.values())


def addressed(message: bytes, sender: Address, to: Sequence[Address], cc: Sequence[Address] = ()) -> bytes:
    """The message with its date and addresses. Bcc is not a parameter: it belongs to the envelope alone."""
    headers = {
        "Date": formatdate(localtime=True),
        "From": sender.for_header(),
        "To": _listed(to) or "undisclosed-recipients:;",
        "Cc": _listed(cc),
    }
    return "".join(f"{name}: {value}\r\n" for name, value in headers.items() if value).encode() + message


def _listed(addresses: Sequence[Address]) -> str:
    return ",\r\n ".join(address.for_ascii_header() for address in addresses)


def _is_plain(text: str) -> bool:
    return text.isascii() and "=?" not in text and len(text) < LONGEST_PLAIN


def _picture(content_id: str, png: bytes) -> Message:
    part = MIMEImage(png, "png")
    part["Content-ID"] = f"<{content_id}>"
    part.add_header("Content-Disposition", "inline", filename=f"{content_id.partition('.')[0]}.png")
    return part


def _filled(message: bytes, gap: str, contents: Iterable[bytes]) -> bytes:
    """The files are put into their gaps last. The email package would copy each line by line, several times over."""
    start, *rests = message.split(gap.encode())
    pieces = [start]
    for content, rest in zip(contents, rests, strict=True):
        pieces += [base64.encodebytes(content).replace(b"\n", b"\r\n"), rest]
    return b"".join(pieces)


def _attachment(name: str, gap: str) -> Message:
    part = MIMEApplication(gap, _encoder=encode_noop)
    part["Content-Transfer-Encoding"] = "base64"
    part.set_type(FORMATS[PurePath(name).suffix.lower()].media_type)
    if _is_plain(name):
        part.add_header("Content-Disposition", "attachment", filename=name)
        part.set_param("name", name)
    else:
        part.add_header("Content-Disposition", "attachment", filename=("utf-8", "", name))
        # Some clients ignore the standard form above and call the file .bin, unless it is also named like this.
        part.set_param("name", f"=?utf-8?b?{base64.b64encode(name.encode()).decode()}?=")
    return part
