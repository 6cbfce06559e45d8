"""What each step may assume, from its own citations and those of the results that it cites."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from chalkbook.content.derivations.blocks import PROVABLE, Block, Step

UNMARKED = (
    "this display is not marked. End it with `% checked [its citations]`, `% definition`, "
    "`% assumption` or `% not testable: the reason`, or define a symbol with :="
)


class Task(NamedTuple):
    """One step to test, with everything that its verdict depends on except the earlier steps."""

    # A step's kind, or heading. In a book that does not check every display, a theorem's display
    # is optional (it is tested, but may fail) or unproved (it is marked as not for testing).
    kind: str
    tex: str = ""
    continues: bool = False  # whether it follows another line of the same derivation
    cited: tuple[str, ...] = ()  # the assumptions that it cites by tag
    inherited: tuple[str, ...] = ()  # the assumptions of the results that it cites by label
    allowed: tuple[str, ...] | None = None  # the assumptions of the theorem that it is part of
    fault: str = ""  # a problem found without testing, such as a missing reason


class Results:
    """The labelled results of a book."""

    def __init__(self, pages: Mapping[str, list[Block]]) -> None:
        blocks = [block for page in pages.values() for block in page]
        self.by_label = {block.label: block for block in blocks if block.label}
        self.proofs: dict[str, list[Block]] = {}
        for block in blocks:
            if block.in_proof:
                self.proofs.setdefault(block.theorem, []).append(block)
        self.has_derivations = any(block.kind == "derivation" for block in blocks)
        # The TeX of each assumption, by its tag.
        self.stated: dict[str, str] = {}
        for block in blocks:
            for tag in block.assumes if block.kind == "display" else ():
                self.stated[tag] = rf"{self.stated.get(tag, '')} \quad {block.steps[0].tex}"
        self._reached: dict[str, set[str]] = {}
        self._assumed: dict[str, set[str]] = {}

    def _cites(self, label: str) -> list[str]:
        blocks = [self.by_label[label], *self.proofs.get(label, [])]
        return [name for block in blocks for step in block.steps for name in step.citations]

    def reached(self, label: str) -> set[str]:
        """The labels of this result and of all those that it cites, directly or not."""
        if label not in self._reached:
            found = [label]
            for each in found:
                cited = {name.lower() for name in self._cites(each)} & self.by_label.keys()
                if any(step.kind == "statement" for step in self.by_label[each].steps):
                    cited.add(self.by_label[each].theorem)
                found += sorted(cited.difference(found))
            self._reached[label] = set(found)
        return self._reached[label]

    def assumed(self, label: str) -> set[str]:
        """The assumptions that come with citing a result."""
        if label not in self._assumed:
            self._assumed[label] = {
                name
                for each in self.reached(label)
                for name in (*self.by_label[each].assumes, *self._cites(each))
                if name.lower() not in self.by_label
            }
        return self._assumed[label]

    def tasks(self, blocks: list[Block], strict: bool) -> Iterator[Task]:
        """A task for each step and heading. Unless `strict`, only marked displays are read."""
        for block in blocks:
            if block.kind == "heading":
                yield Task("heading")
            for k, step in enumerate(block.steps):
                if strict or block.kind == "derivation" or step.kind == "step":
                    yield self._task(block, step, continues=k > 0)
                elif block.states_a_theorem and self.has_derivations:
                    task = self._task(block, step, continues=False)
                    yield task._replace(
                        kind="unproved" if step.kind != "statement" else "optional", fault=""
                    )
                else:
                    yield Task("unmarked")

    def _task(self, block: Block, step: Step, continues: bool) -> Task:
        labels = [name.lower() for name in step.citations if name.lower() in self.by_label]
        cited = tuple(name for name in step.citations if name.lower() not in self.by_label)
        inherited = {name for label in labels for name in self.assumed(label)}
        theorem = self.by_label.get(block.theorem)
        allowed = theorem.assumes if theorem and theorem.kind in PROVABLE else None
        if step.kind == "statement":
            inherited.update(allowed or ())
        own = {block.label, block.theorem if block.in_proof else ""}
        circular = [label for label in labels if own & self.reached(label)]
        needs_reason = step.kind == "untestable" or (step.kind, block.kind) == (
            "step",
            "derivation",
        )
        fault = ""
        if step.kind == "unmarked":
            fault = UNMARKED
        elif needs_reason and not step.reason:
            fault = "this needs a reason, after the %"
        elif circular:
            fault = f"this argues in a circle: {circular[0]} rests on this very step"
        return Task(step.kind, step.tex, continues, cited, tuple(sorted(inherited)), allowed, fault)
