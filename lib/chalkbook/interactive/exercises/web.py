"""Give the site's pages what their script needs to grade each exercise."""

import json
from html import escape
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.transforms.post_transforms import SphinxPostTransform

from chalkbook import VENDOR
from chalkbook.core import files, order
from chalkbook.interactive.exercises.completion import exercises_in, version
from chalkbook.interactive.live import shipping

FOLDER = "_exercises"
KATEX = {"katex.min.js": VENDOR / "katex/katex.min.js", "LICENSE-KaTeX": VENDOR / "katex/LICENSE"}
ASSETS = files.by_name(*Path(__file__).parent.glob("static/*")) | KATEX


def _for_the_script(exercise: nodes.Element) -> dict[str, Any]:
    task = exercise["task"]
    data = {"label": task["label"], "kind": task["kind"]}
    if task["kind"] == "choice":
        return {**data, "right": exercise["right"]}
    if task["kind"] == "false-step":
        return {**data, "right": task["false"] - 1}
    if task["kind"] == "number":
        keys = ("answer", "margin", "slips")
        return {**data, "draws": [{key: draw[key] for key in keys} for draw in exercise["draws"]]}
    return task


def _raw(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


class AddMounts(SphinxPostTransform):
    default_priority = order.ADD_EXERCISE_MOUNTS
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for exercise in exercises_in(self.document):
            data = escape(json.dumps(_for_the_script(exercise)))
            mount = nodes.container(classes=["exercise-mount"])
            mount += _raw(f'<div data-task="{data}"></div>')
            if exercise.get("draws", [])[1:]:
                mount += exercise["template"]
            exercise += mount


class AddVersions(SphinxPostTransform):
    """A calculation's other sets of numbers. Its template's references have been resolved, once."""

    default_priority = order.ADD_EXERCISE_VERSIONS
    formats = ("html",)

    def run(self, **kwargs: Any) -> None:
        for exercise in exercises_in(self.document):
            if others := exercise.get("draws", [])[1:]:
                mount = exercise["template"].parent
                mount.remove(exercise["template"])
                for draw in others:
                    mount += [_raw("<template>"), *version(exercise, draw), _raw("</template>")]


def _link_script(app: Sphinx, doctree: nodes.document) -> None:
    if exercises_in(doctree):
        paths = (f"{FOLDER}/exercises.css", f"{FOLDER}/exercises.js")
        files.link(app.env, *paths, script=shipping.MODULE)


def setup(app: Sphinx) -> None:
    app.add_post_transform(AddMounts)
    app.add_post_transform(AddVersions)
    app.connect("doctree-read", _link_script, priority=order.LINK_EXERCISE_FILES)
    files.ship(app, FOLDER, lambda *_: ASSETS)
