"""A document as sections of paragraphs, list items and table rows, each with the offsets of its own words.

markdown-it finds the headings, lists, quotations and tables. The lines of its paragraphs are then read as loosely as
people read them: `#Values` is a heading, `•` marks an item, and a cue on a line of its own begins a section.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from markdown_it.token import Token

from ingest.enrich.beliefs.cues import LONGEST_HEADING, is_illustration, read_cue
from ingest.parse.markdown import BLANK, Span, block_parser, blocks, prose

LONGEST_BLOCK = 4000  # Code points that are read of one paragraph, item or row.
LABEL_LEVEL = 7  # Of a cue on a line of its own, which is below every real heading.

# Code is blanked out before parsing, and the text inside HTML is read like any other.
_PARSER = block_parser().enable("table").disable(["code", "fence", "html_block", "reference"])
_LINE = re.compile(r"[^\r\n]+")

# What people mean as structure, and CommonMark reads as a paragraph.
_UNSPACED_HEADING = re.compile(r"(#{1,6})([A-Z][a-z].*)")
_HTML_HEADING = re.compile(r"<h([1-6])\b[^<>]{0,200}>(.{1,300}?)</h\1>", re.IGNORECASE)
_LOOSE_MARKER = re.compile(r"(?:[-*+•]|\d{1,3}[.)])[ \t]++")
_CHECKBOX = re.compile(r"\[[ xX]\][ \t]++")
_MARKUP = re.compile(r"\s*+(?:</?\w[^<>]*+>\s*+|:::.*+|!\[.*+|\[!\w++\]\s*+|\{[{%:].*+)++$")
_HEADING_END = re.compile(r"(?: #+| ?\{#[\w-]+\})$")


@dataclass(slots=True)
class Block:
    kind: Literal["paragraph", "quote", "item", "subitem", "header", "row"]
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, min(self.end, self.start + LONGEST_BLOCK)


@dataclass(slots=True)
class Section:
    """`start` and `end` enclose all that is under its heading, its subsections included."""

    name: str
    level: int
    heading: Span | None  # None for a title that the text does not repeat.
    start: int
    end: int
    is_title: bool = False
    blocks: list[Block] = field(default_factory=list)
    children: list["Section"] = field(default_factory=list)

    def walk(self) -> Iterator["Section"]:
        """Itself and its subsections, but for those that hold examples."""
        if not is_illustration(self.name):
            yield self
            for child in self.children:
                yield from child.walk()


class Outline:
    def __init__(self, title: str, text: str) -> None:
        self.title = title
        self.text = prose(text)  # Code is blanked out, and offsets are those of the document.
        self.root = Section(title, 0, None, 0, len(text), is_title=True)
        self._open = [self.root]
        self._block: Block | None = None
        self._list_indent = 0
        for (parent, (_, end)), (token, span) in pairwise(blocks(self.text, _PARSER)):
            if token.type == "tr_open":
                self._read_row(span, is_header=parent.type == "thead_open")
            elif token.type == "inline" and parent.type in ("heading_open", "paragraph_open"):
                self._read_text(parent, token.content, (span[0], end))
        first = next(iter(self.root.children), None)
        if first and first.name.strip("*_ ").casefold() == title.strip().casefold():
            self.root.name, self.root.is_title, first.is_title = "", False, True

    def __getitem__(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    def _read_row(self, span: Span, is_header: bool) -> None:
        line = self[span].rstrip()
        words = span[0] + len(line) - len(line.lstrip(" \t>")), span[0] + len(line)
        if "|" in line:
            self._add(Block("header" if is_header else "row", *words))
        else:  # Text that follows a table with no blank line between.
            self._read_line(span[0], words)

    def _read_text(self, parent: Token, content: str, span: Span) -> None:
        """Reads a heading or a paragraph. Its `content` is its lines without the marks of lists and quotations."""
        self._block = None
        lines = [(one.start(), one.start() + len(one[0].rstrip())) for one in _LINE.finditer(self.text, *span)]
        level = int(parent.tag[1]) if parent.type == "heading_open" else 0
        if parent.markup.startswith("#"):
            start, end = lines[0]
            marks = self.text.index("#", start)
            if content and not self[start, marks].strip():
                self._begin(level, (end - len(self[marks + level, end].lstrip()), end), start, end)
            else:  # A heading inside a list or a quotation divides nothing.
                self._read_line(start, (marks, end))
            return
        texts = content.split("\n")
        for number, ((start, end), text) in enumerate(zip(lines, texts, strict=False), 1):
            underline = (level, lines[-1][1]) if level and number == len(texts) else None
            self._read_line(start, (end - len(text.strip()), end), underline)

    def _read_line(self, start: int, words: Span, underline: tuple[int, int] | None = None) -> None:
        """Reads the line at `start`. An `underline` has the level of the heading that it makes, and its own end."""
        block, self._block = self._block, None
        marks, line, end = self[start, words[0]], self[words], words[1]
        is_quote, marks = ">" in marks, marks.rpartition("> ")[2].lstrip(">")
        indent = len(marks.expandtabs(4)) - len(marks.lstrip().expandtabs(4))
        siblings = self._open[-1].blocks
        in_list = bool(siblings) and siblings[-1].kind in ("item", "subitem")
        marker = None if marks.strip() else _LOOSE_MARKER.match(self.text, *words)
        if marker or marks.strip():
            at = marker.end() if marker else words[0]
            checkbox = _CHECKBOX.match(self.text, at, end)
            nested = in_list and indent >= self._list_indent + 2
            self._list_indent = self._list_indent if nested else indent
            self._add(Block("subitem" if nested else "item", checkbox.end() if checkbox else at, end))
        elif not is_quote and (heading := _UNSPACED_HEADING.match(self.text, *words)):
            self._begin(len(heading[1]), heading.span(2), start, end)
        elif not is_quote and (heading := _HTML_HEADING.match(self.text, *words)):
            self._begin(int(heading[1]), heading.span(2), start, end)
        elif block and block.kind == "row" and "-" in line and not line.strip("|-: \t"):
            block.kind = "header"  # Of a table that markdown-it refuses, as when this line has too few columns.
        elif not line.strip(f" \t={BLANK}") or _MARKUP.match(line):
            return
        elif line.startswith("|"):
            self._add(Block("row", *words))
        elif block and block.kind not in ("header", "row") and (indent or not _leads(line)):
            block.end, self._block = end, block
        elif in_list and indent >= 2:
            self._add(Block("subitem", *words))
        elif underline and not is_quote:
            self._begin(underline[0], words, start, underline[1])
        elif not is_quote and _is_label(line):
            self._begin(LABEL_LEVEL, words, start, end)
        else:
            self._add(Block("quote" if is_quote else "paragraph", *words))

    def _add(self, block: Block) -> None:
        self._open[-1].blocks.append(block)
        self._block = block

    def _begin(self, level: int, words: Span, start: int, end: int) -> None:
        while self._open[-1].level >= level:
            self._open.pop().end = start
        name = _HEADING_END.sub("", self[words][:LONGEST_HEADING])
        section = Section(name, level, (words[0], words[0] + len(name)), end, len(self.text))
        self._open[-1].children.append(section)
        self._open.append(section)


def _is_label(line: str) -> bool:
    return len(line) < LONGEST_HEADING and not line.endswith(".") and "](" not in line and read_cue(line) is not None


def _leads(line: str) -> bool:
    """Whether a line begins something of its own, though no blank line comes before it."""
    label, colon, _ = line[:60].partition(":")
    return (line.startswith("**") and line[2:3].isupper()) or bool(colon and label[:1].isupper() and read_cue(label))
