"""Rebuild only what changed, yet always to the bytes of a clean build."""

import re
from typing import Any

from myst_parser.mdit_to_docutils.sphinx_ import SphinxRenderer
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from chalkbook.core import order
from chalkbook.core.reporting import report
from chalkbook.core.storage import digest
from chalkbook.core.workspace import folders, work_in_private
from chalkbook.patches import shortcuts
from chalkbook.patches.myst_parser import label_equations
from chalkbook.patches.trees import walk_trees_faster
from chalkbook.site.rebuild import facts
from chalkbook.site.rebuild.builder import Builder
from chalkbook.site.rebuild.folder import build_folder, lock, unlock


def _outdated(
    app: Sphinx, env: BuildEnvironment, added: set[str], changed: set[str], removed: set[str]
) -> set[str]:
    return app.builder.outdated(added, removed) if isinstance(app.builder, Builder) else set()


def _steady_checksums(app: Sphinx, page: str, template: str, context: Any, _: Any) -> None:
    """Sphinx's ?v= depends on what is in the site by then, and themes add to that at the end."""
    if not isinstance(builder := app.builder, Builder):
        return

    def steady(make_tag: Any) -> Any:
        def tag(asset: Any) -> str:
            checksum = builder.state.checksums.get(str(getattr(asset, "filename", asset)))
            query = f"?v={checksum}" if checksum else ""
            return re.sub(r'\?v=[0-9a-f]{8}(?=")', query, make_tag(asset))

        return tag

    context.update(css_tag=steady(context["css_tag"]), js_tag=steady(context["js_tag"]))


def _equation_label(renderer: SphinxRenderer) -> str:
    """MyST gives each amsmath environment a random one."""
    env = renderer.sphinx_env
    return digest([env.docname, env.new_serialno("amsmath")])


def _finish(app: Sphinx, error: Exception | None) -> None:
    folder, builder = build_folder(app), app.builder
    was_stopped = isinstance(builder, Builder) and builder.was_stopped
    if not (error or was_stopped):
        folder.deliver()
    report(app).print()
    app.statuscode = 1 if error or was_stopped or report(app).faults else 0
    site = str(folder.site).replace("%", "%%")
    builder.epilog = builder.epilog.replace("%(outdir)s", site)  # type: ignore[misc]
    if error or not isinstance(builder, Builder):
        unlock(folder.build)
        return
    builder.note_outcome(has_faults=bool(report(app).faults))
    if builder.was_outdated:
        return  # the next build starts at once, and finishes this one's work
    if not app.statuscode:
        folder.mark_good()
    app.emit("chalkbook-site-ready")
    folder.save(environment_changed=bool(builder.written or builder.just_read))


def setup(app: Sphinx) -> None:
    walk_trees_faster()
    shortcuts.take_all(app)
    work_in_private(app)
    lock(folders(app).build)
    label_equations(_equation_label)
    app.add_builder(Builder, override=True)
    app.add_event("chalkbook-between-pages")
    app.add_event("chalkbook-site-ready")
    app.connect(
        "config-inited", lambda app, _: build_folder(app).open(), priority=order.OPEN_BUILD_FOLDER
    )
    app.connect("env-get-outdated", _outdated, priority=order.FIND_OUTDATED_PAGES)
    app.connect("env-purge-doc", facts.forget)
    app.connect("doctree-read", facts.note_glue, priority=order.NOTE_FINISHED_PAGE)
    app.connect("html-page-context", _steady_checksums, priority=order.STEADY_CHECKSUMS)
    app.connect("build-finished", _finish, priority=order.DELIVER_SITE)
