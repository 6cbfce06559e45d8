"""What we need from docutils that it keeps private."""

from docutils.parsers.rst import directives


def module_of_directive(name: str) -> str:
    """The module that defines an extension's directive, or "" if none has this name.

    The public way to look up a directive needs a document, and we ask before there is one.
    """
    directive = directives._directives.get(name)  # type: ignore[attr-defined]
    return directive.__module__ if directive else ""
