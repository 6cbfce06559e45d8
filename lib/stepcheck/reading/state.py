"""What is known part of the way through reading one statement."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from stepcheck.errors import Unreadable
from stepcheck.operators.algebra import SIZE, Bound, relation
from stepcheck.operators.constraints import Constraints, Guarded, Solved
from stepcheck.operators.node import REAL, Node, substitute, walk
from stepcheck.operators.sums import Whole
from stepcheck.operators.symbols import SCALAR, Constant, Symbol
from stepcheck.reading.scope import Scope
from stepcheck.tex.layout import Atom, Row, split
from stepcheck.tex.sentences import RELATIONS

TIMES = (r"\cdot", "*")
Read = tuple[Node, Row]  # what the start of a row means, and the rest of the row


class Reading:
    def __init__(self, scope: Scope, suffix: str = "", free: Sequence[str] = ()) -> None:
        self.scope = scope
        self.suffix = suffix  # keeps a function's own indices apart from those of its arguments
        self.free = set(free)  # indices that the statement uses outside any sum
        self.bound: list[str] = []  # indices of the sums that enclose the part being read
        self.variables: dict[str, Node] = {}  # likewise, of the integrals and limits
        self.summed: set[str] = set()  # indices of the unbracketed sums so far in this expression
        self.parts: list[tuple[Row, Node]] = []  # symbols and moments, for a counterexample
        self.uses: set[str] = set()
        self.undeclared: dict[Node, Atom] = {}
        self.taken: dict[str, str] = {}  # how each letter with no declaration was read
        self.numbers = set(scope.numbers)  # undeclared letters that are plainly not functions
        self.maybe_functions: list[Atom] = []  # and those that stand before a bracket
        self.in_subscript = False
        self.in_argument = False  # of a moment, a function or a bar

    def expression(self, row: Row, position: int = 0) -> Node:
        raise NotImplementedError

    def product(self, row: Row, position: int) -> Node:
        raise NotImplementedError

    def factor(self, row: Row) -> Read:
        raise NotImplementedError

    def symbol(self, atom: Atom) -> Node:
        """The meaning of a name and its subscript."""
        raise NotImplementedError

    def raised(self, value: Node, atom: Atom) -> Node:
        """`value`, with the primes and the superscript of the atom that it ends in."""
        raise NotImplementedError

    def index(self, letter: str) -> Node:
        return Bound(letter + self.suffix)

    @property
    def size(self) -> Node:
        """Where a sum with no upper limit ends."""
        return self.scope.meanings["n"]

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

    @contextmanager
    def binding(self, key: str) -> Iterator[str]:
        """Inside the `with` block, the symbol `key` is a real bound variable. Yields its name."""
        outer, name = self.variables, f"{REAL}{key}{self.suffix} {len(self.variables)}"
        self.variables = outer | {key: Bound(name)}
        yield name
        self.variables = outer

    def captured(self, body: Node, key: str, variable: Node) -> Node:
        """`body`, with `variable` for the symbol `key`, even where a definition has hidden it."""
        symbol = self.scope.meanings.get(key) or Constant(key, *SCALAR)
        nodes = walk([body]) if body.drawn or symbol is SIZE else []
        if symbol not in nodes or not (symbol is SIZE or isinstance(symbol, Symbol | Solved)):
            return body
        fixed = [node for node in nodes if isinstance(node, Constraints | Guarded | Whole)]
        if symbol in walk(fixed) or (symbol is SIZE and any(n.random or n.shape for n in nodes)):
            raise Unreadable(
                f"{key} cannot vary here, as other symbols' ranges or sizes depend on it"
            )
        return substitute(body, {symbol: variable})

    def chain(self, row: Row, of_indices: bool = False) -> list[Node]:
        """The separate relations in a chain: 0 < c < 1 gives 0 < c and c < 1."""
        signs = [atom for atom in row if atom.text in RELATIONS]
        if not signs:
            raise Unreadable("a condition needs a relation, such as = or <", row[0].position)
        rows = split(row, *RELATIONS)
        sides = [
            self.subscript(r) if of_indices else self.argument(r, row[0].position) for r in rows
        ]
        return [related(sign, *sides[k : k + 2]) for k, sign in enumerate(signs)]


@contextmanager
def placed(position: int) -> Iterator[None]:
    """Give this position to an error that has none, such as one about shapes."""
    try:
        yield
    except Unreadable as error:
        error.position = error.position or position * ("shape" in error.message)
        raise


def related(sign: Atom, left: Node, right: Node) -> Node:
    if sign.scripted:
        raise Unreadable("a relation cannot have a subscript or a power", sign.position)
    with placed(sign.position):
        if sign.text.startswith(r"\prec"):
            return relation(sign.text.replace("prec", "succ"), right, left)
        return relation(sign.text, left, right)
