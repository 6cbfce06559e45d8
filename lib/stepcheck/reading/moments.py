"""Reading expectations, variances, probabilities and distributions."""

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import ONE, Bound, Root, fitted, multiply, reciprocal, same_size
from stepcheck.operators.moments import Distributed, Plim, covariance, mean
from stepcheck.operators.node import ANY, Node, walk
from stepcheck.operators.sums import Whole
from stepcheck.operators.symbols import Parameter
from stepcheck.reading.events import event, is_event
from stepcheck.reading.scope import BARS, sequence_key, symbol_key
from stepcheck.reading.state import Read, Reading
from stepcheck.tex.layout import BRACKETS, Atom, Row, spelling, split
from stepcheck.tex.sentences import RELATIONS

MOMENTS = {
    **{name: name.capitalize() for name in ("E", "Var", "var", "Cov", "cov", "Corr", "corr")},
    "SD": "SD",
    "sd": "SD",
}
PROBABILITIES = ("P", "Pr", r"\Pr", "Prob")
# Each family of distributions, and how many parameters it has.
FAMILIES = {
    "N": ("normal", 2),
    "Normal": ("normal", 2),
    "t": ("t", 1),
    r"\chi": ("chi-squared", 1),
    "F": ("F", 2),
}


def given(reader: Reading, row: Row, bracket: Atom) -> Node:
    """Read an argument or a conditioning variable: an expression, or a whole sequence in bold."""
    meanings = reader.scope.meanings
    if len(row) == 1 and row[0].text == r"\mathbf" and symbol_key(row[0]) not in meanings:
        key = sequence_key(row[0].inside[0][0])
        if key in meanings and not row[0].scripted:
            return Whole(meanings[key])
    return reader.argument(row, bracket.position)


def _conditions(reader: Reading, row: Row, bracket: Atom, events: bool) -> tuple[list[Node], Node]:
    """What follows the bar: the variables that are given, and the event that is."""
    rows = split(row, ",")
    if len(rows) > 2 and spelling(rows[-2]) == r"\dots" and rows[0]:
        key = sequence_key(rows[0][0])
        listed = [spelling(item) for item in (*rows[:-2], rows[-1])]
        places = [*range(1, len(rows) - 1), "n"]
        if key in reader.scope.meanings and listed == [f"{key[:-2]}{k}}}" for k in places]:
            return [Whole(reader.scope.meanings[key])], ONE
    variables, happened = [], []
    for item in rows:
        unknown = events and all(_is_undeclared(reader, atom) for atom in item)
        if unknown or is_event(reader, item) or any(atom.text in RELATIONS for atom in item):
            happened.append(event(reader, item, bracket.position))
        else:
            variables.append(given(reader, item, bracket))
            if isinstance(variables[-1], Bound):
                raise Unreadable(
                    "this is a number, so it says nothing: write X = x", item[0].position
                )
    return variables, multiply(*happened) if happened else ONE


def _is_undeclared(reader: Reading, atom: Atom) -> bool:
    name = atom.inside[0][0] if atom.inside and atom.inside[0] else atom
    return (
        not {symbol_key(name), sequence_key(name), symbol_key(atom)} & reader.scope.meanings.keys()
    )


def split_at_bar(row: Row, position: int) -> tuple[Row, Row | None]:
    """What stands before and after the bar that means "given"."""
    bars = [k for k, atom in enumerate(row) if atom.text in BARS]
    mids = [k for k in bars if row[k].text == r"\mid"] or (bars if len(bars) % 2 else [])
    if len(mids) > 1:
        raise Unreadable(r"which bar means 'given'? Write \mid, once", position)
    return (row[: mids[0]], row[mids[0] + 1 :]) if mids else (row, None)


def _refuse_undeclared(reader: Reading, nodes: list[Node], position: int) -> None:
    if reader.undeclared.keys() & walk(nodes):
        message = "which of these symbols are random? Declare each with let or let random"
        raise Unreadable(message, position)


