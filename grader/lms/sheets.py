"""Reads a sheet that an LMS exported, or a roster, and writes it back in the form that it came in."""

import csv
import io
import re
from pathlib import Path
from typing import NamedTuple

from grader.errors import GradeError
from grader.gradebook.records import Student
from grader.text import listing, one_line

MAX_SHEET = 200 << 20
_HEADER_WITHIN, _POINTS_WITHIN = 30, 9  # rows


class Format(NamedTuple):
    name: str
    needs: list[set[str]]  # one header from each set
    keys: list[str]  # the headers of ids, the LMS's own first
    grades: str  # matches a grade column's header; the group is its title
    maximum: str = "$^"  # finds full marks in that header


_EMAILS = ["emailaddress", "email"]
_IDS = ["id", "studentid", "sid", "userid", "studentnumber", "idnumber", "sisuserid", "username", "login", "student"]
PLAIN = Format("plain", [{*_IDS, *_EMAILS}], [*_IDS, *_EMAILS], r"(?s)(?:\w+: )?(.+?)(?: \(Real\))?")
FORMATS = [
    Format(
        "Canvas",
        [{"id"}, {"student", "lastname"}, {"section", "sisuserid", "sisloginid"}],
        ["id", "sisuserid", "sisloginid", "integrationid"],
        r"(?s)(.*) \(\d+\)",
    ),
    Format("Moodle", [{"identifier"}, {"grade"}], ["identifier", "idnumber", "username", *_EMAILS], r"(?i)(grade)"),
    Format(
        "Brightspace",
        [{"orgdefinedid", "username"}, {"orgdefinedid", "endoflineindicator"}],
        ["orgdefinedid", "username", *_EMAILS],
        r"(?is)(.*) Points Grade\b.*",
        r"(?i)Max\W*Points\W*([\d.,]+)",
    ),
    Format(
        "Blackboard",
        [{"username"}, {"lastaccess", "availability", "|"}],
        ["username", "studentid"],
        r"(?is)(?!.*Total Pts: up to)(.*?) ?(?:\[.*\])? ?\|\d+",
        r"(?i)Total\W*Pts\W*([\d.,]+)",
    ),
    PLAIN,
]
_NAMES = [["fullname"], ["name"], ["studentname"], ["firstname", "lastname"], ["firstname", "surname"], ["student"]]


