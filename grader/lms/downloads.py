"""Works out whose files are whose, in a plain folder or an LMS's bulk download."""

import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from grader.course.matching import Matcher, stem
from grader.errors import GradeError
from grader.gradebook.records import Student
from grader.lms.containers import Entry, is_zip
from grader.text import one_line

_CANVAS = re.compile(
    r"(?P<name>[^/]*?)(?P<late>_LATE)?_(?P<id>\d+)_(?:(?P<number>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_CANVAS_ANONYMOUS = re.compile(r"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[^_/]+)_(?P<number>\d+)_(?P<file>.+)")
_MOODLE = re.compile(r"(?P<name>[^/]+?)(?:_(?P<id>\d+))?_assignsubmission_(?:file|onlinetext)(?:_?/|_)(?P<file>.+)")
_BLACKBOARD = re.compile(r"(?P<head>[^/]+)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))")
_BRIGHTSPACE = re.compile(
    r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - "
    r"(?P<time>[^/]*?\d{4}[^/]*?\d{3,4}(?:\s*[AaPp]\.?\s?[Mm]\.?)?)(?:/| - )(?P<file>.+)"
)
_BRIGHTSPACE_TIMES = [
    f"{date} {time}" for date in ("%b %d %Y", "%B %d %Y", "%d %b %Y", "%d %B %Y") for time in ("%I%M %p", "%H%M")
]
_GRADESCOPE = "submission_metadata.yml"
_MAX_METADATA = 1 << 30


class HandIn(NamedTuple):
    """Files with the same HandIn were handed in together."""

    students: tuple[Student, ...]
    time: str | None = None
    flagged_late: bool = False
    part: str = ""  # keeps apart files that only happen to be the same student's


class Placed(NamedTuple):
    hand_in: HandIn
    name: str  # as the student called it
    order: int = 0  # a later upload of the same name is higher


Reader = Callable[[str], Placed | str | None]  # a path's place; or "litter"; or None if it does not fit


def _student(id: str, name: str = "", email: str = "", aliases: str = "", origin: str = "") -> Student:
    id, name, email = (one_line(unicodedata.normalize("NFC", text).strip(), 300) for text in (id, name, email))
    return Student(id, name, email, aliases, origin)


