"""Whether an {only} block applies. Sphinx decides that late, after we have had to know."""

from sphinx.application import Sphinx


def applies(app: Sphinx, condition: str) -> bool:
    try:
        return app.tags.eval_condition(condition.strip())
    except Exception:  # Sphinx shows a block whose condition it cannot read, and reports it
        return True
