"""The operators on matrices, other than sums, products and powers."""

from collections.abc import Sequence
from typing import Any

from stepcheck.arithmetic.matrices import Matrix
from stepcheck.arithmetic.values import Exact, Values
from stepcheck.errors import Undefined, Unreadable
from stepcheck.operators.algebra import (
    ONE,
    ZERO,
    Degree,
    Differential,
    Root,
    add,
    fitted,
    is_unsized,
    matrix_shape,
    multiply,
    same_size,
    shape_text,
    square,
    table,
    whole,
)
from stepcheck.operators.node import Evaluator, Indices, Linear, Node, Shape


def sizes(node: Node) -> Shape:
    return node.shape or (ONE, ONE)


def refuse_unsized(*nodes: Node) -> None:
    if any(map(is_unsized, nodes)):
        raise Unreadable("the size of this identity matrix is not known; write I_n")


def _matrix(case: Evaluator, node: Node, at: Indices) -> Matrix:
    value = case.value(node, at)
    return value if node.shape else Matrix([[value]])


class Transpose(Linear):
    """Transpose(matrix)"""

    def find_shape(self) -> Shape:
        return self.args[0].shape[::-1]

    def value(self, case: Evaluator, at: Indices) -> Matrix:
        return case.value(self.args[0], at).transposed()


def transpose(node: Node) -> Node:
    if isinstance(node, Transpose):
        return node.args[0]
    return Transpose(node) if node.shape else node


class OfSquare(Node):
    """A number that is computed from a square matrix."""

    def find_shape(self) -> Shape:
        refuse_unsized(self.args[0])
        square(self.args[0], f"a {type(self).__name__.lower()}")
        return ()


class Trace(OfSquare, Linear):
    def value(self, case: Evaluator, at: Indices) -> Values:
        return _matrix(case, self.args[0], at).trace()


