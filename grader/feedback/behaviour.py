"""Names the cause of one function's wrong results, from the strongest evidence to the weakest."""

import ast

from grader.feedback import patterns
from grader.feedback.conditions import condition
from grader.feedback.evidence import Evidence, Trial
from grader.feedback.finding import Finding
from grader.feedback.slips import own_nodes, returns_of, slips

_IN_PLACE = ("sort", "reverse", "append", "extend", "insert", "remove", "update", "add", "shuffle", "clear")


def wrong_results(trials: list[Trial], evidence: Evidence) -> list[Finding]:
    returned = [trial for trial in trials if trial.reply.kind == "value"]
    wrong = [trial for trial in returned if not trial.passed]
    if not wrong:
        return []
    first, passing = wrong[0], [trial for trial in trials if trial.passed]
    if first.probe.raises:
        message = f"It returns a value here, where the task asks it to raise {first.probe.raises}."
        return [Finding("no-exception", message, None, first)]
    if first.reply.changed:
        return [Finding("changes-arguments", "The function changes its arguments. Work on a copy.", None, first)]
    wrong = [trial for trial in wrong if not (trial.probe.raises or trial.reply.changed)]
    nothing, valued = ([trial for trial in returned if (trial.got is None) is flag] for flag in (True, False))
    nothing, wrong = [trial for trial in nothing if trial in wrong], [trial for trial in valued if trial in wrong]
    found = [_gave_none(nothing, valued, evidence)] if nothing else []
    return found + (_wrong_values(wrong, valued, passing, evidence) if wrong else [])


def _wrong_values(wrong: list[Trial], returned: list[Trial], passing: list[Trial], evidence: Evidence) -> list[Finding]:
    first = wrong[0]
    certain, likely = slips(first.probe.function, wrong, evidence)
    found = [*certain[:1], *patterns.exact(wrong, returned, evidence)[:1]]
    if not found:
        rough = patterns.rough(wrong, evidence)
        if when := condition(wrong, passing, evidence):
            message = f"The result is wrong only when {when.phrase}." + "".join(f" {x.message}" for x in rough[:1])
            rough = [Finding(when.id, message)]
        elif len(wrong) < 2:
            rough = [item for item in rough if item.id != "off-by-one"]  # one small number is often 1 from another
        found = [item._replace(doubtful=True) for item in rough[:1]]
    found = found + likely[:1] or [Finding("wrong-value", "The result is not the one wanted.", doubtful=True)]
    return [item._replace(trial=first) for item in found]


def _gave_none(nothing: list[Trial], others: list[Trial], evidence: Evidence) -> Finding:
    trial, name = nothing[0], nothing[0].probe.function
    node, subject = evidence.definitions.get(name), f"`{name}`" if name else "The function"
    returns = returns_of(node) if node else []
    printed = trial.reply.printed.strip()
    if printed and ((node and not returns) or printed.endswith(str(trial.probe.want))):
        prints = [item.lineno for item in own_nodes(node) if isinstance(item, ast.Name) and item.id == "print"]
        message = f"{subject} prints its result but does not return it. Printing shows a value; `return` hands it back."
        return Finding("prints-instead-of-returning", message, max(prints, default=None), trial)
    if node and not returns:
        message = f"{subject} never returns a value, so every call gives None."
        return Finding("missing-return", message, node.end_lineno, trial)
    names = {item.value.id for item in returns if isinstance(item.value, ast.Name)}
    for item in own_nodes(node):
        kept = isinstance(item, ast.Assign) and any(getattr(target, "id", None) in names for target in item.targets)
        match item:
            case (
                ast.Return(ast.Call(ast.Attribute(attr=method)))
                | ast.Assign(value=ast.Call(ast.Attribute(attr=method)))
            ) if method in _IN_PLACE and (kept or item in returns):
                message = f"`.{method}()` changes its object and gives None, and that None is what gets returned."
                return Finding("none-from-method", message, item.lineno, trial)
            case ast.Expr(ast.Call(ast.Name(called))) if called == name:
                message = f"{subject} calls itself here but does not return the result, so the call gives None."
                return Finding("none-on-some-path", message, item.lineno, trial)
    message = f"On this input {subject} ends without returning a value, so it gives None."
    bare = [item for item in own_nodes(node) if isinstance(item, ast.Return) and _is_none(item.value)]
    if bare:
        message = f"On this input {subject} gives None, where a value is wanted."
    if when := condition(nothing, others, evidence):
        message += f" That happens only when {when.phrase}."
    return Finding("none-on-some-path", message, None, trial)


def _is_none(value: ast.expr | None) -> bool:
    return value is None or (isinstance(value, ast.Constant) and value.value is None)
