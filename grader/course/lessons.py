"""A lesson as paragraphs of prose. One reader serves Markdown and plain text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from grader.result import Passage
from grader.text import clean, shorten

MAX_QUOTE = 420
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z“\"`*(\[])")
_ITEM = re.compile(r"\s*(?:[-*+>]|\d+\.)\s+")


class Paragraph(NamedTuple):
    section: str
    text: str


class Lesson:
    def __init__(self, source: str, text: str) -> None:
        self.source = source
        self.text = text
        self.paragraphs = list(_paragraphs(text))

    def passage(self, phrase: str) -> Passage:
        """The passage that holds `phrase`. Raises ValueError, with the remedy, unless there is just one."""
        phrase = " ".join(phrase.split())
        found = [paragraph for paragraph in self.paragraphs if phrase in paragraph.text]
        if not found:
            raise ValueError(f'"{phrase}" is not in the prose of {self.source}; copy a phrase from one paragraph')
        if len({text for _, text in found}) > 1:
            raise ValueError(f'"{phrase}" is in {len(found)} paragraphs of {self.source}; make it longer')
        return self.quote(found[0], found[0].text.index(phrase))

    def quote(self, paragraph: Paragraph, place: int) -> Passage:
        """The paragraph if it is short; else whole sentences, from the one that holds `place`."""
        text = paragraph.text
        if len(text) > MAX_QUOTE:
            breaks = list(_SENTENCE_END.finditer(text))
            start = max((gap.end() for gap in breaks if gap.end() <= place), default=0)
            ends = [*(gap.start() for gap in breaks), len(text)]
            end = max((end for end in ends if start < end <= start + MAX_QUOTE), default=len(text))
            text = shorten(text[start:end], MAX_QUOTE)
        return Passage(self.source, clean(text), clean(paragraph.section))


def _paragraphs(text: str) -> Iterator[Paragraph]:
    section, fence = "", ""
    lines: list[str] = []
    for line in [*text.splitlines(), ""]:
        stripped = line.strip()
        if fence:
            fence = "" if stripped.startswith(fence) or (fence == "$$" and stripped.endswith("$$")) else fence
            continue
        opens = next((mark for mark in ("```", "~~~", "$$") if stripped.startswith(mark)), "")
        item = _ITEM.match(line)
        if lines and (opens or item or not stripped or stripped[0] in "#|"):
            yield Paragraph(section, " ".join(" ".join(lines).split()))
            lines = []
        if opens:
            fence = "" if opens == "$$" and stripped[2:].endswith("$$") else opens
        elif stripped.startswith("#"):
            section = stripped.strip("# ")
        elif stripped and stripped[0] != "|" and (lines or item or not line.startswith(("    ", "\t"))):
            lines.append(line[item.end() :] if item else line)
