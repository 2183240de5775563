"""Every small edit of a function, made mechanically: a symbol, a name, a number, a line, or its indentation."""

import ast
import copy

SIGNS = {
    ast.Add: [ast.Sub, ast.Mult], ast.Sub: [ast.Add], ast.Mult: [ast.Div, ast.Add], ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult], ast.FloorDiv: [ast.Div, ast.Mod], ast.Mod: [ast.FloorDiv], ast.MatMult: [ast.Mult],
    ast.And: [ast.Or], ast.Or: [ast.And], ast.BitAnd: [ast.BitOr], ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt], ast.LtE: [ast.Lt, ast.GtE], ast.Gt: [ast.GtE, ast.Lt], ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq, ast.GtE, ast.LtE], ast.NotEq: [ast.Eq], ast.In: [ast.NotIn], ast.NotIn: [ast.In],
}  # fmt: skip
WORDS = {
    "max": ["min", "argmax", "sum"], "min": ["max"], "argmax": ["argmin", "max"], "mean": ["sum", "median", "max"],
    "sum": ["max", "mean", "len"], "prod": ["sum", "min"], "len": ["sum"], "sqrt": ["log", "square"], "log": ["log10"],
    "zeros": ["ones"], "any": ["all"], "all": ["any"],
}  # fmt: skip


def mutants(function):
    """Each edit of a function's syntax tree, as another tree."""
    names = {node.arg for node in ast.walk(function) if isinstance(node, ast.arg)}
    names |= {
        node.id for node in ast.walk(function) if isinstance(getattr(node, "ctx", 0), ast.Store) and is_name(node)
    }
    seen = {ast.unparse(function)}
    for holder, place in list(places(function)):
        original = holder[place]
        for edit in edits_of_block(original) if is_block(original) else edits(original, sorted(names - {"_"})):
            holder[place] = edit
            source = ast.unparse(ast.fix_missing_locations(function))
            holder[place] = original
            if source not in seen:
                seen.add(source)
                yield source


def is_name(node):
    return isinstance(node, ast.Name)


def is_block(value):
    return isinstance(value, list) and value and isinstance(value[0], ast.stmt)


def places(function):
    """Each (dict or list, key) at which a part of the tree is held."""
    for node in ast.walk(function):
        for field, value in ast.iter_fields(node):
            yield vars(node), field
            if isinstance(value, list):
                yield from ((value, i) for i in range(len(value)))


def changed(node, **fields):
    node = copy.copy(node)
    vars(node).update(fields)
    return node


def edits(node, names):
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.parse(f"({other})").body[0].value for other in (value + 1, value - 1, 0))
        case ast.Name(name, ast.Load()):
            yield from (ast.Name(other) for other in (names if name in names else WORDS.get(name, [])))
        case ast.Attribute(attr=word):
            yield from (changed(node, attr=other) for other in WORDS.get(word, []))
        case ast.BinOp(left, _, right):
            yield from (left, right, changed(node, left=right, right=left))
            if isinstance(node.op, ast.Div):  # a careless guard against dividing by 0
                yield changed(node, right=ast.Call(ast.Name("max"), [right, ast.Constant(1)], []))
        case ast.BoolOp(values=values):
            yield from (changed(node, values=values[:i] + values[i + 1 :]) for i in range(len(values)))
        case ast.UnaryOp(operand=operand) | ast.Call(args=[operand]) | ast.Subscript(operand, ast.Slice()):
            yield operand
        case ast.If() | ast.IfExp():
            yield from (changed(node, test=ast.Constant(always)) for always in (True, False))
        case ast.AugAssign(target, _, value):
            yield ast.Assign([target], value)
        case ast.Break():
            yield ast.Continue()
        case _:
            yield from (other() for other in SIGNS.get(type(node), []))


def edits_of_block(lines):
    for i, line in enumerate(lines):
        before, after = lines[:i], lines[i + 1 :]
        yield [*before, ast.Pass(), *after]
        if after:
            yield [*before, after[0], line, *after[1:]]
        if isinstance(line, ast.For | ast.While | ast.If):
            if len(line.body) > 1:
                yield [*before, line.body[0], changed(line, body=line.body[1:]), *after]
                yield [*before, changed(line, body=line.body[:-1]), line.body[-1], *after]
            if after:
                yield [*before, changed(line, body=[*line.body, after[0]]), *after[1:]]
            if before:
                yield [*before[:-1], changed(line, body=[before[-1], *line.body]), *after]
