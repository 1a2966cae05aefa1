"""The key of a function exercise: it runs a submission on the cases, and gathers evidence for feedback."""

import time
from functools import cached_property, partial

from grader.course.exercise import CodeExercise
from grader.course.generating import generate
from grader.feedback.diagnosis import causes, diagnose
from grader.feedback.evidence import Evidence, Probe, Trial
from grader.feedback.showing import example
from grader.judge.environment import require_libraries
from grader.judge.key import Key, Marking
from grader.judge.oracle import Oracle
from grader.judge.preparing import Prepared
from grader.judge.scoring import Scale
from grader.result import CaseResult, Example, Hint, Verdict
from grader.sandbox.pool import Sandbox
from grader.sandbox.replies import CRASHED, Compiled
from grader.text import one_line

_VERDICTS: tuple[Verdict, ...] = ("passed", "failed", "timeout")
_HURRY = 8  # how much sooner a run that is only for feedback gives up, where loops are likely
_REPAIR_SECONDS = 3


class FunctionKey(Key):
    def __init__(self, exercise: CodeExercise, sandbox: Sandbox) -> None:
        self.exercise, self._sandbox = exercise, sandbox
        require_libraries(exercise)
        generated, self._practice_cases = generate(exercise)
        self.cases = exercise.spec.cases + generated
        self.scale = Scale(exercise.spec.points, [case.weight for case in self.cases])
        self.oracle = Oracle(exercise, sandbox, self.cases + self._practice_cases)
        self.environment = self.oracle.environment
        self.probes = self.oracle.work_out(self.cases)
        self.case_names = [one_line(case.call) for case in self.cases]
        self.warnings = self.oracle.disagreements
        self.visible = [probe for probe, case in zip(self.probes, self.cases, strict=True) if not case.hidden]
        self.hidden = [probe for probe, case in zip(self.probes, self.cases, strict=True) if case.hidden]
        self._results = [
            {verdict: CaseResult(case.label or f"case {number}", case.hidden, verdict) for verdict in _VERDICTS}
            for number, case in enumerate(self.cases, 1)
        ]

    @cached_property
    def practice(self) -> list[Probe]:
        return self.oracle.work_out(self._practice_cases) if self._practice_cases else []

    def mark(self, source: str | bytes) -> Marking:
        work = self.prepare(source)
        evidence, cases = self._examine(work)
        return Marking(cases, [work.placed(item) for item in diagnose(evidence, cases) + work.notes[:3]])

    def prepare(self, source: str | bytes) -> Prepared:
        return Prepared(source, self._sandbox, self.environment.rules)

    def failures(self, source: str | bytes) -> list[Example]:
        work = self.prepare(source)
        evidence = self._evidence(work)
        return [example(trial, evidence) for trial in self.try_out(work.compiled, self.probes) if not trial.passed]

    def hints(self, source: str | bytes) -> list[Hint]:
        from grader.feedback.ladder import ladder

        work = self.prepare(source)
        evidence, cases = self._examine(work)
        found = causes(evidence, cases)
        hints = ladder(found, evidence, cases, partial(self._repair, work, evidence)) if found else []
        return [Hint(hint.title, work.placed(hint.feedback)) for hint in hints]

    def try_out(self, compiled: Compiled, probes: list[Probe], hurry: bool = False) -> list[Trial]:
        """Run calls that count for no marks, in a process of their own."""
        if not probes or compiled.problem or compiled.violations:
            return []
        environment = self.environment._replace(time_limit=self.environment.time_limit / (_HURRY if hurry else 1))
        with self._sandbox.run(compiled, environment, self.oracle.watch) as run:
            return self.oracle.trials(probes, run.call([probe.code for probe in probes]))

    def _evidence(self, work: Prepared) -> Evidence:
        return Evidence(self.exercise, work.source, work.compiled, self.oracle.comparison.same, self.oracle.mistakes)

    def _examine(self, work: Prepared) -> tuple[Evidence, list[CaseResult]]:
        oracle, compiled, evidence = self.oracle, work.compiled, self._evidence(work)
        replies = dict.fromkeys(self.probes, CRASHED)
        if not (compiled.problem or compiled.violations):
            with self._sandbox.run(compiled, self.environment, oracle.watch) as run:
                visible = run.call([probe.code for probe in self.visible])
                # From here on the submission knows hidden inputs, so only verdicts are taken from it.
                hidden = run.call([probe.code for probe in self.hidden])
            replies.update(zip(self.visible + self.hidden, visible + hidden, strict=True))
            evidence.trials = oracle.trials(self.visible, visible)
            evidence.notes, evidence.missing = run.notes, run.missing
        passed = [oracle.passes(probe, reply) for probe, reply in replies.items()]
        cases = [
            results["passed" if ok else "timeout" if reply.kind in ("timeout", "skipped") else "failed"]
            for results, ok, reply in zip(self._results, passed, replies.values(), strict=True)
        ]
        evidence.practice = lambda: self.try_out(compiled, self.practice, any(c.verdict == "timeout" for c in cases))
        return evidence, cases

    def _repair(self, work: Prepared, evidence: Evidence) -> tuple[int, str] | None:
        """The line and the code where one small change makes every visible and practice case pass."""
        from grader.judge.mutation import mutants

        if not evidence.failures or any(part.module for part in work.layout.parts):
            return None
        deadline, rounds = (
            time.monotonic() + _REPAIR_SECONDS,
            [[evidence.failures[0].probe], self.visible, self.practice],
        )
        for mutant in mutants(evidence.tree, evidence.code_of(self.exercise.spec.functions), repairing=True):
            compiled = work.compile(mutant.source)
            trials = (trial for probes in rounds for trial in self.try_out(compiled, probes, hurry=True))
            if not (compiled.problem or compiled.violations) and all(trial.passed for trial in trials):
                return mutant.line, mutant.before
            if time.monotonic() > deadline:
                break
        return None
