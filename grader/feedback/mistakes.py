"""Recognises an author's known mistakes by behaviour."""

from grader.feedback.evidence import Evidence, Trial
from grader.feedback.finding import Finding


def known_mistake(evidence: Evidence) -> Finding | None:
    """The mistake that does what the submission does on every call.

    A call on which just one of the two raises is forgiven, if two wrong values agree: the student may have
    made this mistake and also missed an edge case.
    """
    best: tuple[int, Finding] | None = None
    for mistake, theirs in evidence.mistakes([trial.probe for trial in evidence.trials]):
        shown: list[Trial] = []
        errors: list[Trial] = []
        forgiven = 0
        for ours, other in zip(evidence.trials, theirs, strict=True):
            if (ours.passed and other.passed) or ours.reply.kind == "skipped":
                continue
            if _alike(ours, other, evidence):
                (shown if ours.reply.kind == "value" else errors).append(ours)
            elif "raised" in (ours.reply.kind, other.reply.kind):
                forgiven += 1
            else:
                break
        else:
            # Any slip can raise, so exceptions alone identify a mistake only if other calls go well.
            by_errors = errors and any(trial.passed for trial in evidence.trials)
            if (len(shown) > 1 or (not forgiven and (shown or by_errors))) and (not best or forgiven < best[0]):
                trial = next(trial for trial in evidence.trials if trial in shown or trial in errors)
                line = trial.reply.error.line if trial.reply.error else None
                best = forgiven, Finding(mistake.id, mistake.message, line or None, trial, mistake)
                if not forgiven:
                    break
    return best[1] if best else None


def _alike(ours: Trial, other: Trial, evidence: Evidence) -> bool:
    if ours.passed or other.passed or ours.reply.kind != other.reply.kind:
        return False
    if ours.reply.error and other.reply.error:
        return ours.reply.error.kinds[0] == other.reply.error.kinds[0]
    if ours.reply.kind != "value" or bool(ours.reply.changed) != bool(other.reply.changed):
        return False
    return ours.reply.value == other.reply.value or evidence.same(ours.got, other.got)