class Determinant(OfSquare):
    def value(self, case: Evaluator, at: Indices) -> Values:
        matrix = _matrix(case, self.args[0], at)
        case.spend(len(matrix.rows) ** 4 // 2)
        return matrix.determinant()

    def derivative(self, d: Differential) -> Node:
        matrix = self.args[0]
        return multiply(self, Trace(multiply(whole(matrix, -1), d(matrix))))


class Rank(Node):
    kinked = True

    def find_shape(self) -> Shape:
        refuse_unsized(self.args[0])
        return ()

    def value(self, case: Evaluator, at: Indices) -> Values:
        return _matrix(case, self.args[0], at).rank()


class Cholesky(Node):
    """Cholesky(a positive definite matrix)"""

    def find_shape(self) -> Shape:
        return square(self.args[0], "a square root")

    def value(self, case: Evaluator, at: Indices) -> Matrix:
        return case.value(self.args[0], at).cholesky()


def factor_of(variance: Node) -> Node:
    """An L for which LL' is this variance, a number or a matrix."""
    return Cholesky(variance) if variance.shape else Root(variance)


class Entry(Linear):
    """Entry(matrix, row, column). A row or column that is None means all of them."""

    def find_shape(self) -> Shape:
        pairs = zip(self.args[0].shape, self.args[1:], strict=True)
        return matrix_shape(*(size if place is None else ONE for size, place in pairs))

    def value(self, case: Evaluator, at: Indices) -> Any:
        rows = case.value(self.args[0], at).rows
        row, column = (None if each is None else case.whole(each, at) for each in self.args[1:])
        for place, count in ((row, len(rows)), (column, len(rows[0]))):
            if place is not None and not 1 <= place <= count:
                raise Undefined(f"asks for row or column {place} of {count}")
        return table(case, at, self.shape, lambda r, c: rows[(row or r) - 1][(column or c) - 1])


class Diagonal(Linear):
    """Diagonal(a): the diagonal matrix with the entries of a vector, or of a matrix's diagonal."""

    def find_shape(self) -> Shape:
        if sizes(self.args[0])[1] is not ONE:
            square(self.args[0], "a diagonal")
        return matrix_shape(*sizes(self.args[0])[:1] * 2)

    def value(self, case: Evaluator, at: Indices) -> Any:
        rows = _matrix(case, self.args[0], at).rows

        def entry(r: int, c: int) -> Values:
            return rows[r - 1][(c - 1) % len(rows[0])] if r == c else Exact([0])

        return table(case, at, self.shape, entry)


class Tabulated(Linear):
    """Tabulated(body, row index, column index, rows, columns): a matrix, entry by entry."""

    def free_indices(self) -> set[str]:
        return super().free_indices() - {*self.args[1:3]}

    def find_shape(self) -> Shape:
        return matrix_shape(*self.args[3:])

    def value(self, case: Evaluator, at: Indices) -> Any:
        body, row, column, *_ = self.args
        return table(case, at, self.shape, lambda r, c: case.value(body, {**at, row: r, column: c}))


class Kronecker(Node):
    """Kronecker(left, right)"""

    def find_shape(self) -> Shape:
        refuse_unsized(*self.args)
        pairs = zip(*map(sizes, self.args), strict=True)
        return matrix_shape(
            *(b if a is ONE else a if b is ONE else multiply(a, b) for a, b in pairs)
        )

    def value(self, case: Evaluator, at: Indices) -> Any:
        left, right = (_matrix(case, each, at).rows for each in self.args)
        rows = [[a * b for a in first for b in second] for first in left for second in right]
        return table(case, at, self.shape, lambda r, c: rows[r - 1][c - 1])

    def degree(self, of: Degree) -> float:
        return sum(map(of, self.args))


class Blocks(Node):
    """Blocks(blocks in each row, *blocks)"""

    def grid(self) -> list[Sequence[Node]]:
        width, *blocks = self.args
        return [blocks[k : k + width] for k in range(0, len(blocks), width)]

    def find_shape(self) -> Shape:
        grid = self.grid()
        for row in grid:
            for block, above in zip(row, grid[0], strict=True):
                for axis, other in enumerate((row[0], above)):
                    if not same_size(sizes(block)[axis], sizes(other)[axis]):
                        shapes = f"{shape_text(sizes(other))} and {shape_text(sizes(block))}"
                        raise Unreadable(f"the shapes do not fit: this joins {shapes}")
        height = add(*(sizes(row[0])[0] for row in grid))
        return matrix_shape(height, add(*(sizes(block)[1] for block in grid[0])))

    def value(self, case: Evaluator, at: Indices) -> Any:
        rows = [
            [entry for part in parts for entry in part]
            for row in self.grid()
            for parts in zip(*(_matrix(case, block, at).rows for block in row), strict=True)
        ]
        return table(case, at, self.shape, lambda r, c: rows[r - 1][c - 1])

    def derivative(self, d: Differential) -> Node:
        return Blocks(self.args[0], *map(d, self.args[1:]))

    def degree(self, of: Degree) -> float:
        return max(map(of, self.args[1:]))


def blocks(grid: list[list[Node]]) -> Node:
    """A block matrix. A 0 or an I takes its size from the blocks in its row and its column."""

    def size(line: Sequence[Node], axis: int) -> Node | None:
        known = (block for block in line if block is not ZERO and not is_unsized(block))
        return next((sizes(block)[axis] for block in known), None)

    heights = [size(row, 0) for row in grid]
    widths = [size(column, 1) for column in zip(*grid, strict=True)]
    for r, row in enumerate(grid):
        for c, block in enumerate(row):
            if is_unsized(block):
                heights[r], widths[c] = heights[r] or widths[c], widths[c] or heights[r]
                if heights[r] is None:
                    refuse_unsized(block)
    sized = [
        fitted(block, matrix_shape(heights[r] or ONE, widths[c] or ONE))
        for r, row in enumerate(grid)
        for c, block in enumerate(row)
    ]
    return Blocks(len(widths), *sized)
