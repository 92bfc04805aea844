"""Turns the bytes and names that sources hold into text that can be stored."""

import re
from functools import lru_cache

import chardet

from graph.model.errors import InvalidInput

MAX_FILE_BYTES = 4 * 2**20  # Several thousand chunks. A larger text file is a log or a data dump.
WESTERN_PRIOR = 1.2  # Windows-1252 is by far the commonest code page, so it wins a close call.

# DOS, Mac and ISO code pages are left out, because a short text would often be taken for one of them.
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_WESTERN = ("ascii", "cp1252")
_OTHER_WINDOWS = ("cp874", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257")
_EAST_ASIAN = ("gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949")
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")


def clean(value: str) -> str:
    """The value without NULs and lone surrogates. A byte of a file name that is not UTF-8 is spelled as in a URL."""

    def spelled(match: re.Match[str]) -> str:
        point = ord(match[0])
        return f"%{point - 0xDC00:02X}" if 0xDC80 <= point <= 0xDCFF else "\ufffd"

    return _UNSTORABLE.sub(spelled, value)


def check_size(size: int, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise InvalidInput(f"it is larger than {limit // 2**20} MiB; split it to import it")


def detect_encoding(data: bytes) -> tuple[str, list[str]]:
    """The name of a codec, and a warning if it is a rare one. Raises InvalidInput for binary data."""
    candidates = _UNICODE + _WESTERN + _OTHER_WINDOWS + _EAST_ASIAN
    guesses = chardet.detect_all(data, True, max_bytes=len(data) + 1, include_encodings=candidates, compat_names=False)
    found = max(guesses, key=lambda one: one["confidence"] * (WESTERN_PRIOR if one["encoding"] == "cp1252" else 1))
    if (encoding := found["encoding"]) is None:
        raise InvalidInput("it holds binary data, not text")
    if encoding not in (*_UNICODE, "ascii") and _is_damaged_utf8(data):
        raise InvalidInput("it mixes UTF-8 with bytes of another encoding; save it again as UTF-8")
    if encoding in _OTHER_WINDOWS + _EAST_ASIAN:
        return encoding, [f"it is not UTF-8 and was read as {encoding}; if that garbled it, save it as UTF-8"]
    return "utf-8" if encoding == "ascii" else encoding, []  # What follows a sample of ASCII may be UTF-8.


def _is_damaged_utf8(data: bytes) -> bool:
    """Read as any one encoding, all its accents would be garbled."""
    text = data.decode("utf-8", "replace")
    return len(text) - len(text.encode("ascii", "ignore")) > 5 * text.count("\ufffd")


def decode(data: bytes) -> tuple[str, list[str]]:
    """A file's text with line feeds for line ends, and any warnings. Raises InvalidInput for binary data."""
    encoding, warnings = detect_encoding(data)
    text = data.decode(encoding, "replace")
    if "\ufffd" in text and text != data.decode(encoding, "ignore"):
        warnings.append("some of its bytes are not valid text and were replaced; save it as UTF-8")
    return clean(unix_lines(text.lstrip("\ufeff").removesuffix("\x1a"))), warnings


@lru_cache(maxsize=1)  # Each format in turn looks at the same bytes.
def decode_head(head: bytes) -> str:
    """The text of a file's first bytes, for telling its format. Binary data has none."""
    try:
        return decode(head)[0]
    except InvalidInput:
        return ""


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
