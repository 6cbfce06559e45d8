"""From a row of TeX to its meaning. What could be read two ways is refused."""

import re
from collections.abc import Sequence
from fractions import Fraction

from stepcheck import operators, tree
from stepcheck.errors import Unreadable
from stepcheck.layout import ACCENTS, Atom, Row, as_word, spelling
from stepcheck.plaintext import OVER_AN_INDEX, greek, plain
from stepcheck.scope import (
    INDEX_LETTERS,
    Scope,
    arguments,
    compound_key,
    function_key,
    pair_key,
    sequence_key,
    subscripts,
    symbol_key,
)
from stepcheck.shorthand import expand_dots, pair_bars
from stepcheck.tree import ANY, MINUS_ONE, Node, make

BRACKETS = ("()", "[]", r"\{\}")
TIMES = (r"\cdot", "*")


def is_name(atom: Atom) -> bool:
    text = atom.text.rstrip("'*")
    return text in ACCENTS or text[:1].isalpha() or (text[:1] == "\\" and bool(greek(text)))


class Reader:
    """Turns rows into expression trees by recursive descent: expression, product, factor."""

    def __init__(self, scope: Scope, suffix: str = "", free: Sequence[str] = ()) -> None:
        self.scope = scope
        self.suffix = suffix  # keeps a function's own indices apart from those of its arguments
        self.free = set(free)  # indices that the statement uses outside any sum
        self.bound: list[str] = []  # indices of the sums that enclose the part being read
        self.summed: set[str] = set()  # indices of the unbracketed sums so far in this expression
        self.parts: list[tuple[Row, Node]] = []  # symbols and moments, for a counterexample
        self.uses: set[str] = set()
        self.undeclared: set[Node] = set()
        self.in_subscript = False
        self.in_argument = False  # of a moment, a function or a bar

    def index(self, letter: str) -> Node:
        return make("index", letter + self.suffix)

    def expression(self, row: Row, position: int = 0) -> Node:
        if not row:
            raise Unreadable("something is missing here", position)
        row = expand_dots(pair_bars(row))
        cuts = [
            k
            for k in range(1, len(row))
            if row[k].text in ("+", "-") and row[k - 1].text not in ("/", *TIMES)
        ]
        outer, self.summed = self.summed, set()
        terms = []
        for start, end in zip([0, *cuts], [*cuts, len(row)], strict=True):
            earlier = self.summed - set(self.bound)
            terms.append(self.product(row[start:end], row[start].position))
            if earlier.intersection(terms[-1].indices):
                message = "is this term inside the sum? Add brackets, or use another index"
                raise Unreadable(message, row[start].position)
        self.summed = outer
        return tree.add(*terms)

    def product(self, row: Row, position: int) -> Node:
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
            factor, rest = self.factor(row)
            if rest and sign == "/" and rest[0].text not in ("/", *TIMES):
                message = r"is this above or below the line? Use \frac, or add brackets"
                raise Unreadable(message, rest[0].position)
            if rest and rest[0].text.isdigit():
                last = row[-len(rest) - 1]
                if spelling(last.sup or last.sub).isdigit():
                    message = r"is this digit part of the one before? Use braces, or \cdot"
                    raise Unreadable(message, rest[0].position)
            factors.append(tree.power(factor, MINUS_ONE) if sign == "/" else factor)
            row = rest
        return tree.multiply(*factors)

    def factor(self, row: Row) -> tuple[Node, Row]:
        """The meaning of the first factor of a row, and the rest of the row."""
        row = self.join_word(row)
        atom, rest = row[0], row[1:]
        if atom.text in OVER_AN_INDEX:
            return operators.summation(self, atom, rest), ()
        if operators.is_derivative(self.scope, atom):
            return operators.derivative(self, atom, rest)
        if re.fullmatch("[0-9.]", atom.text):
            value, atom, rest = _number(row)
        elif is_name(atom) and rest and (result := self.call(atom, rest[0])):
            value, atom, rest = result, rest[0], rest[1:]
        elif is_name(atom):
            value, atom = self.symbol(atom), atom._replace(sub=())
        elif atom.inside:
            value = self.enclosure(atom)
        else:
            raise Unreadable(f"{atom.text} cannot be read here", atom.position)
        if atom.sub:
            raise Unreadable("this subscript has no meaning", atom.sub[0].position)
        return (tree.power(value, self.expression(atom.sup)) if atom.sup else value), rest

    def join_word(self, row: Row) -> Row:
        if len(row) > 1 and row[0].text.isalpha() and not row[0].scripted:
            for length in sorted({len(word) for word in self.scope.words}, reverse=True):
                word = as_word(row[:length])
                if len(word) == 1 and word[0].text in self.scope.words:
                    return word + row[length:]
        return row

    def enclosure(self, atom: Atom) -> Node:
        inner = [self.expression(part, atom.position) for part in atom.inside]
        if atom.text == r"\frac":
            return tree.multiply(inner[0], tree.power(inner[1], MINUS_ONE))
        if atom.text in BRACKETS:
            return inner[0]
        if atom.text not in ("||", r"\sqrt"):
            raise Unreadable("a prime or star has no meaning here", atom.position)
        if atom.text == r"\sqrt" and atom.inside[0][0].text == "[]" and len(atom.inside[0]) == 1:
            raise Unreadable("only square roots can be read", atom.position)
        return make("absolute" if atom.text == "||" else "root", inner[0])

    def call(self, name: Atom, bracket: Atom) -> Node | None:
        """The meaning of a name with a bracket after it, unless that is just a product."""
        meanings = self.scope.meanings
        if bracket.text not in BRACKETS or name.sup:
            return None
        if compound_key(name, bracket) in meanings:
            self.uses.add(compound_key(name, bracket))
            value = meanings[compound_key(name, bracket)]
        elif function_key(name, bracket) in meanings:
            self.uses.add(symbol_key(name))
            given = [operators.given(self, row, bracket) for row in arguments(bracket)]
            values = {make("parameter", k, tree.EACH): value for k, value in enumerate(given)}
            value = tree.substitute(meanings[function_key(name, bracket)], values)
        elif symbol_key(name) in meanings:
            if meanings[symbol_key(name)].op != "function":
                return None
            self.uses.add(symbol_key(name))
            given = [operators.given(self, row, bracket) for row in arguments(bracket)]
            value = make("apply", symbol_key(name), *given)
        elif symbol_key(name) in operators.MOMENTS:
            value = operators.moment(self, name, bracket)
        elif self.scope.lenient and name.text in "fghFGHP" and not name.sub:
            message = f"is {name.text} a function or a number? Declare it with let"
            raise Unreadable(message, name.position)
        else:
            return None
        self.parts.append(((name, bracket._replace(sup=())), value))
        return value

    def symbol(self, atom: Atom) -> Node:
        key, meanings = symbol_key(atom), self.scope.meanings
        if key + self.suffix in self.bound or (
            self.in_subscript and key in INDEX_LETTERS and key not in meanings
        ):
            return self.index(key)
        if key in meanings and key not in (sequence_key(atom), pair_key(atom)):
            value = meanings[key]
        elif pair_key(atom) in meanings and len(subscripts(atom)) == 2:
            key, value = pair_key(atom), meanings[pair_key(atom)]
            for k, row in enumerate(subscripts(atom)):
                value = tree.at(f"{k} of {key}", self.subscript(row), value)
        elif sequence_key(atom) in meanings:
            key, value = sequence_key(atom), meanings[sequence_key(atom)]
            if not atom.sub and self.bound and not self.in_argument:
                raise Unreadable("in a sum, this needs a subscript or a bar", atom.position)
            if len(atom.sub) == 2 and all(a.text in INDEX_LETTERS for a in atom.sub):
                raise Unreadable("this sequence has only one index", atom.position)
            value = tree.at(ANY, self.subscript(atom.sub), value) if atom.sub else value
        elif atom.text == r"\bar" and not atom.sub:
            value = operators.average(self, atom)
        elif known := [name for name in meanings if name.startswith((key + "(", key + "["))]:
            message = f"{plain((atom,))} is defined only as {' or '.join(known)}"
            raise Unreadable(message, atom.position)
        else:
            value = self.undeclared_symbol(atom)
        if value.op == "function":
            raise Unreadable(f"{key} needs its arguments, in brackets", atom.position)
        self.uses.add(key)
        squared = value.op == "root" and spelling(atom.sup) in ("2", "4")
        shown = atom._replace(sup=(Atom("2", 0),) if squared else ())
        self.parts.append(((shown,), value.args[0] if squared else value))
        return value

    def subscript(self, row: Row) -> Node:
        outer, self.in_subscript = self.in_subscript, True
        value = self.expression(row)
        self.in_subscript = outer
        return value

    def argument(self, row: Row, position: int) -> Node:
        outer, self.in_argument = self.in_argument, True
        value = self.expression(row, position)
        self.in_argument = outer
        return value

    def undeclared_symbol(self, atom: Atom) -> Node:
        name = plain((atom._replace(sup=()),))
        if atom.text in operators.MOMENTS:
            message = f"{atom.text} must have its argument right after it, in brackets"
        elif atom.text == r"\mathbf":
            message = f"bold {name} stands for a whole sequence, so it can only follow \\mid"
        elif not self.scope.lenient or (atom.text.isalpha() and len(atom.text) > 1):
            message = f"{name} has no meaning here: define it with := or declare it with let"
        else:
            letters = {a.text for a in atom.sub}
            indexed = atom.sub and all(
                t.isdigit() or t in ("+", "-", "n", *INDEX_LETTERS, *self.bound) for t in letters
            )
            if indexed and spelling(atom.sub) != "0":
                sequence = make("constant", sequence_key(atom), tree.EACH)
                self.undeclared.add(sequence)
                return tree.at(ANY, self.subscript(atom.sub), sequence)
            self.undeclared.add(value := make("constant", symbol_key(atom)))
            return value
        raise Unreadable(message, atom.position)


def _bare(sign: Atom) -> Atom:
    if sign.scripted:
        raise Unreadable(f"{sign.text} cannot have a subscript or a power", sign.position)
    return sign


def _number(row: Row) -> tuple[Node, Atom, Row]:
    end = 1
    while end < len(row) and re.fullmatch("[0-9.]", row[end].text) and not row[end - 1].scripted:
        end += 1
    text, last, rest = "".join(atom.text for atom in row[:end]), row[end - 1], row[end:]
    if not re.fullmatch(r"\d*\.?\d+", text):
        raise Unreadable(f"{text} is not a number", row[0].position)
    fraction = rest[0].inside if rest and rest[0].text == r"\frac" and not last.sup else ()
    if fraction and all(spelling(part).isdigit() for part in fraction):
        raise Unreadable(r"is this a mixed number or a product? Write + or \cdot", rest[0].position)
    return tree.number(Fraction(text)), last, rest
