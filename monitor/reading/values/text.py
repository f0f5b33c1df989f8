"""Text as it is stored: the same words however they were saved, and safe in either database."""

import html
import re
from html.entities import html5
from unicodedata import is_normalized, normalize

from monitor.cases.example import UNPRINTABLE

_BLOCKS = "p|div|br|hr|li|ul|ol|tr|td|th|table|h[1-6]|blockquote|pre|dl|dt|dd|html|body"
_INLINE = (
    "a|b|i|u|s|em|strong|span|font|code|tt|sub|sup|small|big|strike|del|ins|center|abbr|o:p"
    "|tbody|thead|tfoot|col|colgroup|head|title|meta|link|img|section|article|figure|!doctype"
)
# Only formatting gives HTML away. "a <b and c> d", List<String> and a quoted script stay as typed.
_FORMATTED = re.compile(rf"</(?:{_BLOCKS}|{_INLINE})>|<(?:p|br|hr|li|div) ?/?>", re.I)
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCKS})(?:\s[^<>]*)?/?>", re.I)
_INLINE_TAG = re.compile(rf"</?(?:{_INLINE})(?:\s[^<>]*)?/?>", re.I)
_UNSEEN = re.compile(r"<!--(?:(?!<!--).)*?-->|<style\b(?:(?!<style).)*?</style>", re.I | re.S)
_ENTITY = re.compile(r"&(?:[a-zA-Z][a-zA-Z0-9]{1,9}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")
_ESCAPED_START = re.compile(rf"\s*&(?:lt|#0*60|#x0*3c);(?:{_BLOCKS}|span|!doctype)\b", re.I)
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_PIECE = re.compile(r".{1,200}[^\0-\x7f]{0,100}", re.S)
_SHOWN_LENGTH = 60
"""The longest value that a message quotes."""


def clean_text(text: str, strip_html: bool = False) -> str:
    r"""The text with plain line ends, composed accents, and no NULs or terminal codes.

    Each step is behind a quick test, since nearly all text needs none of them.

    >>> clean_text("<p>Tom &amp; Jerry</p><p>List<String></p>\r\n", strip_html=True)
    'Tom & Jerry\nList<String>'
    """
    if strip_html:
        # HTML that was escaped whole for storage. Escaped tags within a text are being quoted.
        is_escaped = "&" in text and "<" not in text and _ESCAPED_START.match(text)
        if is_escaped and _FORMATTED.search(markup := _ENTITY.sub(_character, text)):
            text = markup
        if "<" in text and _FORMATTED.search(text):
            text = _without_tags(text)
        if "&" in text:
            text = _ENTITY.sub(_character, text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:
        text = _COLOUR_CODE.sub("", text).replace("\x1b", "")
    if "\0" in text:
        text = text.replace("\0", "")
    if not text.isascii():
        if has_surrogates(text):
            text = _SURROGATE.sub("\ufffd", text)
        text = _composed(text.replace("\ufeff", "").replace("\xa0", " "))
    return text.strip()


def clean_name(name: str) -> str:
    r"""A segment's name or value, with nothing that acts on a terminal or reorders a line.

    >>> clean_name("\u202eios\x9b ")
    'ios'
    """
    return clean_text(UNPRINTABLE.sub("", clean_text(name).replace("\x85", " ")))


def has_surrogates(text: str) -> bool:
    """Whether it has lone surrogates, which stand for invalid bytes or for half of an emoji."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def shown(value: object) -> str:
    r"""A value as a message quotes it: short, and with nothing that a terminal would act on.

    >>> print(shown("31/02\x1b[2J"))
    '31/02\x1b[2J'
    """
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "a list"
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    text = str(value)
    # A longer value is not cut short, since half of an e-mail address would escape masking.
    if len(text) > _SHOWN_LENGTH:
        return f"a text of {len(text):,} characters"
    return repr(text) if isinstance(value, str) else text


def _composed(text: str) -> str:
    if is_normalized("NFC", text):
        return text
    # Sorting one long run of accents takes quadratic time, so the text goes in pieces.
    return "".join(normalize("NFC", piece) for piece in _PIECE.findall(text))


def _without_tags(text: str) -> str:
    text = _INLINE_TAG.sub("", _BLOCK_TAG.sub("\n", _UNSEEN.sub("", text)))
    return "\n".join(filter(None, map(str.strip, text.split("\n"))))


def _character(entity: re.Match[str]) -> str:
    # html.unescape alone would also turn the "&copy" of "&copyright;" into a sign.
    known = entity[0][1] == "#" or entity[0][1:] in html5
    return html.unescape(entity[0]) if known else entity[0]
