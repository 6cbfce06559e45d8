"""Reading an expression, by recursive descent: sum, product, factor."""

import re
from collections.abc import Callable
from fractions import Fraction

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import (
    MINUS_ONE,
    ONE,
    ZERO,
    Absolute,
    Root,
    add,
    multiply,
    negative,
    number,
    reciprocal,
    whole,
)
from stepcheck.operators.functions import Binomial, Floor, factorial_of, nth_root, power
from stepcheck.operators.matrices import (
    Determinant,
    Entry,
    Kronecker,
    Trace,
    blocks,
    refuse_unsized,
    transpose,
)
from stepcheck.operators.moments import Choice
from stepcheck.operators.node import Node, walk
from stepcheck.reading import calculus, functions, moments, names, sums
from stepcheck.reading.events import event
from stepcheck.reading.scope import is_name, symbol_key, unprimed
from stepcheck.reading.state import TIMES, Read, Reading, placed
from stepcheck.tex.layout import (
    BRACKETS,
    CASES,
    MATRIX,
    Atom,
    Row,
    as_word,
    atoms_in,
    spelling,
    split,
)
from stepcheck.tex.plaintext import plain
from stepcheck.tex.shorthand import expanded

# The signs that govern what comes after them.
PREFIXES: dict[str, Callable[[Reading, Atom, Row], Read]] = {
    **dict.fromkeys(sums.SIGNS, sums.summation),
    r"\int": calculus.integral,
    r"\lim": calculus.limit,
    **dict.fromkeys(("plim", r"\plim"), moments.plim),
}
# What each bracket, fraction or root makes of the expressions inside it.
ENCLOSURES: dict[str, Callable[..., Node]] = {
    **dict.fromkeys(BRACKETS, lambda inner: inner),
    r"\frac": lambda top, bottom: multiply(top, reciprocal(bottom)),
    r"\binom": Binomial,
    r"\sqrt": lambda inner, order=None: nth_root(inner, order) if order else Root(inner),
    "||": lambda inner: Determinant(inner) if inner.shape else Absolute(inner),
    r"\|\|": lambda inner: Root(Trace(multiply(transpose(inner), inner))),
    "floor": Floor,
    "ceil": lambda inner: negative(Floor(negative(inner))),
}
ALWAYS_FUNCTIONS = tuple("fghFGH")


