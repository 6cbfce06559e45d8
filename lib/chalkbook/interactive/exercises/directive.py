"""The {exercise} directive. It lays an exercise out; `completion` checks it and adds numbers."""

import re
from typing import Any

from docutils import nodes
from docutils.parsers.rst import directives
from docutils.statemachine import StringList
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

from chalkbook.content.directives import argument, first_content_line, offer
from chalkbook.content.folds import chalkbook_fold, chalkbook_summary
from chalkbook.content.theorems import assumption_link, numbered
from chalkbook.content.theorems.directives import tag_list
from chalkbook.interactive.exercises.blanks import BLANK, PLACEHOLDER, Blanks, blank
from chalkbook.interactive.exercises.parts import KINDS, Flaw, Part, split

logger = logging.getLogger(__name__)

# Options that only some kinds take.
OPTIONS = {
    "tolerance": ("number", "code"),
    "assumes": ("false-step", "next-step"),
    "answer": ("false-step",),
}


def tolerance(text: str | None) -> str:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE]-?\d+)? ?%?", text or ""):
        raise ValueError("write a share, such as 0.5%, or a distance, such as 0.01")
    return str(text).replace(" ", "")


def fold(title: str) -> nodes.Element:
    return chalkbook_fold("", chalkbook_summary("", title), classes=[f"exercise-{title.lower()}"])


def note(*content: str | nodes.Node, role: str = "rule") -> nodes.paragraph:
    children = [nodes.Text(item) if isinstance(item, str) else item for item in content]
    return nodes.paragraph("", "", *children, classes=[f"exercise-{role}"])


def listing(role: str, numbering: str) -> nodes.enumerated_list:
    return nodes.enumerated_list(classes=[f"exercise-{role}"], enumtype=numbering, suffix=".")


