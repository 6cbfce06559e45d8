"""Whether the cases that a claim has passed could have shown it false."""

from stepcheck.arithmetic.values import labels
from stepcheck.errors import CannotTell, Undefined
from stepcheck.operators.algebra import Relation
from stepcheck.operators.moments import Mean
from stepcheck.operators.node import Evaluator, Node
from stepcheck.operators.sums import Whole, bare
from stepcheck.operators.symbols import Data, Independent, Normal
from stepcheck.search.blind_spots import blind_spot
from stepcheck.search.outline import Outline


class Coverage:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self.most_numbers = 0  # free numbers in one case
        # Each event must be seen to happen, and not to.
        self.unseen = {
            (node, outcome)
            for node in outline.kinks
            if isinstance(node, Relation) and not node.passing
            for outcome in (0, 1)
        }
        # What a mean is given must be seen to leave each unknown part of its argument unknown.
        self.revealed = {
            (mean, part)
            for mean in outline.body
            if isinstance(mean, Mean)
            for part in _unknown(mean)
        }
        self.varied: set[tuple[Mean, Node]] = set()

    def note(self, case: Evaluator) -> None:
        """Record a case in which the claim holds."""
        for node, _ in list(self.unseen):
            for at in case.every(node.indices):
                try:
                    self.unseen -= {(node, sign) for sign in case.value(node, at).signs()}
                except Undefined:
                    continue
        for mean, part in list(self.revealed):
            for at in case.every(mean.indices):
                try:
                    groups, values = mean.groups(case, at), labels(case.columns([part], at))
                except Undefined:
                    continue
                if len(set(values)) > 1:
                    self.varied.add((mean, part))
                    if not groups or len({*zip(groups, values, strict=True)}) > len(set(groups)):
                        self.revealed.discard((mean, part))
                        break

    def confirm(self) -> None:
        """Raise CannotTell unless the passes mean something."""
        outline = self.outline
        if self.unseen:
            seen = (
                "never happens" if any(outcome for _, outcome in self.unseen) else "always happens"
            )
            raise CannotTell(f"an event here {seen} in the cases that can be tested")
        if self.revealed & self.varied:
            raise CannotTell("in every case that can be tested, what is given reveals the rest")
        if reason := blind_spot(outline, self.most_numbers < 2 and not outline.subject):
            raise CannotTell(reason)


def _unknown(mean: Mean) -> list[Node]:
    """The random parts of a mean's argument that are not plainly functions of what is given."""
    given = mean.args[1:]
    # The worlds see to it that their own data, and independent symbols, reveal nothing extra.
    if all(isinstance(bare(each), Data | Independent | Normal) for each in given):
        return []
    known = {each.args[0] if isinstance(each, Whole) else each: True for each in given}

    def is_known(node: Node) -> bool:
        if node not in known:
            parts = node.args[1:] if isinstance(node, Mean) else node.operands
            known[node] = not node.random and all(map(is_known, parts))
        return known[node]

    def under(node: Node) -> list[Node]:
        inner = (
            [] if isinstance(node, Mean) else [each for each in node.operands if not is_known(each)]
        )
        return (
            [node, *(part for each in inner for part in under(each))]
            if node.height < 7
            else [node, *inner]
        )

    parts = [] if is_known(mean.args[0]) else under(mean.args[0])
    return [part for part in parts if {*part.indices} <= {*mean.indices}]