def moment(reader: Reading, name: Atom, bracket: Atom) -> Node:
    """Read E, Var, SD, Cov or Corr, with its arguments and whatever it is conditioned on."""
    kind = MOMENTS[name.text]
    if name.text.islower() and name.text in reader.scope.words:
        message = f"is this a population's moment or a sample's? Write {kind}, or add the subscript"
        raise Unreadable(message, name.position)
    if kind == "E" and bracket.text == "()" and spelling(bracket.sup) not in ("", r"\top", "-1"):
        message = "is the power inside the mean or outside? Write E[X^2] or (E[X])^2"
        raise Unreadable(message, bracket.sup[0].position)
    before, after = split_at_bar(bracket.inside[0], bracket.position)
    rows = split(before, ",")
    values = [reader.argument(item, bracket.position) for item in rows]
    if len(rows) != (2 if kind in ("Cov", "Corr") else 1) and not (
        kind == "Cov" and values[0].shape
    ):
        count = "two arguments" if kind in ("Cov", "Corr") else "one argument"
        raise Unreadable(f"{kind} takes {count}", bracket.position)
    reader.parts += zip(rows, values, strict=True)
    known, happened = ([], ONE) if after is None else _conditions(reader, after, bracket, False)
    if (
        after
        and any(ANY in g.indices for g in known if not isinstance(g, Parameter))
        and not any(ANY in v.indices for v in values)
    ):
        message = r"given one observation or all of them? Write x_i or \mathbf{x}"
        raise Unreadable(message, after[0].position)
    _refuse_undeclared(reader, [*values, *known, happened], bracket.position)
    reader.uses.add(kind)
    if kind == "E":
        return mean(values[0], known, happened)
    result = covariance(values[0], values[-1], known, happened)
    if kind == "Corr":
        spread = Root(multiply(*(covariance(v, v, known, happened) for v in values)))
        return multiply(result, reciprocal(spread))
    return Root(result) if kind == "SD" else result


def probability(reader: Reading, bracket: Atom) -> Node:
    before, after = split_at_bar(bracket.inside[0], bracket.position)
    value = event(reader, before, bracket.position)
    known, happened = ([], ONE) if after is None else _conditions(reader, after, bracket, True)
    _refuse_undeclared(reader, [value, *known, happened], bracket.position)
    reader.uses.add("P")
    return mean(value, known, happened)


def plim(reader: Reading, sign: Atom, rest: Row) -> Read:
    """A plim covers the bracket after it, or else the product up to the next plim."""
    if spelling(sign.sub) not in ("", r"n\to\infty") or sign.sup:
        raise Unreadable(r"a plim is taken as n \to \infty", sign.position)
    later = (k for k, atom in enumerate(rest) if atom.text.lstrip("\\") == "plim")
    end = next(later, len(rest))
    end -= end > 0 and rest[end - 1].text in (r"\cdot", "/")
    value = reader.product(rest[:end], sign.position)
    _refuse_undeclared(reader, [value], sign.position)
    return Plim(value), rest[end:]


def distributed(reader: Reading, left: Row, sign: Atom, right: Row) -> Node:
    r"""Read a claim such as T \mid \mathbf{x} \sim t_{n-2}."""
    name = right[0] if right else sign
    bracket = right[1] if len(right) == 2 and right[1].text in BRACKETS else None
    rows = split(bracket.inside[0] if bracket else name.sub, ",")
    family, count = FAMILIES.get(name.text, ("", 0))
    if (
        len(rows) != count
        or len(right) != 1 + bool(bracket)
        or (bracket and bracket.scripted)
        or spelling(name.sup) != ("2" if family == "chi-squared" else "")
    ):
        message = r"the distribution must be N(\mu, \sigma^2), t_k, \chi^2_k or F_{k,m}"
        raise Unreadable(message, name.position)
    before, after = split_at_bar(left, sign.position)
    value = reader.argument(before, sign.position)
    known, happened = ([], ONE) if after is None else _conditions(reader, after, sign, False)
    _refuse_undeclared(reader, [value, *known], sign.position)
    parameters = [reader.expression(row, name.position) for row in rows]
    if happened is not ONE:
        raise Unreadable("a distribution can be given variables, but not an event", sign.position)
    if value.shape:
        if family != "normal" or not same_size(value.shape[1], ONE):
            raise Unreadable("only a normal distribution can be a vector's", sign.position)
        parameters = [
            fitted(parameters[0], value.shape),
            fitted(parameters[1], value.shape[:1] * 2),
        ]
    elif any(parameter.shape for parameter in parameters):
        raise Unreadable("a number cannot have a vector's distribution", sign.position)
    return Distributed(value, family, count, *parameters, *known)
