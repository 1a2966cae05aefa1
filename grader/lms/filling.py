"""Fills marks into an LMS's own sheet."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from decimal import Decimal
from typing import NamedTuple

from grader.course.matching import among_words, words
from grader.errors import GradeError
from grader.gradebook.marks import Marks, exact, rounded, total
from grader.gradebook.records import Student
from grader.lms.pairing import pair, who
from grader.lms.sheets import PLAIN, Sheet, plain
from grader.text import count, listing, one_line


class Filled(NamedTuple):
    data: bytes
    done: list[str]  # a line for each column
    unplaced: list[str]  # marks that did not go in, with the reason
    remarks: list[str]


def fill(
    sheet: Sheet, students: dict[str, Student], marks: Marks, column: str | None, others: Collection[str] = ()
) -> Filled:
    """`others` are exercises that are left out, and whose columns are to be left alone."""
    exercises = sorted({exercise for _, exercise in marks})
    if not exercises:
        raise GradeError("The gradebook has no marks to fill in.")
    targets, people = _targets(sheet, exercises, column, others), sheet.people()
    placed = [exercise for group in targets.values() for exercise in group]
    with_work = {student for student, exercise in marks if exercise in placed}
    rows, unplaced, remarks = pair(sheet, people, [students[id] for id in sorted(with_work)])
    unplaced += [f"No column is named after `{exercise}`." for exercise in exercises if exercise not in placed]
    cells: dict[int, dict[int, str]] = defaultdict(dict)
    done, comma = [], _uses_decimal_comma(sheet, list(targets))
    for index, group in targets.items():
        full = total(max(mark.max_score or 0 for mark in marks.values() if mark.exercise == id) for id in group)
        stated, filled = _maximum(sheet, index, people), 0
        for student, own_rows in rows.items():
            scores = [marks[student, id].score for id in group if (student, id) in marks]
            if None in scores:
                unplaced.append(f"{who(students[student])}: not graded, so the cell was left as it is.")
            elif scores and any(sheet.cell(row, index).upper() == "EX" for row in own_rows):
                remarks.append(f"{who(students[student])}: excused in the sheet, and left so.")
            elif scores:
                score = total(filter(None, scores))
                if stated and full and stated != full:
                    score = rounded(exact(score) * exact(stated) / exact(full), stated)
                filled += 1
                for row in own_rows:
                    cells[row][index] = f"{Decimal(str(score)):f}".replace(".", "," if comma else ".")
        scaled = f", scaled from {full:g} to {stated:g} points" if stated and stated != full else f", out of {full:g}"
        scaled += "" if stated else ", not scaled, as the sheet gives no full marks"
        done.append(f"{count(filled, 'mark')} for {listing(group)} in `{one_line(sheet.header[index])}`{scaled}.")
    taken = {row for own_rows in rows.values() for row in own_rows}
    if idle := [sheet.name(row) or next(filter(None, ids)) for row, ids in people.items() if row not in taken]:
        remarks.append(f"Left {count(len(idle), 'row')} with no work: {listing([*map(one_line, idle)], 30)}.")
    return Filled(sheet.with_cells(cells), done, unplaced, remarks)


def _targets(sheet: Sheet, exercises: list[str], wanted: str | None, others: Collection[str]) -> dict[int, list[str]]:
    """The columns to fill, each with the exercises that add up to it."""
    free = {
        index: header
        for index, header in enumerate(sheet.header)
        if index not in sheet.keys and "read only" not in sheet.points(index).lower()
    }
    titles = {index: found[1] for index, text in free.items() if (found := re.fullmatch(sheet.format.grades, text))}
    choices = listing([f"`{one_line(title)}`" for title in titles.values()], 12) or "no grade column"

    def called(name: str) -> list[int]:
        found = [index for index, title in titles.items() if plain(title) == plain(name)]
        return found or [index for index, header in free.items() if plain(header) == plain(name)]

    def the_one(name: str, found: list[int]) -> int:
        if len(found) > 1:
            headers = listing([f"`{one_line(sheet.header[index])}`" for index in found])
            raise GradeError(f"In {sheet.path}, {headers} could each be `{one_line(name)}`. Name one with --column.")
        if not found:
            raise GradeError(f"In {sheet.path}, no grade column is called `{one_line(name)}`. It has {choices}.")
        return found[0]

    if wanted:
        return {the_one(wanted, called(wanted)): exercises}
    mentions = {index: _mentioned(title, {*exercises, *others}) for index, title in titles.items()}
    targets: dict[int, list[str]] = {}
    for exercise in exercises:
        if same := called(exercise) or [index for index in titles if exercise in mentions[index]]:
            targets.setdefault(the_one(exercise, same), []).append(exercise)
    if not targets and len(titles) == 1 and sheet.format is not PLAIN and not any(mentions.values()):
        return {next(iter(titles)): exercises}
    if not targets:
        raise GradeError(f"Cannot tell which column of {sheet.path} to fill. It has {choices}. Name one with --column.")
    return targets


def _mentioned(title: str, exercises: set[str]) -> list[str]:
    found = among_words(title, map(words, exercises))
    return [id for id in exercises if words(id) in found]


def _maximum(sheet: Sheet, column: int, rows: Iterable[int]) -> float | None:
    in_header = re.search(sheet.format.maximum, sheet.header[column])
    in_rows = next(filter(None, (sheet.cell(row, "maximumgrade") for row in rows)), "")
    if not (text := sheet.points(column) or (in_header[1] if in_header else in_rows)):
        return None
    said = f"{sheet.path}: the full marks of `{one_line(sheet.header[column])}` are `{one_line(text)}`"
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text):
        raise GradeError(f"{said}, which can be read in two ways. Write them as in `1000` or `10.00`.")
    # The last separator is the decimal mark, and any before it are for thousands.
    digits = re.sub(r"[.,](?=\d{3}[.,])|[\s'’]", "", text).replace(",", ".")
    if not re.fullmatch(r"\d{1,9}(\.\d*)?([eE]\+?0?\d)?", digits):
        raise GradeError(f"{said}, which is no number.")
    return float(digits)


def _uses_decimal_comma(sheet: Sheet, columns: list[int]) -> bool:
    """As the columns to fill do; if they show nothing, as the rest of the sheet does."""
    for places in (columns, range(len(sheet.header))):
        cells = (sheet.cell(row, column) for row in range(1, len(sheet.rows)) for column in places)
        if marks := {found[1] for text in cells if (found := re.fullmatch(r"[\d.,]*\d([.,])(\d\d?|\d{4,})", text))}:
            return marks == {","}
    return False
