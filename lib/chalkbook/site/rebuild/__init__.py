"""Rebuild only what changed, yet always to the bytes of a clean build; fail on any warning."""

import re
from typing import Any

from myst_parser.mdit_to_docutils.sphinx_ import SphinxRenderer
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment

from chalkbook.core import order
from chalkbook.core.reporting import report
from chalkbook.core.storage import digest
from chalkbook.core.workspace import folders, work_in_private
from chalkbook.patches.myst_parser import label_equations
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
    folder = build_folder(app)
    if not error and not getattr(app.builder, "was_stopped", False):
        folder.deliver()
    report(app).print()
    good = not error and not report(app).faults
    app.statuscode = 0 if good else 1
    app.builder.epilog = app.builder.epilog.replace(  # type: ignore[misc]
        "%(outdir)s", str(folder.site).replace("%", "%%")
    )
    if error or not isinstance(app.builder, Builder):
        unlock(folder.build)
        return
    app.builder.note_outcome(good)
    if good:
        folder.mark_good()
    app.emit("chalkbook-site-ready")
    folder.save(environment_changed=bool(app.builder.written))


def setup(app: Sphinx) -> None:
    work_in_private(app)
    lock(folders(app).build)
    label_equations(_equation_label)
    app.add_builder(Builder, override=True)
    app.add_event("chalkbook-site-ready")
    app.connect(
        "config-inited", lambda app, _: build_folder(app).open(), priority=order.OPEN_BUILD_FOLDER
    )
    app.connect("env-get-outdated", _outdated, priority=order.FIND_OUTDATED_PAGES)
    app.connect("env-purge-doc", facts.forget)
    app.connect("doctree-read", facts.note_outline, priority=order.NOTE_FINISHED_PAGE)
    app.connect("html-page-context", _steady_checksums, priority=order.STEADY_CHECKSUMS)
    app.connect("build-finished", _finish, priority=order.DELIVER_SITE)
