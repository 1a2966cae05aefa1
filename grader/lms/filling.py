"""Fills marks into an LMS's own sheet. A mark goes in only where there is one reading of whose it is."""

import re
from collections import defaultdict
from decimal import Decimal
from typing import NamedTuple

from grader.course.matching import words
from grader.errors import GradeError
from grader.gradebook.marks import Marks, exact, rounded, total
from grader.gradebook.records import Student
from grader.lms.sheets import Sheet, plain
from grader.text import count, listing, one_line


class Filled(NamedTuple):
    data: bytes
    done: list[str]  # a line for each column
    unplaced: list[str]  # marks that did not go in, with the reason
    remarks: list[str]


def fill(sheet: Sheet, students: dict[str, Student], marks: Marks, column: str | None) -> Filled:
    exercises = sorted({exercise for _, exercise in marks})
    if not exercises:
        raise GradeError("The gradebook has no marks to fill in.")
    targets, people = _targets(sheet, exercises, column), sheet.people()
    placed = [exercise for group in targets.values() for exercise in group]
    with_work = {student for student, exercise in marks if exercise in placed}
    rows, unplaced, remarks = _match(sheet, people, students, with_work)
    unplaced += [f"No column is named after `{exercise}`." for exercise in exercises if exercise not in placed]
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    done, comma = [], _uses_decimal_comma(sheet, list(targets))
    for index, group in targets.items():
        full = total(max(mark.max_score or 0 for mark in marks.values() if mark.exercise == id) for id in group)
        stated, filled = _maximum(sheet, index, next(iter(people), 0)), 0
        for student, own_rows in rows.items():
            scores = [marks[student, id].score for id in group if (student, id) in marks]
            if None in scores:
                unplaced.append(f"{_who(students[student])}: not graded, so the cell was left as it is.")
            elif scores and any(sheet.cell(row, index).upper() == "EX" for row in own_rows):
                remarks.append(f"{_who(students[student])}: excused in the sheet, and left so.")
            elif scores:
                score = total(filter(None, scores))
                if stated and full and stated != full:
                    score = rounded(exact(score) * exact(stated) / exact(full), stated)
                filled += 1
                for row in own_rows:
                    cells[row][index] = f"{Decimal(str(score)):f}".replace(".", "," if comma else ".")
        scaled = f", scaled from {full:g} to {stated:g} points" if stated and stated != full else ""
        done.append(f"{count(filled, 'mark')} for {listing(group)} in `{one_line(sheet.header[index])}`{scaled}.")
    taken = {row for own_rows in rows.values() for row in own_rows}
    if idle := [
        one_line(sheet.name(row) or next(filter(None, ids))) for row, ids in people.items() if row not in taken
    ]:
        remarks.append(f"{count(len(idle), 'row')} with no work, left as they are: {listing(idle, 30)}.")
    return Filled(sheet.with_cells(cells), done, unplaced, remarks)


def _who(student: Student) -> str:
    return f"{student.id} ({student.name})" if student.name else student.id


def _targets(sheet: Sheet, exercises: list[str], wanted: str | None) -> dict[int, list[str]]:
    """The columns to fill, each with the exercises that add up to it."""
    points = next((row for row in range(min(9, len(sheet.rows))) if sheet.is_points_row(row)), None)
    titles = {
        index: found[1]
        for index, header in enumerate(sheet.header)
        if (found := re.fullmatch(sheet.format.grades, header))
        and index not in sheet.keys
        and not (points and "read only" in sheet.cell(points, index).lower())
    }
    choices = listing([f"`{one_line(title)}`" for title in titles.values()], 12) or "no grade column"
    if wanted:
        found_ = [
            index for index, title in titles.items() if plain(wanted) in (plain(title), plain(sheet.header[index]))
        ]
        if len(found_) != 1:
            cause = "several columns are" if found_ else "no grade column is"
            raise GradeError(f"In {sheet.path}, {cause} called `{one_line(wanted)}`. It has {choices}.")
        return {found_[0]: exercises}
    targets: dict[int, list[str]] = {}
    for exercise in exercises:
        same = [index for index, title in titles.items() if plain(title) == plain(exercise)]
        same = same or [index for index, title in titles.items() if words(exercise) in words(title)]
        if len(same) == 1:
            targets.setdefault(same[0], []).append(exercise)
    if not targets and len(titles) == 1 and sheet.format.name != "plain":
        return {next(iter(titles)): exercises}
    if not targets:
        raise GradeError(f"Cannot tell which column of {sheet.path} to fill. It has {choices}. Name one with --column.")
    return targets