class Exercise(SphinxDirective):
    has_content = True
    optional_arguments = 1
    final_argument_whitespace = True
    option_spec = {
        "label": directives.unchanged_required,
        "kind": lambda text: directives.choice(text, list(KINDS)),
        "tolerance": tolerance,
        "assumes": tag_list,
        "answer": directives.positive_int,
    }

    def run(self) -> list[nodes.Node]:
        try:
            return [self.build()]
        except Flaw as flaw:
            line = self.lineno if flaw.line is None else self.line_of(flaw.line)
            logger.warning(f"exercise: {flaw}", location=(self.env.docname, line))
            return []

    def build(self) -> nodes.Element:
        if "label" not in self.options or "kind" not in self.options:
            raise Flaw(f"it needs a :label: and a :kind: ({', '.join(KINDS)})")
        kind = self.options["kind"]
        for option, kinds in OPTIONS.items():
            if option in self.options and kind not in kinds:
                raise Flaw(f"an exercise of kind {kind} takes no :{option}:")
        self.parts = split(list(self.content), kind)
        self.part = {part.keyword: part for part in self.parts}
        self.blanks = Blanks() if kind == "number" else None

        node = nodes.admonition(classes=["exercise"])
        title = nodes.title("", "", numbered(self, node, "exercise", self.options["label"]))
        title += argument(self, "statement-title")
        self.question = nodes.container(classes=["exercise-question"])
        self.solution = fold("Solution")
        self.parse(self.part["Question"], self.question)
        self.hint = self.parse(self.part["Hint"], fold("Hint"))
        self.parse(self.part["Solution"], self.solution)
        node += [title, self.question, self.hint, self.solution]

        # The task is a cache key. Line numbers stay out of it, so a moved exercise is not rerun.
        self.lines = {part.keyword: self.line_of(part.rows()[0][0]) for part in self.parts}
        task = getattr(self, kind.replace("-", "_"))()
        node["task"] = {"label": nodes.fully_normalize_name(self.options["label"]), "kind": kind}
        node["task"] |= task
        node["lines"] = self.lines
        return node

    def choice(self) -> dict[str, Any]:
        options, reasons = listing("options", "loweralpha"), listing("reasons", "loweralpha")
        for before, part, after in zip(
            self.parts, self.parts[1:], [*self.parts[2:], None], strict=False
        ):
            if part.keyword == "Why" and before.keyword not in ("Right", "Wrong"):
                raise Flaw("`Why:` must follow the choice that it explains", part.line)
            if part.keyword not in ("Right", "Wrong"):
                continue
            if any(part.text == option["text"] for option in options.findall(nodes.list_item)):
                raise Flaw("two choices are the same", part.line)
            right = part.keyword == "Right"
            options += self.parse(part, nodes.list_item(text=part.text, right=right))
            reasons += nodes.list_item(text=part.text)
            if after and after.keyword == "Why":
                self.parse(after, reasons[-1])
            elif right:
                reasons[-1] += note("This is the answer.", role="plain")
            else:
                raise Flaw("each `Wrong:` needs a `Why:` after it", part.line)
        options["classes"].append("not-a-claim")
        self.question += options
        self.state_answer(blank("letter"))
        self.solution += reasons
        return {}

    def number(self) -> dict[str, Any]:
        assert self.blanks is not None
        slips, reasons = [], nodes.bullet_list(classes=["exercise-reasons"])
        for part in (part for part in self.parts if part.keyword == "Slip"):
            value = PLACEHOLDER.match(part.text)
            if not value or not part.text[value.end() :].strip():
                raise Flaw("write `Slip: <<the mistaken value>> What went wrong.`", part.line)
            slips.append(value[1])
            words = f"**{value[0]}**: {part.text[value.end() :].lstrip()}"
            reasons += self.parse(part._replace(lines=words.split("\n")), nodes.list_item())
        self.question += note(blank("rule"))
        self.state_answer(blank("answer"))
        if slips:
            self.solution += [note("Common slips:", role="plain"), reasons]
        for parent in (self.question, self.hint, self.solution):
            for display in parent.findall(nodes.math_block):
                if BLANK.search(display.astext()):  # Its numbers are rounded, so it is not tested.
                    display["classes"].append("not-a-claim")
        self.lines |= {text: self.line_of(line) for text, line in self.blanks.lines.items()}
        return {
            "python": self.part["Python"].code,
            "tolerance": self.options.get("tolerance"),
            "slips": slips,
            "placeholders": list(self.blanks.lines),
            "given": PLACEHOLDER.findall(self.part["Question"].text),
        }

    def false_step(self) -> dict[str, Any]:
        from stepcheck import split_line

        options, steps = listing("options", "arabic"), []
        for line, text in self.part["Steps"].rows():
            if not text.strip():
                continue
            tex, reason, citations = split_line(text)
            steps.append(tex.replace("&", "").strip())
            self.lines[f"step {len(steps)}"] = self.line_of(line)
            step = note(self.maths(steps[-1], line), role="step")
            reason = f"{reason} [{', '.join(citations)}]" if citations else reason
            words, _ = self.state.inline_text(reason, self.line_of(line))
            step += [nodes.Text(" "), nodes.inline("", "", *words, classes=["exercise-reason"])]
            options += nodes.list_item("", step)
        if not 1 <= self.options.get("answer", 0) <= len(steps) or len(steps) < 2:
            raise Flaw("it needs two steps or more, and the number of the false one in :answer:")
        self.question += [options, note("Exactly one step is false. ", *self.assumptions())]
        self.state_answer(f"step {self.options['answer']}")
        self.solution += nodes.container(classes=["exercise-counterexample"])
        return {"steps": steps, "false": self.options["answer"], **self.setting()}

    def next_step(self) -> dict[str, Any]:
        given, answer = (self.part[key] for key in ("Given", "Answer"))
        left, right = (part.code.replace("\n", " ").strip(" $&=") for part in (given, answer))
        left, gap, condition = left.partition(r"\quad")
        condition = gap + condition
        form = {key.lower(): self.items(key) for key in ("Only", "Uses", "Without")}
        if not any(form.values()):
            raise Flaw("state the form asked for, with `Only:`, `Uses:` or `Without:`")
        self.question += note(self.maths(rf"{left} = \; ? {condition}", given.line), role="given")
        if self.options.get("assumes"):
            self.question += note(*self.assumptions())
        self.state_answer(self.maths(f"{left} = {right} {condition}", answer.line))
        return {"given": left, "condition": condition, "answer": right, **form, **self.setting()}

    def code(self) -> dict[str, Any]:
        code = {key.lower(): self.part[key].code for key in ("Starter", "Model", "Trial")}
        starter, model = (
            nodes.literal_block(
                code[key], code[key], language="python", classes=[f"exercise-{key}"]
            )
            for key in ("starter", "model")
        )
        self.question += starter
        if without := self.items("Without"):
            self.question += note(f"Do it without {', '.join(without)}.")
        self.solution.insert(1, model)
        return {**code, "without": without, "tolerance": self.options.get("tolerance")}

    def line_of(self, offset: int) -> int:
        return first_content_line(self) + offset

    def parse(self, part: Part, parent: nodes.Element) -> nodes.Element:
        lines = self.blanks.mark(part.lines, part.line) if self.blanks else part.lines
        self.state.nested_parse(StringList(lines), self.content_offset + part.line, parent)
        return parent

    def maths(self, tex: str, offset: int) -> nodes.math:
        node = nodes.math(rf"\displaystyle {tex}", rf"\displaystyle {tex}")
        node.source, node.line = self.get_source_info()[0], self.line_of(offset)
        return node

    def state_answer(self, answer: str | nodes.Node) -> None:
        self.solution.insert(1, note(nodes.strong("", "Answer: "), answer, role="answer"))

    def items(self, keyword: str) -> list[str]:
        """The items of a comma-separated part. A comma inside brackets does not separate."""
        text = self.part[keyword].text if keyword in self.part else ""
        return [
            word for item in re.split(r",(?![^({]*[)}])", text) if (word := item.strip(" \n$`"))
        ]

    def setting(self) -> dict[str, list[str]]:
        rows = self.part["Declare"].rows() if "Declare" in self.part else []
        declarations = [text.strip() for _, text in rows if text.strip()]
        return {"assumes": self.options.get("assumes", []), "declarations": declarations}

    def assumptions(self) -> list[str | nodes.Node]:
        words: list[str | nodes.Node] = []
        for tag in self.options.get("assumes", []):
            link = assumption_link(tag)
            self.set_source_info(link)
            words += [", " if words else "Assume ", link]
        return [*words, ", and nothing more."] if words else []


def setup(app: Sphinx) -> None:
    offer(app, {"exercise": Exercise})
