"""The keys of `choice` and `output` exercises, and what all typed answers share."""

import ast
import re
import string

from grader.course.exercise import Exercise
from grader.course.questions import ChoiceSpec, OutputSpec, WrongAnswer
from grader.feedback.showing import outcome
from grader.judge.key import Key, Marking
from grader.judge.scoring import Scale
from grader.result import CaseResult, Feedback
from grader.sandbox import trusted
from grader.sandbox.pool import MAX_SOURCE, Sandbox
from grader.sandbox.rules import Environment, Rules
from grader.text import count, one_line


def typed_text(source: str | bytes) -> str:
    text = source[:MAX_SOURCE]
    return (text if isinstance(text, str) else text.decode("utf-8-sig", "replace")).replace("\r\n", "\n")


def unreadable(message: str) -> Feedback:
    return Feedback("unreadable-answer", message)


def wrong(exercise: Exercise, known: WrongAnswer | None, otherwise: str, prefix: str = "") -> Feedback:
    if known:
        return Feedback(known.id, prefix + known.message, lesson=exercise.passage(known.passage, known.message))
    return Feedback("wrong-value", prefix + otherwise, lesson=exercise.passage())


def _all_or_nothing(feedback: list[Feedback]) -> Marking:
    return Marking([CaseResult("the answer", False, "failed" if feedback else "passed")], feedback)


class ChoiceKey(Key):
    case_names = ["the answer"]

    def __init__(self, exercise: Exercise, spec: ChoiceSpec) -> None:
        self._exercise, self._spec = exercise, spec
        self.scale = Scale(spec.points, [1])
        self._texts = [_words(option.text) for option in spec.options]
        self._letters = string.ascii_lowercase[: len(spec.options)]

    def mark(self, source: str | bytes) -> Marking:
        text = typed_text(source).strip()
        picks = {self._find(text)}
        if None in picks:
            picks = {self._find(line) for line in text.split("\n")[:100] if line.strip()} or {None}
        if None in picks:
            picks = {self._find(word) for word in re.split(r"(?:[\s,;&+]|\band\b)+", text, maxsplit=100)}
        if None in picks or (len(picks) > 1 and not self._spec.several):
            what = "the letters of your choices" if self._spec.several else "one letter"
            problem = f"`{one_line(text, 60)}` does not name one option. Give {what}, from a to {self._letters[-1]}."
            return _all_or_nothing([unreadable(problem)])
        feedback = []
        for index, option in enumerate(self._spec.options):
            if index in picks and not option.correct:
                message = option.reason or f"Option {self._letters[index]} is not right."
                feedback.append(Feedback(option.id, message, lesson=self._exercise.passage(option.passage, message)))
        if not feedback and len(picks) < sum(option.correct for option in self._spec.options):
            message = "What you chose is right, but it is not all."
            feedback.append(Feedback("options-missing", message, lesson=self._exercise.passage()))
        return _all_or_nothing(feedback)

    def _find(self, text: str) -> int | None:
        """By its letter, its text, its number, or the words that only it starts with."""
        words = _words(text)
        letter, _, rest = words.removeprefix("option ").partition(" ")
        letter = letter.strip("().:")
        if len(letter) == 1 and letter in self._letters and rest in ("", self._texts[self._letters.index(letter)]):
            return self._letters.index(letter)
        if self._texts.count(words) == 1:
            return self._texts.index(words)
        numbers = [str(number) for number in range(1, len(self._texts) + 1)]
        if words in numbers and not any(re.match(r"\W*\d", text) for text in self._texts):
            return numbers.index(words)
        starts = tuple(words + mark for mark in " ,:")
        starting = [index for index, text in enumerate(self._texts) if text.startswith(starts)]
        return starting[0] if len(starting) == 1 and len(words) > 3 else None


def _words(text: str) -> str:
    return " ".join(text.casefold().replace("`", "").split()).rstrip(".")


class OutputKey(Key):
    case_names = ["the answer"]

    def __init__(self, exercise: Exercise, spec: OutputSpec, sandbox: Sandbox) -> None:
        self._exercise, self._spec = exercise, spec
        self.scale = Scale(spec.points, [1])
        program = trusted.compile_program(ast.parse('__name__ = "__main__"\n' + spec.code))
        with sandbox.run(program, Environment(Rules([], [], None, []), time_limit=5), trusted=True) as run:
            run.call([])
        if not run.notes or run.notes[0].kind != "done" or not run.notes[0].printed.strip():
            problem = outcome(run.notes[0]) if run.notes and run.notes[0].kind != "done" else "prints nothing"
            raise exercise.fault("code", f"it {problem}; fix it")
        self.printed = run.notes[0].printed

    def mark(self, source: str | bytes) -> Marking:
        text = typed_text(source)
        got, want = _lines(text), _lines(self.printed)
        if got == want:
            return _all_or_nothing([])
        known = next((item for item in self._spec.mistakes if _lines(item.answer) == got), None)
        near = [
            ("no-answer", not got, "No answer was given."),
            ("letter-case", _lines(text.casefold()) == _lines(self.printed.casefold()), "Check the capital letters."),
            ("quotes", _unquoted(got) == _unquoted(want), "Check which quotes are printed, if any."),
            ("line-breaks", " ".join(got) == " ".join(want), "Check where the lines break."),
        ]
        for id, applies, message in near:
            if applies and not known:
                return _all_or_nothing([Feedback(id, message if id == "no-answer" else f"Nearly. {message}")])
        right = next((n for n, pair in enumerate(zip(got, want, strict=False)) if len(set(pair)) > 1), None)
        right = min(len(got), len(want)) if right is None else right
        message = "That is not what it prints." + f" It starts with {count(right, 'right line')}." * bool(right)
        return _all_or_nothing([wrong(self._exercise, known, message)])


def _lines(text: str) -> list[str]:
    """Spacing that is hard to see or to type does not count: at the ends of lines, and after commas."""
    text = text.translate(str.maketrans("“”‘’", "\"\"''"))
    return [re.sub(r"([,:]) ", r"\1", " ".join(line.split())) for line in text.strip().splitlines()]


def _unquoted(lines: list[str]) -> list[str]:
    return [re.sub("[\"']", "", line) for line in lines]