def recognise(
    entries: list[Entry], top: str, matcher: Matcher, known: Callable[[], Collection[str]]
) -> tuple[str, Reader]:
    """The kind of download and its reader. Paths are taken from inside any wrapper folder, whose name is `top`."""
    paths = [entry.path for entry in entries]
    if metadata := next((entry for entry in entries if entry.path == _GRADESCOPE), None):
        return "Gradescope", _gradescope(metadata)
    sample = [path for path in paths[:: max(1, len(paths) // 200)] if path != "index.html"]
    kinds: list[tuple[str, list[re.Pattern[str]], Callable[[], Reader]]] = [
        ("Moodle", [_MOODLE], lambda: _moodle),
        ("Blackboard", [_BLACKBOARD], lambda: _blackboard(entries, known())),
        ("Brightspace", [_BRIGHTSPACE], lambda: _brightspace),
        ("Canvas", [_CANVAS, _CANVAS_ANONYMOUS], lambda: _canvas),
    ]
    for name, patterns, make in kinds:
        matches = [found for path in sample for pattern in patterns if (found := pattern.fullmatch(path))]
        if len(matches) * 2 > len(sample) and (name != "Canvas" or _are_canvas_ids(matches)):
            return name, make()
    return "", lambda path: _plain(path, top, matcher)


def _are_canvas_ids(matches: list[re.Match[str]]) -> bool:
    """In `ann_2027_01_hw.py` the numbers are a date. Canvas gives each id to one name."""
    names: dict[str, str] = {}
    return all(names.setdefault(found["id"], found["name"]) == found["name"] for found in matches)


def looks_like_a_hand_in(name: str) -> bool:
    return any(pattern.fullmatch(name + "/x") for pattern in (_MOODLE, _BRIGHTSPACE, _BLACKBOARD, _CANVAS))


def _canvas(path: str) -> Placed | None:
    if not (found := _CANVAS_ANONYMOUS.fullmatch(path) or _CANVAS.fullmatch(path)):
        return None
    hand_in = HandIn((_student(found["id"], found["name"], origin="Canvas"),), None, bool(found["late"]))
    return Placed(hand_in, found["file"] or "text.html", int((found["number"] or "0")[:18]))


def _moodle(path: str) -> Placed | None:
    found = _MOODLE.fullmatch(path)
    return found and Placed(
        HandIn((_student(found["id"] or found["name"], found["name"], origin="Moodle"),)), found["file"]
    )


def _brightspace(path: str) -> Placed | str | None:
    if not (found := _BRIGHTSPACE.fullmatch(path)):
        return "litter" if path == "index.html" else None
    # Some sites put a student number or user name beside the name.
    pieces = found["name"].split(" - ")
    name = next((piece for piece in pieces if " " in piece.strip()), pieces[-1])
    aliases = "\n".join(one_line(piece) for piece in pieces if piece != name)
    text = re.sub(
        r"(?i)(?<= )(\d{3,4})(?: ?([ap])\.? ?m\.?)?$", _clock, " ".join(found["time"].replace(",", " ").split())
    )
    time = next(
        filter(None, (_time(text.replace("Sept ", "Sep ").replace(".", ""), form) for form in _BRIGHTSPACE_TIMES)), None
    )
    student = _student(found["id"], name, "", aliases, "Brightspace")
    return Placed(HandIn((student,), time, part=found["time"]), found["file"])


def _clock(found: re.Match[str]) -> str:
    return found[1].zfill(4) + (f" {found[2]}M" if found[2] else "")


def _time(text: str, form: str) -> str | None:
    with suppress(ValueError):
        return datetime.strptime(text, form).isoformat()
    return None


def _blackboard(entries: list[Entry], known: Collection[str]) -> Reader:
    """Both the title and the user name may hold underscores, so the name's start is learnt from elsewhere."""
    matches = [(found, entry) for entry in entries if (found := _BLACKBOARD.fullmatch(entry.path))]
    shared = os.path.commonprefix([found["head"] for found, _ in matches])  # noqa: RUF071
    students = {}
    for found, entry in matches:
        with suppress(GradeError):
            receipt = "" if found["file"] else entry.read(2000).decode("utf-8-sig", "replace")
            said = re.match(r"[^:\n]*: *(.*) \((.+)\)\s*$", receipt.partition("\n")[0])
            if said and found["head"].endswith(f"_{said[2]}"):
                students[found["head"]] = _student(said[2], said[1], origin="Blackboard")
    titles = {head.removesuffix(student.id) for head, student in students.items()}

    def read(path: str) -> Placed | str | None:
        if not (found := _BLACKBOARD.fullmatch(path)):
            return None
        head = found["head"]
        if head not in students:
            endings = [head[gap.end() :] for gap in re.finditer("_", head)]
            by_title = [head.removeprefix(title) for title in titles if head.startswith(title)]
            ids = by_title or [id for id in endings if id in known] or [head[shared.rfind("_") + 1 :]]
            students[head] = _student(ids[0], origin="Blackboard")
        hand_in = HandIn((students[head],), _time(found["time"], "%Y-%m-%d-%H-%M-%S"))
        return Placed(hand_in, found["file"]) if found["file"] else "litter"

    return read


def _gradescope(metadata: Entry) -> Reader:
    import yaml

    try:
        # The base loader leaves every value as text, so an id keeps its leading zeros.
        records = yaml.load(metadata.read(_MAX_METADATA), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        hand_ins = {folder: _gradescope_hand_in(folder, record) for folder, record in records.items()}
    except (yaml.YAMLError, AttributeError, TypeError, ValueError, RecursionError) as error:
        raise GradeError(f"{_GRADESCOPE} is not as Gradescope writes it: {one_line(str(error))}") from None

    def read(path: str) -> Placed | str | None:
        folder, _, name = path.partition("/")
        if folder not in hand_ins or not hand_ins[folder].students:
            return "litter" if path == _GRADESCOPE else None
        return Placed(hand_ins[folder], name or folder)

    return read


def _gradescope_hand_in(folder: str, record: dict[str, Any]) -> HandIn:
    def people() -> Iterator[Student]:
        for person in record.get(":submitters") or []:
            id, name, email = (re.sub("^(~|null)$", "", person.get(key, "")) for key in (":sid", ":name", ":email"))
            if id or email:
                yield _student(id or email, name, email, origin="Gradescope")

    created = re.sub(r" (?=Z$|[-+][\d:]+$)", "", record.get(":created_at", ""))
    return HandIn(tuple(people()), datetime.fromisoformat(created).isoformat() if created else None, part=folder)


def _plain(path: str, top: str, matcher: Matcher) -> Placed:
    """The student is the first folder or file name that is not an exercise's."""
    parts = path.split("/")
    for index, part in enumerate(parts):
        is_file = index == len(parts) - 1
        name = stem(part) if is_file or is_zip(part) else part
        if not matcher.named(name):
            id = matcher.without_exercise(name) if is_file or is_zip(part) else name
            own = parts[:index] + parts[index + 1 :] if not is_file else parts
            return Placed(HandIn((_student(id),), part=path if is_file else "/".join(parts[:index])), "/".join(own))
    return Placed(HandIn((_student(top),)), path)
