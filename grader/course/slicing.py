"""Finds the part of a module that some names depend on."""

import ast
from collections.abc import Mapping

Definition = ast.FunctionDef | ast.ClassDef


def needed_for(names: list[str], statements: list[ast.stmt]) -> list[ast.stmt]:
    """The statements that make or change `names`, and so on for all that those mention."""
    mentions = list(map(globals_in, statements))
    makes = list(map(made_by, statements))
    wanted, chosen = {*names, "*", "annotations"}, set[int]()
    while more := [index for index, made in enumerate(makes) if index not in chosen and made & wanted]:
        chosen.update(more)
        wanted.update(*(mentions[index] for index in more))
    return [statements[index] for index in sorted(chosen)]


def globals_in(statement: ast.stmt) -> set[str]:
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if isinstance(statement, ast.FunctionDef):
        local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        outer = [*statement.decorator_list, *statement.args.defaults]
        local -= {part.id for node in outer for part in ast.walk(node) if isinstance(part, ast.Name)}
        names -= local - {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return names


def made_by(statement: ast.stmt) -> set[str]:
    if isinstance(statement, Definition):
        return {statement.name}
    nodes = list(ast.walk(statement))
    made = {(node.asname or node.name).partition(".")[0] for node in nodes if isinstance(node, ast.alias)}
    made |= {node.name for node in nodes if isinstance(node, Definition)}
    for node in nodes:
        if isinstance(node, ast.Name | ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            made |= {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
        elif isinstance(node, ast.Expr) and isinstance(
            node.value, ast.Call
        ):  # as in `DATA.sort()` or `random.shuffle(DATA)`
            if isinstance(node.value.func, ast.Attribute):
                made |= {part.id for part in ast.walk(node.value) if isinstance(part, ast.Name)}
    return made


def reachable(definitions: Mapping[str, Definition], names: list[str]) -> list[Definition]:
    """The definitions of `names`, and of the helpers that they use."""
    found: dict[str, Definition] = {}
    wanted = names[::-1]
    while wanted:
        if (name := wanted.pop()) in definitions and name not in found:
            found[name] = definitions[name]
            if len(found) < len(definitions):
                wanted += [node.id for node in ast.walk(found[name]) if isinstance(node, ast.Name)]
    return list(found.values())