class Reader(Reading):
    def expression(self, row: Row, position: int = 0) -> Node:
        if not row:
            raise Unreadable("something is missing here", position)
        row = expanded(row)
        cuts = [
            k
            for k in range(1, len(row))
            if row[k].text in ("+", "-") and row[k - 1].text not in ("/", *TIMES)
        ]
        outer, self.summed = self.summed, set()
        terms: list[Node] = []
        for start, end in zip([0, *cuts], [*cuts, len(row)], strict=True):
            earlier = self.summed - set(self.bound)
            terms.append(self.product(row[start:end], row[start].position))
            if earlier.intersection(terms[-1].indices):
                message = "is this term inside the sum? Add brackets, or use another index"
                raise Unreadable(message, row[start].position)
            self._refuse_loose_term(row[:start], row[start:end])
        self.summed = outer
        with placed(row[cuts[0] if cuts else 0].position):
            return add(*terms)

    def _refuse_loose_term(self, before: Row, term: Row) -> None:
        r"""In \lim_{x \to 0} x + x^2, and in x^2 + x \big|_0^1, how far does the sign reach?"""
        since_bar = split(before, "|")[-1]
        loose = tuple(
            a for a in since_bar if a.text != r"\int" and not (a.inside and a.sub and a.sup)
        )
        if term[-1].text == "|" and any(map(is_name, atoms_in(loose))):
            raise Unreadable("how much does this bar evaluate? Write [ … ]_a^b", term[-1].position)
        limits = {symbol_key(a.sub[0]) for a in before if a.text == r"\lim" and a.sub}
        is_limit = limits and any(a.text == r"\lim" for a in atoms_in(term))
        if limits and not is_limit and limits & {symbol_key(atom) for atom in atoms_in(term)}:
            raise Unreadable("is this term inside the limit? Add brackets", term[0].position)

    def product(self, row: Row, position: int) -> Node:
        if len(parts := split(row, r"\otimes")) == 2:
            return Kronecker(*(self.product(part, position) for part in parts))
        ends_in_bar = len(row) > 1 and row[-1].text == "|" and row[-1].sub and row[-1].sup
        if ends_in_bar and not any(atom.text == r"\lim" for atom in row):
            return calculus.evaluated(self, row[:-1], row[-1])
        factors: list[Node] = []
        while row or not factors:
            sign = row[0].text if factors and row[0].text in ("/", *TIMES) else ""
            if sign:
                position, row = _bare(row[0]).position, row[1:]
            if row and row[0].text in ("+", "-"):
                factors += [MINUS_ONE] if row[0].text == "-" else []
                position, row = _bare(row[0]).position, row[1:]
            if not row:
                raise Unreadable("something is missing after this", position)
            with placed(position := row[0].position):
                factor, rest = self.factor(row)
            if rest and rest[0].text == "!":
                factor, rest = self.raised(factorial_of(factor), rest[0]), rest[1:]
            if rest and sign == "/" and rest[0].text not in ("/", *TIMES):
                message = r"is this above or below the line? Use \frac, or add brackets"
                raise Unreadable(message, rest[0].position)
            if rest and rest[0].text.isdigit():
                last = row[-len(rest) - 1]
                script = last.sup or last.sub
                if spelling(script).isdigit() and script[-1].position + 1 == rest[0].position:
                    message = r"is this digit part of the one before? Use braces, or \cdot"
                    raise Unreadable(message, rest[0].position)
            factors.append(reciprocal(factor) if sign == "/" else factor)
            row = rest
        self._refuse_matrix_product(factors)
        with placed(position):
            return multiply(*factors)

    def _refuse_matrix_product(self, factors: list[Node]) -> None:
        """AB is not BA if the capitals are matrices, so they must be declared."""
        capitals = {node: atom for node, atom in self.undeclared.items() if _is_capital(atom)}
        if capitals and len(factors) > 1:
            found = [{f for f in walk([factor]) if f in capitals} for factor in factors]
            letters = set().union(*found)
            terms = any(atom.sub for node, atom in capitals.items() if node in letters)
            if sum(map(bool, found)) > 1 and (len(letters) > 1 or terms):
                first = min((capitals[node] for node in letters), key=lambda atom: atom.position)
                message = f"is {_name(first)} a number or a matrix? Declare it with let"
                raise Unreadable(message, first.position)

    def factor(self, row: Row) -> Read:
        """The meaning of the first factor of a row, and the rest of the row."""
        row = self._join_word(row)
        atom, rest = row[0], row[1:]
        if atom.text in (r"\max", r"\min") and not atom.sub:
            return functions.extreme(self, atom, rest)
        if atom.text in PREFIXES:
            return PREFIXES[atom.text](self, atom, rest)
        if calculus.is_derivative(self.scope, atom):
            return calculus.differentiated(self, atom, rest)
        if functions.is_indicator(self, row):
            return functions.indicator(self, atom, rest)
        if functions.is_named(self, row):
            return functions.named(self, atom, rest)
        if atom.text == "0" and atom.sub and not atom.sup:  # a matrix of zeros, with its size
            return ZERO, rest
        if re.fullmatch("[0-9.]", atom.text):
            value, atom, rest = _number(row)
        elif (
            (is_name(atom) or atom.text == r"\Pr")
            and rest
            and (result := functions.call(self, atom, rest[0]))
        ):
            value, atom, rest = result, rest[0], rest[1:]
        elif is_name(atom):
            return self._named_factor(atom, rest), rest
        elif atom.text in BRACKETS and atom.sub and atom.sup and len(atom.sub) != 2:
            return calculus.evaluated(self, atom.inside[0], atom), rest
        elif atom.inside:
            value = self._enclosure(unprimed(atom)[0])
        else:
            raise Unreadable(f"{atom.text} cannot be read here", atom.position)
        if atom.sub and value.shape:
            if spelling(atom.sup) not in ("", "-1", "T", r"\top"):
                raise Unreadable(
                    "is this a power of the matrix or of the entry? Add brackets", atom.position
                )
            return names.entry(self, self.raised(value, atom), atom), rest
        if atom.sub and (atom.text != r"\|\|" or spelling(atom.sub) != "2"):
            if atom.text in BRACKETS and atom.sup:
                return calculus.evaluated(self, atom.inside[0], atom), rest
            raise Unreadable("this subscript has no meaning", atom.sub[0].position)
        return self.raised(value, atom), rest

    def _join_word(self, row: Row) -> Row:
        if len(row) > 1 and row[0].text.isalpha() and not row[0].scripted:
            for length in sorted({len(word) for word in self.scope.words}, reverse=True):
                word = as_word(row[:length])
                if len(word) == 1 and word[0].text in self.scope.words:
                    return word + row[length:]
        return row

    def _named_factor(self, atom: Atom, rest: Row) -> Node:
        name, primes = unprimed(atom)
        if (
            primes
            and not names.is_known(self, atom)
            and (slope := calculus.primed(self, name, primes))
        ):
            return self.raised(slope, name)
        is_transposed = name != atom and not names.is_known(self, atom) and self._is_matrix(name)
        value = self.symbol(name if is_transposed else atom)
        if (
            isinstance(value, Entry)
            and not value.shape
            and ONE not in value.args[0].shape
            and (is_transposed or spelling(atom.sup) in ("-1", "T", r"\top"))
        ):
            raise Unreadable(
                "does this belong to the matrix or the entry? Add brackets", atom.position
            )
        if not names.is_known(self, atom) and any(
            node in self.undeclared for node in walk([value])
        ):
            self._note_use(atom, rest)
        return self.raised(value, atom if is_transposed else atom._replace(text=""))

    def _is_matrix(self, name: Atom) -> bool:
        stem = name._replace(sub=())
        known = names.is_known(self, name) or names.is_known(self, stem)
        return (known or "1" in spelling((stem,)) or stem.text == "I") and any(
            node.shape for node in walk([self.symbol(name)])
        )

    def _note_use(self, letter: Atom, rest: Row) -> None:
        """An undeclared letter before a bracket may be a function, and a d a differential."""
        after = rest[0] if rest else Atom("", 0)
        if letter.text in ("d", r"\Delta") and (is_name(after) or after.text in BRACKETS):
            message = f"is {_name(letter)} a number or a difference? Declare it with let"
            raise Unreadable(message, letter.position)
        if unprimed(after)[0].text in BRACKETS and letter.text != r"\bar":
            self.maybe_functions.append(letter)
        elif letter.text not in ALWAYS_FUNCTIONS:
            self.numbers.add(symbol_key(letter))

    def finish(self) -> None:
        """Once a whole statement is read: a letter that only ever precedes a bracket is refused."""
        for letter in self.maybe_functions:
            if symbol_key(letter) not in self.numbers:
                message = f"is {_name(letter)} a function or a number? Declare it with let"
                raise Unreadable(message, letter.position)
        self.scope.numbers = frozenset(self.numbers)

    def symbol(self, atom: Atom) -> Node:
        return names.meaning(self, atom)

    def raised(self, value: Node, atom: Atom) -> Node:
        primes, sup = unprimed(atom)[1], spelling(atom.sup)
        if re.fullmatch(r"\(\)\{(\d+|[a-z])\}", sup):
            raise Unreadable("is this a derivative or a power? Declare the function", atom.position)
        if atom.text.endswith("*"):
            raise Unreadable("a star has no meaning here", atom.position)
        if primes or sup.lstrip("-") in ("T", r"\top"):
            if any(node.shape for node in walk([value])):
                is_marked = sup.lstrip("-") == r"\top" or (
                    sup.lstrip("-") == "T" and "T" not in self.scope.meanings
                )
                value = transpose(value) if (primes + is_marked) % 2 else value
                if is_marked:
                    return whole(value, -1) if sup[0] == "-" else value
            elif primes or "top" in sup:
                message = "is this a transpose or a derivative? Declare what it is of"
                raise Unreadable(message, atom.position)
        with placed(atom.position):
            return power(value, self.expression(atom.sup)) if atom.sup else value

    def _enclosure(self, atom: Atom) -> Node:
        if atom.text == CASES:
            return self._cases(atom)
        if atom.text == MATRIX:
            grid = [[self.expression(c, atom.position) for c in split(r, "&")] for r in atom.inside]
            if len({len(row) for row in grid}) > 1:
                raise Unreadable("the rows of this matrix differ in length", atom.position)
            return blocks(grid)
        if atom.text not in ENCLOSURES:
            raise Unreadable("a star has no meaning here", atom.position)
        inner = [self.expression(part, atom.position) for part in atom.inside]
        if atom.text.endswith("|"):
            refuse_unsized(*inner)
            if atom.sub and ONE not in (inner[0].shape or (ONE,)):
                raise Unreadable("only a vector's norm can have a subscript", atom.position)
        return ENCLOSURES[atom.text](*inner)

    def _cases(self, atom: Atom) -> Node:
        """The first line whose condition holds gives the value."""
        parts: list[Node] = []
        for line in atom.inside:
            cells = [
                cell[:-1] if spelling(cell[-1:]) in (",", ".") else cell
                for cell in split(line, "&")
            ]
            if len(cells) != 2:
                raise Unreadable("each case needs a value, &, and a condition", atom.position)
            test = cells[1][spelling(cells[1][:1]) in ("if", "for", "when") :]
            always = spelling(test).rstrip(".") in ("otherwise", "else")
            parts += [ONE if always else event(self, test, atom.position)]
            parts += [self.expression(cells[0], atom.position)]
        return Choice(*parts)


