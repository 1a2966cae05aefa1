"""Chooses what to tell the student, most useful first."""

from grader.feedback.evidence import Evidence, Trial
from grader.feedback.finding import Finding
from grader.feedback.leftovers import leftovers
from grader.feedback.limits import broken_rule, stopped
from grader.feedback.mistakes import known_mistake
from grader.feedback.showing import example, outcome
from grader.feedback.unreadable import unreadable
from grader.result import CaseResult, Feedback
from grader.text import count, listing, one_line


def diagnose(evidence: Evidence, cases: list[CaseResult]) -> list[Feedback]:
    failed = [case for case in cases if case.verdict != "passed"]
    findings = (_causes(evidence) or [_hidden_only(failed)] if failed else []) + leftovers(evidence)
    return [_dress(finding, evidence) for finding in findings]


def _causes(evidence: Evidence) -> list[Finding]:
    compiled = evidence.compiled
    if compiled.problem:
        return [unreadable(compiled.problem, evidence)]
    if compiled.violations:
        return [broken_rule(site.rule, site.what, site.line) for site in compiled.violations[:3]]
    if missing := [f"`{name}`" for name in evidence.exercise.spec.functions if name in evidence.missing]:
        return [Finding("missing-function", f"The file does not define {listing(missing)}.")]
    if not evidence.failures:
        return []
    stops = filter(None, (stopped(trial, evidence) for trial in evidence.failures))
    return [next(stops, None) or known_mistake(evidence) or _plain(evidence.failures[0])]


def _plain(trial: Trial) -> Finding:
    if trial.reply.error:
        return Finding("exception", f"The call {outcome(trial.reply)}.", trial.reply.error.line or None, trial)
    if trial.reply.changed:
        return Finding("changes-arguments", "The function changes its arguments. Work on a copy.", None, trial)
    return Finding("wrong-value", "The result is not the one wanted.", None, trial)


def _hidden_only(failed: list[CaseResult]) -> Finding:
    slow = [case for case in failed if case.verdict == "timeout"]
    labels = listing(list(dict.fromkeys(one_line(case.label) for case in slow or failed)))
    if slow:
        return Finding("timeout", f"Time ran out on {count(len(slow), 'hidden case')}: {labels}.")
    return Finding("wrong-value", f"The result is wrong on {count(len(failed), 'hidden case')}: {labels}.")


def _dress(finding: Finding, evidence: Evidence) -> Feedback:
    code = evidence.code_at(finding.line)
    about_the_task = finding.trial is not None or finding.id == "wrong-value"
    return Feedback(
        finding.id,
        finding.message,
        finding.line or None,
        evidence.exercise.passage(finding.passage) if about_the_task else None,
        example(finding.trial, evidence) if finding.trial else None,
        one_line(code.strip(), 100) if code else None,
        finding.note,
    )
