"""An exercise as a student reads it before starting."""

import re

from grader.course.exercise import Exercise
from grader.feedback.render import wrap
from grader.sandbox.rules import DEFAULT_IMPORTS
from grader.text import clean, one_line


def task_text(exercise: Exercise, width: int) -> str:
    spec = exercise.spec
    blocks = [_reflow(block, width) for block in spec.prompt.strip().split("\n\n")]
    examples = []
    for case in [case for case in spec.cases if not case.hidden][:6]:
        outcome = f"  raises {case.raises}" if case.raises else f"  ->  {case.expect}" if case.expect else ""
        examples.append("  " + one_line(case.call.replace("\n", "; ") + outcome))
    if examples:
        blocks.append("\n".join(["Examples:", *examples]))
    rules = []
    if spec.forbid:
        rules.append(f"Do not use: {', '.join(spec.forbid)}.")
    if spec.imports != DEFAULT_IMPORTS and "*" not in spec.imports:
        rules.append(f"You may import: {', '.join(spec.imports) or 'nothing'}.")
    if spec.keep_arguments:
        rules.append("Leave the arguments unchanged.")
    if rules:
        blocks.append("\n".join(wrap(" ".join(rules), width)))
    return "\n\n".join(blocks)


def _reflow(block: str, width: int) -> str:
    """Wrap prose; leave code, lists and tables as they were written."""
    laid_out = re.search(r"^(\s{2,}|```|[-*|] |\d+\. )", block, re.MULTILINE)
    return clean(block) if laid_out else "\n".join(wrap(block, width))
