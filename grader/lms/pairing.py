"""Finds each student's row in a sheet. A row is theirs only where there is one reading."""

import re
import unicodedata
from collections import defaultdict

from grader.gradebook.records import Student
from grader.lms.sheets import PLAIN, Sheet
from grader.text import count, listing, one_line


def who(student: Student) -> str:
    return f"{student.id} ({student.name})" if student.name else student.id


def pair(
    sheet: Sheet, people: dict[int, list[str]], students: list[Student]
) -> tuple[dict[str, list[int]], list[str], list[str]]:
    """The rows of each student, why the others have none, and remarks."""
    index = _Index(sheet, people)
    claims: dict[int, list[Student]] = defaultdict(list)
    unplaced, by_name = [], set()
    for student in students:
        found = index.by_ids(student)
        # Brightspace's downloads carry no id that its sheets have.
        if not found and student.origin == "Brightspace" and (found := index.by_name(student.name)):
            by_name.add(student.id)
        if not found:
            near = index.describe(index.near(student))
            unplaced.append(f"{who(student)}: not in the sheet{near and f', though close to {near}'}.")
        elif len({(sheet.name(row), *people[row]) for row in found}) > 1:
            unplaced.append(f"{who(student)}: could be {index.describe(found)}.")
        elif student.origin == "Moodle" and _is_someone_else(student, sheet, found[0]):
            unplaced.append(f"{who(student)}: the same number has another name in {index.describe(found)}.")
        else:
            for row in found:
                claims[row].append(student)
    rows: dict[str, list[int]] = defaultdict(list)
    for row, rivals in claims.items():
        if len(rivals) == 1:
            rows[rivals[0].id].append(row)
        else:
            unplaced.append(f"{listing([*map(who, rivals)])}: each matches line {sheet.line(row)}.")
    remarks = [f"{id}: the sheet has this row {len(own)} times." for id, own in rows.items() if len(own) > 1]
    if named := len(by_name & rows.keys()):
        remarks.append(f"Matched {count(named, 'student')} by name, as the download has no id that the sheet has.")
    return rows, unplaced, remarks


class _Index:
    def __init__(self, sheet: Sheet, people: dict[int, list[str]]) -> None:
        self._sheet, self._people = sheet, people
        self._own, self._shared, self._loose, self._names = (defaultdict[str, list[int]](list) for _ in range(4))
        for row, ids in people.items():
            self._names[_loose(sheet.name(row))].append(row)
            for column, id in zip(sheet.keys, ids, strict=True):
                if id:
                    (self._own if column == sheet.own_key else self._shared)[_exact(id)].append(row)
                    self._loose[_loose(id)].append(row)

    def by_ids(self, student: Student) -> list[int]:
        """The numbers that an LMS makes for itself are never held against another system's ids."""
        sheet, id = self._sheet, _exact(student.id)
        if student.origin == sheet.format.name and self._own[id]:
            return self._own[id]
        rows = [] if student.origin else list(self._own[id])
        is_internal = student.origin in ("Canvas", "Moodle", "Brightspace") and sheet.format is not PLAIN
        for other in ("" if is_internal else id, student.email, *student.aliases.split("\n")):
            rows += self._shared[_exact(other)]
        return sorted(set(rows))

    def by_name(self, name: str) -> list[int]:
        return self._names[key] if (key := _loose(name)) else []

    def near(self, student: Student) -> list[int]:
        return sorted(set(self._loose[_loose(student.id)])) or self.by_name(student.name or student.id)

    def describe(self, rows: list[int]) -> str:
        cells = {row: ", ".join(filter(None, [self._sheet.name(row), *self._people[row]])) for row in rows}
        return listing([one_line(f"line {self._sheet.line(row)} ({text})") for row, text in cells.items()])


def _is_someone_else(student: Student, sheet: Sheet, row: int) -> bool:
    """Moodle names a group's folder like a student's, but with the group's number, which a participant may have too."""
    ours, theirs = _loose(student.name), _loose(sheet.name(row))
    # In blind marking the name is the word before the number, such as "Participant".
    is_blind = _is_within(ours, _loose(sheet.cell(row, 0)))
    return not (is_blind or _is_within(theirs, ours))


def _is_within(name: str, other: str) -> bool:
    """Word by word, as a file's name may lose the apostrophe of `O'Fox` or gain a group's name."""
    return all(word in other for word in name.split())


def _exact(id: str) -> str:
    id = unicodedata.normalize("NFC", id)
    return id.casefold() if "@" in id else id


def _loose(text: str) -> str:
    """What is left of an id or name without its case, accents, leading zeros, and order of words."""
    text = re.sub(r"[\u0300-\u036f]|\.0+$", "", unicodedata.normalize("NFKD", text)).casefold()
    return " ".join(sorted(word.lstrip("0") for word in re.findall(r"[^\W_]+", text)))
