"""The stylesheet, on the pages that need it."""

from pathlib import Path

from sphinx.environment import BuildEnvironment

from chalkbook.core.files import link, publish

STYLESHEET = Path(__file__).with_name("derivations.css")


def require_styles(env: BuildEnvironment) -> None:
    if not env.new_serialno("derivation styles"):  # the page's first call
        link(env, publish(env, STYLESHEET.read_bytes(), ".css"))