def plain(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


class Sheet:
    def __init__(self, path: Path, id_column: str | None = None) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                data = file.read(MAX_SHEET + 1)
        except OSError as error:
            raise GradeError(f"Cannot read {path}: {error.strerror}.") from None
        if len(data) > MAX_SHEET:
            raise GradeError(f"{path} is larger than {MAX_SHEET >> 20} MB, so it is not a class's sheet.")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise GradeError(f"{path} is a workbook. Export it as CSV.")
        # Blackboard's tab-separated form is UTF-16. Other bytes that are not UTF-8 go back out as they came.
        self._encoding = ("utf-16-le", "surrogatepass") if data[:2] == b"\xff\xfe" else ("utf-8", "surrogateescape")
        try:
            text = data.decode(*self._encoding)
            self._mark, text = "\ufeff" * text.startswith("\ufeff"), text.removeprefix("\ufeff")
            self._lines = list(io.StringIO(text, newline=""))
            self._find_header(id_column)
            self._read_rows()
        except (csv.Error, UnicodeError) as error:
            raise GradeError(f"{path} cannot be read as CSV: {error}. Export it again.") from None
        keys = [plain(id_column)] if id_column else [key for key in self.format.keys if key in self._columns]
        if "student" in keys and not {*keys} <= {"student", *_EMAILS}:
            keys.remove("student")  # beside a column of ids, it holds names
        self.keys = [self._columns[key] for key in keys]
        # The column of numbers that Canvas and Moodle make for themselves, which no other system knows.
        self.own_key = self._columns[self.format.keys[0]] if self.format.name in ("Canvas", "Moodle") else None

    def _find_header(self, id_column: str | None) -> None:
        rows = [
            (delimiter, number, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), []))
            for number, line in enumerate(self._lines[:_HEADER_WITHIN])
            for delimiter in ",;\t|"
        ]
        rows.sort(key=lambda item: (len(item[2]) < 2, item[1], -len(item[2])))
        for self.format in FORMATS:
            needs = self.format.needs
            if id_column:
                needs = [{plain(id_column)}, *(needs if self.format is not PLAIN else [])]
            for self.delimiter, self._top, row in rows:
                names = {*map(plain, row), *("|" for cell in row if re.search(r"\|\d+\s*$", cell))}
                if all(names & choices for choices in needs):
                    return
        wanted = (
            f"the column `{one_line(id_column)}`"
            if id_column
            else "the header of a Canvas, Moodle, Blackboard or Brightspace sheet, nor a column of ids"
        )
        raise GradeError(f"{self.path} does not have {wanted}. Name the column of student ids with --id-column.")

    def _read_rows(self) -> None:
        reader = csv.reader(self._lines[self._top :], delimiter=self.delimiter, skipinitialspace=True, strict=True)
        self.rows: list[list[str]] = []
        self._spans: list[slice] = []  # each row's lines, so that a row that is not changed is not rewritten
        for row in reader:
            self._spans.append(slice(self._spans[-1].stop if self._spans else self._top, self._top + reader.line_num))
            self.rows.append(row)
        self.header = [" ".join(cell.split()) for cell in self.rows[0]]
        self._columns = {plain(name): index for index, name in reversed(list(enumerate(self.header)))}
        for number, row in enumerate(self.rows):
            if any(cell.strip() for cell in row[len(self.header) :]):
                raise GradeError(
                    f"{self.path}, line {self.line(number)}: it has more cells than the header. Check its quotes."
                )

    def line(self, row: int) -> int:
        return int(self._spans[row].start) + 1

    def cell(self, row: int, column: int | str) -> str:
        index = self._columns.get(column, -1) if isinstance(column, str) else column
        return self.rows[row][index].strip() if 0 <= index < len(self.rows[row]) else ""

    def people(self) -> dict[int, list[str]]:
        """The ids in each student's row, in the order of `keys`."""
        found, header = {}, [self.header[column] for column in self.keys]
        for row in range(1, len(self.rows)):
            ids = [self._id(self.cell(row, column), column) for column in self.keys]
            if plain("".join(ids)) not in ("", "total") and ids != header and not self._is_points_row(row):
                found[row] = ids
        if not found:
            raise GradeError(f"{self.path} lists no students.")
        return found

    def points(self, column: int) -> str:
        """The column's cell in Canvas's row of full marks."""
        return next((self.cell(row, column) for row in range(len(self.rows)) if self._is_points_row(row)), "")

    def _is_points_row(self, row: int) -> bool:
        return row < _POINTS_WITHIN and any(plain(cell) == "pointspossible" for cell in self.rows[row])

    def _id(self, text: str, column: int) -> str:
        if self.format.name == "Brightspace":
            return text.removeprefix("#")
        participant = re.fullmatch(r"[^\W\d]+[ /:][^\W\d]*\s*(\d+)", text)  # "Participant 7", in any language
        is_moodle = column == self.own_key or (self.format is PLAIN and column == 0)
        return participant[1] if participant and is_moodle else text

    def name(self, row: int) -> str:
        names = (
            " ".join(filter(None, (self.cell(row, key) for key in keys)))
            for keys in _NAMES
            if all(key in self._columns and self._columns[key] not in self.keys for key in keys)
        )
        return next(filter(None, names), "")

    def roster(self) -> list[Student]:
        students: dict[str, Student] = {}
        for row, ids in self.people().items():
            id, *others = [one_line(text, 300) for text in dict.fromkeys(filter(None, ids))]
            email = next(filter(None, (self.cell(row, key) for key in _EMAILS)), "")
            student = Student(id, one_line(self.name(row), 300), one_line(email, 300), "\n".join(others))
            if re.search("[\udc80-\udcff]", "".join([*ids, self.name(row)])):
                raise GradeError(f'{self.path}, line {self.line(row)}: this is not UTF-8. Save it as "CSV UTF-8".')
            if students.setdefault(id, student) != student:
                names = listing([students[id].name or id, student.name or id])
                raise GradeError(f"{self.path}, line {self.line(row)}: the id `{id}` is given twice, to {names}.")
        return list(students.values())

    def with_cells(self, cells: dict[int, dict[int, str]]) -> bytes:
        """The file with those cells replaced, by row and column. Every other byte stays."""
        lines = list(self._lines)
        gap = re.escape(self.delimiter)
        field = re.compile(rf'(?:^|(?<={gap}))(?: *"(?:[^"]|"")*"|[^{gap}\r\n]*)(?={gap}|\r?\n?\Z)')
        for row, changes in cells.items():
            text = "".join(lines[self._spans[row]])
            body = text.rstrip("\r\n")
            raw = field.findall(body)
            raw += [""] * (max(changes) + 1 - len(raw))
            for column, value in changes.items():
                old = raw[column].lstrip(" ")
                new = f'"{value}"' if old.startswith('"') or self.delimiter in value else value
                raw[column] = raw[column].removesuffix(old) + new
            span = self._spans[row]
            lines[span] = [self.delimiter.join(raw) + text[len(body) :]] + [""] * (span.stop - span.start - 1)
        return (self._mark + "".join(lines)).encode(*self._encoding)