def _name(atom: Atom) -> str:
    return plain((atom._replace(sup=()),))


def _is_capital(atom: Atom) -> bool:
    return _name(atom._replace(sub=())).isupper()


def _bare(sign: Atom) -> Atom:
    if sign.scripted:
        raise Unreadable(f"{sign.text} cannot have a subscript or a power", sign.position)
    return sign


def _number(row: Row) -> tuple[Node, Atom, Row]:
    end = 1
    while end < len(row) and re.fullmatch("[0-9.]", row[end].text) and not row[end - 1].scripted:
        end += 1
    text, last, rest = "".join(atom.text for atom in row[:end]), row[end - 1], row[end:]
    gaps = [k for k in range(1, end) if row[k].position > row[k - 1].position + 1]
    if any(
        (end - k) % 3 and row[k - 1].text != "." != row[k].text for k in gaps
    ):  # 1\,000 is one number
        raise Unreadable(
            r"is this one number or two? Close the gap, or write \cdot", row[gaps[0]].position
        )
    if not re.fullmatch(r"\d*\.?\d+", text):
        raise Unreadable(f"{text} is not a number", row[0].position)
    fraction = rest[0].inside if rest and rest[0].text == r"\frac" and not last.sup else ()
    if fraction and all(spelling(part).isdigit() for part in fraction):
        raise Unreadable(r"is this a mixed number or a product? Write + or \cdot", rest[0].position)
    return number(Fraction(text)), last, rest
