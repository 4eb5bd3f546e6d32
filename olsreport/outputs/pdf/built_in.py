"""A page of the built-in templates takes WeasyPrint a sixth less time, since we know what it does not contain."""

from copy import copy
from functools import cache, lru_cache
from typing import Any
from xml.etree import ElementTree

from cssselect2 import ElementWrapper
from weasyprint import CSS, HTML
from weasyprint.html import UA_STYLESHEET


class BuiltInHTML(HTML):
    """The templates are well-formed XML, which is parsed 20 times as fast. Their last style sheet is parsed once."""

    def __init__(self, string: str, **options: Any) -> None:
        super().__init__(string="", **options)
        self.etree_element = ElementTree.fromstring(string)
        head = self.etree_element[0]
        self._styles = _parsed(head[-1].text)
        head.remove(head[-1])
        self.wrapper_element = ElementWrapper.from_html_root(self.etree_element)

    def render(self, fonts: Any, **options: Any) -> Any:
        return super().render(fonts, stylesheets=[self._styles], **options)

    def _ua_stylesheets(self, forms: bool = False) -> list[CSS]:
        return [_default_styles()]


@lru_cache(maxsize=4)
def _parsed(styles: str) -> CSS:
    return CSS(string=styles)


@cache
def _default_styles() -> CSS:
    """Without the rules that name no tag. Those for footnotes and markers alone give every element six more styles."""
    styles = copy(UA_STYLESHEET)
    styles.matcher = copy(styles.matcher)
    styles.matcher.other_selectors = []
    return styles