def _maximum(sheet: Sheet, column: int, first_row: int) -> float | None:
    in_header = re.search(sheet.format.maximum, sheet.header[column])
    texts = [sheet.cell(row, column) for row in range(min(9, len(sheet.rows))) if sheet.is_points_row(row)]
    texts += [in_header[1] if in_header else "", sheet.cell(first_row, "maximumgrade")]
    for text in filter(None, texts):
        # A separator with three digits after it is for thousands: no LMS gives points to three decimals.
        digits = re.sub(r"[.,](?=\d{3}(?!\d))|\s", "", text).replace(",", ".")
        if not re.fullmatch(r"\d{1,9}(\.\d*)?", digits):
            title = one_line(sheet.header[column])
            raise GradeError(f"{sheet.path}: the full marks of `{title}` are `{one_line(text)}`, which is no number.")
        return float(digits)
    return None


def _uses_decimal_comma(sheet: Sheet, columns: list[int]) -> bool:
    places: list[int | str] = [*columns, "maximumgrade"]
    numbers = (sheet.cell(row, column) for row in range(len(sheet.rows)) for column in places)
    marks = {found[1] for text in numbers if (found := re.fullmatch(r"[\d.,]*\d([.,])\d\d?", text))}
    return marks == {","}


def _loose(text: str) -> str:
    """What is left of an id or name without its case, leading zeros, and order of words."""
    return " ".join(sorted(word.lstrip("0") for word in re.findall(r"[^\W_]+", re.sub(r"\.0+$", "", text).casefold())))


def _match(
    sheet: Sheet, people: dict[int, list[str]], students: dict[str, Student], wanted: set[str]
) -> tuple[dict[str, list[int]], list[str], list[str]]:
    own, by_id, loosely, by_name = (defaultdict[str, dict[int, None]](dict) for _ in range(4))
    for row, ids in people.items():
        own[ids[0]][row] = by_name[_loose(sheet.name(row))][row] = None
        for id in filter(None, ids):
            by_id[id.casefold() if "@" in id else id][row] = loosely[_loose(id)][row] = None
    claims: dict[int, list[str]] = defaultdict(list)
    unplaced, remarks = [], []
    for student in (students[id] for id in sorted(wanted)):
        # Ids that Canvas, Moodle and Brightspace make for themselves mean nothing in other columns.
        internal = student.origin in ("Canvas", "Moodle", "Brightspace") and sheet.format.name != "plain"
        ids = [*[student.id] * (not internal), student.email, *student.aliases.split("\n")]
        found = dict(own[student.id]) if student.origin == sheet.format.name != "Brightspace" else {}
        found = found or {row: None for id in ids if id for row in by_id[id.casefold() if "@" in id else id]}
        if not found and student.origin == "Brightspace" and student.name:
            found = by_name[_loose(student.name)]  # its downloads carry no id that its sheets have
        if len({tuple(people[row]) for row in found}) == 1:
            remarks += [f"{_who(student)}: the sheet has this row {len(found)} times; each was filled."] * (
                len(found) > 1
            )
            for row in found:
                claims[row].append(student.id)
            continue
        near = found or loosely[_loose(student.id)] or by_name[_loose(student.name or student.id) or "?"]
        rows = listing(
            [
                one_line(f"line {sheet.line(row)} ({', '.join(filter(None, [sheet.name(row), *people[row]]))})")
                for row in near
            ]
        )
        reason = f"could be {rows}" if found else f"not in the sheet{f', though close to {rows}' if near else ''}"
        unplaced.append(f"{_who(student)}: {reason}.")
    matched: dict[str, list[int]] = defaultdict(list)
    for row, ids in claims.items():
        if len(ids) == 1:
            matched[ids[0]].append(row)
        else:
            unplaced.append(f"{listing([_who(students[id]) for id in ids])}: each matches line {sheet.line(row)}.")
    return matched, unplaced, remarks


def near_duplicates(ids: set[str]) -> list[list[str]]:
    """Ids that differ only in case or leading zeros. They are kept apart, but may be one person."""
    groups: dict[str, list[str]] = defaultdict(list)
    for id in sorted(ids):
        groups[id.casefold().lstrip("0")].append(id)
    return [group for group in groups.values() if len(group) > 1]
