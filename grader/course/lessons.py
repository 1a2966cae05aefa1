"""A lesson as paragraphs of prose, from Markdown or plain text. Code is left out, so it is never quoted."""

import ast
import re
import warnings
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from grader.result import Passage
from grader.text import clean, shorten

MAX_QUOTE = 420
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z“\"`*(\[])")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_ITEM = re.compile(r"\s*(?:[-*+•]|\d+\.)\s+")
_HEADING = re.compile(r"[A-Z][^\d=\\]{0,58}[\w)]")
_CLOSED = re.compile(r"[.!?:;][)\"”’*_]*$")
_NOT_PROSE = re.compile(r"^(#|>>>|@\w|else:|elif .*:$|except.*:$|import \w|from [\w.]+ import|\W+$)|\bdef \w+\(|-->")


class Paragraph(NamedTuple):
    section: str
    text: str

    @property
    def sentences(self) -> list[str]:
        return _SENTENCE_END.split(self.text)


class Lesson:
    def __init__(self, source: str, text: str) -> None:
        self.source = source
        self.text = text

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        is_markdown = self.source.lower().endswith(".md") or self.text.startswith("# ") or "\n```" in self.text
        return list((_markdown if is_markdown else _plain)(_COMMENT.sub("", self.text).splitlines()))

    def find(self, phrase: str) -> tuple[Paragraph, int]:
        """The paragraph and sentence that hold `phrase`. Raises ValueError, with the remedy, unless there is one."""
        phrase = " ".join(phrase.split())
        found = [paragraph for paragraph in self.paragraphs if phrase in paragraph.text]
        if not found:
            raise ValueError(
                f'"{phrase}" is not in the prose of {self.source}; copy a phrase from one paragraph, as typed'
            )
        if len({text for _, text in found}) > 1:
            raise ValueError(f'"{phrase}" is in {len(found)} paragraphs of {self.source}; make it longer')
        text = found[0].text
        return found[0], sum(gap.end() <= text.index(phrase) for gap in _SENTENCE_END.finditer(text))

    def quote(self, paragraph: Paragraph, index: int, spoils: Callable[[str], bool]) -> Passage | None:
        """The paragraph if it is short; else the sentences from `index` on that fit. It stops short of a spoiler."""
        sentences = paragraph.sentences
        if len(paragraph.text) <= MAX_QUOTE and not any(map(spoils, sentences)):
            index = 0
        text = ""
        for sentence in sentences[index:]:
            if spoils(sentence) or (text and len(text) + len(sentence) >= MAX_QUOTE):
                break
            text = f"{text} {sentence}".lstrip()
        return Passage(self.source, clean(shorten(text, MAX_QUOTE)), clean(paragraph.section)) if text else None


def _markdown(source: list[str]) -> Iterator[Paragraph]:
    section, fence = "", ""
    lines: list[str] = []
    for line in [*source, ""]:
        line = re.sub(r"^(?: {0,3}> ?)+", "", line)
        stripped = line.strip()
        if re.fullmatch("===+|---+", stripped) and not fence:  # under a heading, or a rule
            section, lines = " ".join(lines).strip() or section, []
            continue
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
        elif stripped and stripped[0] != "|" and (lines or item or not line.startswith(("    ", "\t"))):
            if stripped.startswith("#"):
                section = stripped.strip("# ")
            else:
                lines.append(line[item.end() :] if item else line)


def _plain(source: list[str]) -> Iterator[Paragraph]:
    """Text copied from a page has a paragraph a line. Typed text wraps its lines."""
    wrapped = max(map(len, source), default=0) <= 130
    section, text = "", ""
    for line, following in pairwise([*source, "", ""]):
        item = _ITEM.match(line)
        line, following = " ".join((line[item.end() :] if item else line).split()), following.strip()
        prose = bool(line) and not _is_code(line)
        runs_on = wrapped and following[:1].islower() and not _is_code(following)
        is_heading = (
            prose
            and not (item or runs_on)
            and _HEADING.fullmatch(line)
            and (not (text and wrapped) or _CLOSED.search(text))
        )
        if text and (is_heading or item or not (prose and wrapped)):
            if _CLOSED.search(text) or wrapped:
                yield Paragraph(section, text)
            text = ""
        if is_heading:
            section = line
        elif prose:
            text = f"{text} {line}".lstrip()


def _is_code(line: str) -> bool:
    if _NOT_PROSE.search(line):
        return True
    if not re.search(r"[=(\[:]|^(return|pass|continue|break)\b", line):
        return False
    with warnings.catch_warnings(action="ignore"):
        try:
            statements = ast.parse(line + " pass" * line.endswith(":")).body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return False
    return not (len(statements) == 1 and isinstance(statements[0], ast.AnnAssign) and not statements[0].value)
