"""What each call should give, and whether a reply gives it."""

from __future__ import annotations

import ast
import copy
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from grader.course.code import Call, literal, parse
from grader.course.exercise import CaseExercise
from grader.course.generating import LABEL
from grader.course.solutions import starter_for
from grader.errors import CourseError, GraderFault, nearest
from grader.feedback.evidence import Probe, Trial
from grader.feedback.showing import outcome, show
from grader.judge.compare import Comparison
from grader.judge.environment import environment_for
from grader.sandbox import trusted
from grader.sandbox.pool import Sandbox
from grader.sandbox.replies import Reply
from grader.sandbox.run import SetupFailed
from grader.sandbox.values import decode, find_opaque
from grader.text import one_line

if TYPE_CHECKING:
    from grader.course.specs import Mistake

_REMEMBERED = 64, 1024  # how many replies to one case keep their verdict, and their greatest length


class Oracle:
    def __init__(self, exercise: CaseExercise, sandbox: Sandbox, comparison: Comparison, cases: list[Call]) -> None:
        self.exercise, self._sandbox = exercise, sandbox
        spec, solution = exercise.spec, exercise.solution
        self.comparison = comparison
        self.watch = "changes" if spec.kind == "function" and spec.keep_arguments else ""
        self._checker: Callable[..., Any] | None = None
        if solution and spec.checker:
            self._checker = solution.function(spec.checker, spec.setup)
        self._reference = solution.tree if solution else parse(starter_for(spec.functions, None))
        self.environment = environment_for(exercise, [case.call for case in cases])
        self.disagreements: list[str] = []  # cases whose stated outcome is not the solution's
        self._mistakes: dict[tuple[Probe, ...], list[tuple[Mistake, list[Trial]]]] = {}

    def passes(self, probe: Probe, reply: Reply) -> bool:
        if probe.raises:
            error = reply.error
            return reply.kind == "raised" and error is not None and probe.raises in error.kinds and not _unmade(reply)
        if reply.kind != "value" or reply.changed:
            return False
        raw = bytes(reply.value)
        verdict = probe.verdicts.get(raw)
        if verdict is None:
            verdict = self.is_right(probe, decode(raw))
            if len(probe.verdicts) < _REMEMBERED[0] and len(raw) <= _REMEMBERED[1]:
                probe.verdicts[raw] = verdict
        return verdict

    def is_right(self, probe: Probe, value: Any) -> bool:
        return self._check(probe, value) if self._checker else self.comparison.same(value, probe.want)

    def same(self, got: Any, want: Any) -> bool:
        """Whether two answers are alike."""
        return self.comparison.same(got, want)

    def meaning(self, value: Any) -> Any:
        """The answer in a reply's value."""
        return value

    def trials(self, probes: list[Probe], replies: list[Reply]) -> list[Trial]:
        return [
            Trial(probe, reply, self.passes(probe, reply), self.meaning)
            for probe, reply in zip(probes, replies, strict=True)
        ]

    def mistakes(self, probes: list[Probe]) -> Iterator[tuple[Mistake, list[Trial]]]:
        """Each is run only when the search gets to it."""
        done = self._mistakes.setdefault(tuple(probes), [])
        yield from done
        for mistake, form in self.exercise.mistaken_forms[len(done) :]:
            replies = self._run(
                self.exercise.mistaken_program(mistake, form), [probe.code for probe in probes], self.watch
            )
            done.append((mistake, self.trials(probes, replies)))
            yield done[-1]

    def _check(self, probe: Probe, got: Any) -> bool:
        assert self._checker
        want, args, kwargs = copy.deepcopy((probe.want, probe.args, probe.kwargs))
        odd = got is None or find_opaque(got) is not None
        try:
            verdict = self._checker(got, want, *args, **kwargs)
        except AssertionError:
            return False
        except (Exception, SystemExit) as error:
            if odd:
                return False
            # The exception's text could hold a hidden input, and a student may read this.
            raise GraderFault(f"The checker of `{self.exercise.id}` raised {type(error).__name__}.") from error
        if type(verdict).__name__ not in ("bool", "bool_"):
            raise GraderFault(f"The checker of `{self.exercise.id}` must return True or False.")
        return bool(verdict)

    def _run(self, tree: ast.Module, calls: list[bytes], watch: str) -> list[Reply]:
        program = trusted.compile_program(tree)
        path = self.exercise.solution_path
        try:
            with self._sandbox.run(program, self.environment, watch, trusted=True) as run:
                replies = run.call(calls)
        except SetupFailed as failure:
            raise self.exercise.fault("setup", f"it {outcome(failure.reply)}; fix it") from None
        if failed := [note for note in run.notes if note.kind != "done"]:
            raise CourseError(f"{path}: its top-level code {outcome(failed[0])}; fix it.")
        if run.missing:
            raise self.exercise.fault("functions", f"{path} does not define `{run.missing[0]}`; define it there")
        return replies

    def work_out(self, cases: list[Call]) -> list[Probe]:
        probes = [Probe(case.call, trusted.compile_call(ast.parse(case.call))) for case in cases]
        # Visible cases first, as a submission meets them: a function may keep something from call to call.
        order = [probe for _, probe in sorted(zip(cases, probes, strict=True), key=lambda pair: pair[0].hidden)]
        answers = self._run(self._reference, [probe.code for probe in order], "arguments")
        replies = dict(zip(order, answers, strict=True))
        for number, (case, probe) in enumerate(zip(cases, probes, strict=True), 1):
            reply = replies[probe]
            if reply.arguments and isinstance(arguments := decode(reply.arguments), list):
                probe.function, probe.args, probe.kwargs = arguments
            probe.raises, probe.any_of_several = case.raises, self._checker is not None
            if problem := self._problem_with(case, reply):
                if case.label == LABEL:
                    raise self.exercise.fault("generator", f"on {one_line(case.call)}, {problem}")
                raise self.exercise.fault(f"cases[{number}].call", problem)
            probe.want = self.meaning(reply.result()) if case.expect is None else literal(case.expect)
            if self.exercise.solution and (case.expect or case.raises) and not self.passes(probe, reply):
                did = f"gives {show(self.meaning(reply.result()))}" if reply.kind == "value" else outcome(reply)
                problem = f"the solution fails this case: it {did}. One of the two is wrong"
                self.disagreements.append(str(self.exercise.fault(f"cases[{number}]", problem)))
        return probes

    def _problem_with(self, case: Call, reply: Reply) -> str | None:
        error = reply.error
        if error and _unmade(reply):
            return f"{error.message}; list it in `functions` or define it in `setup`"
        if case.raises and error and case.raises not in error.kinds and nearest(case.raises, error.kinds, 0.85):
            return f'the solution {outcome(reply)}; correct the spelling in raises = "{case.raises}"'
        if case.expect is not None or case.raises:
            return None
        if error:
            return f'the solution {outcome(reply)}; fix it, or set raises = "{error.kinds[0]}"'
        if reply.kind != "value":
            return f"the solution {outcome(reply)}; fix it, or raise `time_limit` or `memory_limit`"
        opaque = find_opaque(reply.result())
        if opaque and opaque.text.startswith(("<too large", "<nested over")):
            return f"the solution gives {opaque.text}; use a smaller input, or have the call return a summary"
        if opaque and not self._checker:
            return f"the solution gives {opaque.text}, which is not plain data; have the call take plain data from it"
        return None


def _unmade(reply: Reply) -> bool:
    """Whether the call itself names something that is not defined."""
    return reply.error is not None and "NameError" in reply.error.kinds and not reply.error.line
