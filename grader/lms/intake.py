"""Turns a download into submissions. Every file is graded, skipped as litter, or listed with the reason."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from grader.course.exercise import CodeExercise, Exercise
from grader.course.loading import Course
from grader.course.matching import defined_in, stem
from grader.errors import GradeError
from grader.gradebook.records import Submission
from grader.lms.containers import Entry, Refused, is_litter, is_zip, open_download, open_inner
from grader.lms.downloads import HandIn, looks_like_a_hand_in, recognise
from grader.sandbox.pool import MAX_SOURCE
from grader.text import listing, one_line
from grader.work import MAX_NOTEBOOK, from_notebook, with_helpers

MAX_FILES = 5000  # in one hand-in
_CODE = re.compile(r"(?i)\.(py|ipynb)(\.txt)?$")
_COPY = re.compile(r"(?:-\d+| ?\(\d+\))$")


class Listed(NamedTuple):
    path: str
    reason: str
    harmless: bool = False  # the student's work was graded without it


class _File(NamedTuple):
    entry: Entry
    name: str
    order: int


class _Candidate(NamedTuple):
    rank: tuple[bool, bool, int]  # the highest is graded
    file: _File
    source: bytes


class Intake:
    def __init__(
        self, path: Path, course: Course, exercises: Collection[str], known: Callable[[], Collection[str]]
    ) -> None:
        """`exercises` limits the grading to those. `known` gives the ids of the students in the gradebook."""
        self._course, self._wanted = course, [course[id] for id in exercises]
        self.litter, self.listed = 0, list[Listed]()
        self._hand_ins: dict[HandIn, list[_File]] = defaultdict(list)
        entries, top, self._prefix = self._tidy(open_download(path)), stem(path.resolve().name), ""
        while wrapper := self._wrapper(entries):
            if len(entries) == 1:
                try:
                    entries = self._tidy(open_inner(entries[0]))
                except Refused as refusal:
                    raise GradeError(f"{one_line(entries[0].path)} was refused: {refusal}.") from None
            entries = [entry._replace(path=entry.path[len(wrapper) + 1 :]) for entry in entries]
            top, self._prefix = stem(wrapper) if is_zip(wrapper) else wrapper, f"{self._prefix}{wrapper}/"
        self.kind, read = recognise(entries, top, course.matcher, known)
        for entry in entries:
            placed = read(entry.path)
            if placed is None:
                self._list(entry, f"its name does not say whose it is, as those in a {self.kind} download do")
            elif isinstance(placed, str):
                self.litter += 1
            else:
                self._hand_ins[placed.hand_in].append(_File(entry, placed.name, placed.order))

    def __len__(self) -> int:
        return len(self._hand_ins)

    def __iter__(self) -> Iterator[Submission]:
        for hand_in, files in self._hand_ins.items():
            for exercise, file, source in self._choose(
                self._unzip(files), lone=not (self.kind or "/" in files[0].entry.path)
            ):
                name = one_line(self._prefix + file.entry.path, 1000)
                for student in hand_in.students:
                    yield Submission(student, exercise.id, name, source, hand_in.time, hand_in.flagged_late)

    def _tidy(self, entries: list[Entry]) -> list[Entry]:
        kept = [entry for entry in entries if not is_litter(entry.path)]
        self.litter += len(entries) - len(kept)
        return kept

    def _wrapper(self, entries: list[Entry]) -> str | None:
        """The one folder or zip that holds everything, unless it is a student's or an exercise's."""
        tops = {entry.path.partition("/")[0] for entry in entries}
        if len(tops) != 1 or looks_like_a_hand_in(top := tops.pop()) or self._course.matcher.named(top):
            return None
        if len(entries) == 1:
            return top if is_zip(entries[0].path) and top == entries[0].path and self._prefix.count("/") < 5 else None
        return top if all("/" in entry.path for entry in entries) else None

    def _list(self, entry: Entry, reason: object, harmless: bool = False) -> None:
        self.listed.append(Listed(one_line(self._prefix + entry.path, 1000), str(reason).rstrip("."), harmless))

    def _unzip(self, files: list[_File]) -> list[_File]:
        plain, queue, opened = [], list(files), 0
        for file in queue:
            if not is_zip(file.name):
                plain.append(file)
                continue
            try:
                opened += 1
                inner = self._tidy(open_inner(file.entry)) if opened <= 50 else []
                if len(queue) + len(inner) > MAX_FILES or opened > 50:
                    raise Refused(f"the hand-in has more than {MAX_FILES:,} files or 50 zips")
                if not inner:
                    raise Refused("it is empty")
                queue += [_File(entry, file.name + entry.path[len(file.entry.path) :], file.order) for entry in inner]
            except Refused as refusal:
                self._list(file.entry, refusal)
        return plain

    def _choose(self, files: list[_File], lone: bool) -> Iterator[tuple[Exercise, _File, bytes]]:
        """One file for each exercise, from one hand-in."""
        candidates: dict[Exercise, list[_Candidate]] = defaultdict(list)
        passed_over: dict[
            _File, tuple[str | GradeError, bool]
        ] = {}  # the reason, and whether it might have been the work
        code = [file for file in files if _CODE.search(file.name)]
        for file in files:
            try:
                for exercise, candidate in self._read(file, only=code == [file]):
                    candidates[exercise].append(candidate)
            except GradeError as problem:
                passed_over[file] = problem, isinstance(problem, Refused)
        used = set()
        for exercise, rivals in candidates.items():
            best = max(rivals, key=lambda rival: rival.rank)
            tied = [rival for rival in rivals if rival.rank == best.rank]
            if len({rival.source for rival in tied}) > 1:
                names = listing([one_line(rival.file.name) for rival in tied])
                reason = f"{names} could each be the answer to `{exercise.id}`; remove all but one"
                passed_over.update({rival.file: (reason, True) for rival in rivals})
                continue
            for rival in rivals:
                passed_over.setdefault(rival.file, (f"{one_line(best.file.name)} was graded in its place", False))
            used.add(best.file)
            yield exercise, best.file, self._with_helpers(best, files, used) if len(files) > 1 else best.source
        for file, (why, serious) in passed_over.items():
            if file not in used:
                beside_the_point = isinstance(why, _NotAsked) or (lone and not code and _is_paperwork(file))
                self._list(file.entry, why, harmless=not serious and (bool(used) or beside_the_point))

    def _with_helpers(self, best: _Candidate, files: list[_File], used: set[_File]) -> bytes:
        folder = best.file.name[: best.file.name.rfind("/") + 1]

        def read_module(name: str) -> bytes | None:
            for file in sorted(files, key=lambda file: -file.order):
                if file is not best.file and f"{folder}{name}.py" in (
                    file.name,
                    _COPY.sub("", file.name[:-3]) + file.name[-3:],
                ):
                    with suppress(Refused):
                        data = file.entry.read(MAX_SOURCE + 1)
                        used.add(file)
                        return data
            return None

        return with_helpers(best.source, read_module)

    def _read(self, file: _File, only: bool) -> Iterator[tuple[Exercise, _Candidate]]:
        matcher, suffix = self._course.matcher, _CODE.search(file.name)
        name = file.name[: suffix.start()] if suffix else file.name.rpartition(".")[0]
        *folders, base = name.split("/")
        named = matcher.named(base) or matcher.named(_COPY.sub("", base))
        if not suffix:
            typed = [self._course[id] for id in ([named] if named else matcher.mentioned(name))]
            if not file.name.lower().endswith(".txt") or len(typed) != 1 or isinstance(typed[0], CodeExercise):
                file.entry.read(0)  # a link says so
                raise GradeError("it is not a .py file, a notebook or a zip")
            source, found = file.entry.read(MAX_SOURCE), typed
        elif suffix[1].lower() == "ipynb":
            source = from_notebook(file.entry.read(MAX_NOTEBOOK + 1), "it")
        else:
            source = file.entry.read(MAX_SOURCE + 1)
        if suffix:
            found = self._exercises(
                f"{base}.py", named or next(filter(None, map(matcher.named, folders)), None), source, only
            )
        if self._wanted and not (found := [exercise for exercise in found if exercise in self._wanted]):
            raise _NotAsked("it answers another exercise")
        for exercise in found:
            yield (
                exercise,
                _Candidate(
                    (named == exercise.id, bool(suffix and suffix[1].lower() == "py"), file.order), file, source
                ),
            )

    def _exercises(self, name: str, named: str | None, source: bytes, only: bool) -> list[Exercise]:
        if named:
            return [self._course[named]]
        wanted = [exercise for exercise in self._wanted if isinstance(exercise, CodeExercise)]
        defined = defined_in(source) if wanted else set()
        if found := [exercise for exercise in wanted if defined.intersection(exercise.spec.functions)]:
            return [*found]
        try:
            return self._course.matcher.all_of(name, source)
        except GradeError:
            # With one exercise in question, a student's one file is their answer to it, whatever it holds.
            sole: list[Exercise] = [*wanted] or (
                [self._course[self._course.ids[0]]] if len(self._course.ids) == 1 else []
            )
            if only and len(sole) == 1:
                return [*sole]
            raise


class _NotAsked(GradeError):
    pass


def _is_paperwork(file: _File) -> bool:
    """What an instructor keeps beside the class's files."""
    return bool(re.search(r"(?i)^readme|\.(csv|tsv|xlsx?|md|html|db(-wal|-shm)?)$", file.name))
