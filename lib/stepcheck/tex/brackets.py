"""Find the parts of some TeX that lie outside all brackets, without parsing it."""

import re
from collections.abc import Collection, Iterator

CHARACTER = re.compile(".", re.DOTALL)


def outside_brackets(
    tex: str,
    tokens: re.Pattern[str] = CHARACTER,
    openers: Collection[str] = ("{",),
    closers: Collection[str] = ("}",),
) -> Iterator[re.Match[str]]:
    """Each match of `tokens` that no bracket encloses, the outermost brackets included.

    It accepts any text, so it also serves for TeX that the checker cannot read.

    >>> "".join(token[0] for token in outside_brackets("a_{i=1} = b"))
    'a_{} = b'
    """
    depth = 0
    for token in tokens.finditer(tex):
        depth -= token[0] in closers
        if depth == 0:
            yield token
        depth += token[0] in openers
