"""Cut the bundled fonts out of Noto Sans CJK SC, keeping the characters that tables and reports use.

On Debian, with fonts-noto-cjk and unicode-data installed:

    ./run python scripts/cut_fonts.py /usr/share/fonts/opentype/noto /usr/share/unicode
"""

import argparse
import bz2
import re
from pathlib import Path

import uharfbuzz as hb

FONTS = Path(__file__).parents[1] / "templates" / "fonts"
SIMPLIFIED_CHINESE_FACE = 2  # its place in each collection
ENCODINGS = ("gbk", "cp950", "cp932")  # GBK, Big5 and JIS
BLOCKS = (
    (0x0020, 0x052F),  # Latin, Greek, Cyrillic
    (0x1E00, 0x27BF),  # more Latin, punctuation, currencies, arrows, mathematics, shapes
    (0x3000, 0x318F),  # CJK punctuation, kana, Bopomofo, Hangul letters
    (0xAC00, 0xD7A3),  # Hangul syllables
    (0xFF00, 0xFFEF),  # full-width and half-width forms
)
FEATURES = (b"kern",)  # no substitutions: a substituted glyph cannot be copied as text from the PDF
UNUSED_TABLES = (b"BASE", b"VORG", b"vhea", b"vmtx")  # for vertical text


def characters(unicode_data: Path) -> set[int]:
    """The blocks, all that the legacy encodings hold, and 通用规范汉字表 (Unihan's kTGH)."""
    plane = "".join(map(chr, range(0x20, 0x10000)))
    encoded = "".join(plane.encode(encoding, "ignore").decode(encoding) for encoding in ENCODINGS)
    unihan = bz2.decompress((unicode_data / "Unihan_OtherMappings.txt.bz2").read_bytes()).decode()
    standard = {int(code, 16) for code in re.findall(r"^U\+(\w+)\tkTGH\t", unihan, re.MULTILINE)}
    return {code for first, last in BLOCKS for code in range(first, last + 1)} | set(map(ord, encoded)) | standard


def cut(collection: Path, keep: set[int]) -> bytes:
    plan = hb.SubsetInput()
    plan.unicode_set.update(keep)
    plan.layout_feature_tag_set.clear()
    plan.layout_feature_tag_set.update({int.from_bytes(tag) for tag in FEATURES})
    plan.drop_table_tag_set.update({int.from_bytes(tag) for tag in UNUSED_TABLES})
    plan.name_id_set.update({13, 14})  # the licence
    # Without subroutines, each report's own subset is quicker to make, and smaller.
    plan.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.DESUBROUTINIZE | hb.SubsetFlags.NOTDEF_OUTLINE
    plan.flags |= hb.SubsetFlags.CFF_IDENTITY_CHARSET  # WeasyPrint writes glyph numbers where a PDF expects CIDs
    return hb.subset(hb.Face(collection.read_bytes(), SIMPLIFIED_CHINESE_FACE), plan).blob.data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="the folder with NotoSansCJK-Regular.ttc and NotoSansCJK-Bold.ttc")
    parser.add_argument("unicode_data", type=Path, help="the folder with Unihan_OtherMappings.txt.bz2")
    options = parser.parse_args()
    keep = characters(options.unicode_data)
    for weight in ("Regular", "Bold"):
        (FONTS / f"NotoSansSC-{weight}.otf").write_bytes(cut(options.source / f"NotoSansCJK-{weight}.ttc", keep))


if __name__ == "__main__":
    main()
