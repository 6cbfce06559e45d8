"""Cutting a line into statements, each a chain of relations with its conditions."""

from dataclasses import dataclass

from stepcheck.tex.layout import OTHER_ARROW, PLIM_ARROW, REMARK, Atom, Row, spelling, split

INDEX_LETTERS = ("i", "j", "k", "l")
INEQUALITIES = ("<", ">", r"\le", r"\ge", r"\ne")
RELATIONS = ("=", *INEQUALITIES, r"\succeq", r"\succ", r"\preceq", r"\prec")
SIGNS = (":=", *RELATIONS, r"\sim", PLIM_ARROW, OTHER_ARROW, r"\subset", r"\supset")
SEPARATORS = (r"\quad", "\\\\", ",", ";", "and", "so", "hence")
CONDITION_WORDS = ("for", "forall", "forevery", "foreach", "if", "when", "whenever", r"\forall")


@dataclass
class Statement:
    """A chain of relations, as written. Its first side is empty if it continues another."""

    row: Row
    conditions: list[Row]

    @property
    def sides(self) -> list[Row]:
        return split(self.row, *SIGNS)

    @property
    def signs(self) -> Row:
        return tuple(atom for atom in self.row if atom.text in SIGNS)


def statements(row: Row) -> list[Statement]:
    if row and row[-1].text == REMARK:
        row = row[:-1]
    found: list[Statement] = []
    was_condition = False
    chunks = _chunks(row)
    for k, (chunk, after) in enumerate(chunks, 1):
        if len(chunk) == 1 and chunk[0].text == "()" and found and _relates(chunk[0].inside[0]):
            for condition, _ in _chunks(chunk[0].inside[0]):
                _add_condition(found[-1], condition)
            continue
        # In "y > 0 if x > 0, y < 1 if x > 2", what has a condition of its own is a claim.
        has_its_own = after == "," and k < len(chunks) and chunks[k][1] in ("if", "when")
        was_condition = (
            bool(found) and not has_its_own and _is_condition(chunk, after, was_condition)
        )
        if was_condition:
            _add_condition(found[-1], chunk)
        elif found and after in ("\\\\", r"\quad") and _unfinished(found[-1].row, chunk):
            found[-1].row += chunk
        else:
            found.append(Statement(chunk, []))
    return found


def _is_condition(chunk: Row, after: str, follows_one: bool) -> bool:
    """A chunk that could be either is taken as a claim, because conditions are not tested."""
    if after in CONDITION_WORDS or spelling(chunk) in INDEX_LETTERS:
        return True
    if follows_one and after in (",", "and"):  # the rest of a list, or a second bound
        return not _relates(chunk) or _bounds_a_letter(chunk)
    is_about_index = spelling(chunk[:1]) in INDEX_LETTERS and _relates(chunk[1:2])
    return is_about_index and not after.isalpha()


def _bounds_a_letter(chunk: Row) -> bool:
    is_index = spelling(chunk[:1]) in INDEX_LETTERS and _relates(chunk[1:2])
    return is_index or (len(chunk) > 2 and chunk[1].text in INEQUALITIES and not chunk[0].sup)


def _add_condition(statement: Statement, chunk: Row) -> None:
    """The values of a list, as in i = 1, 2, 3, are kept in one row, with commas."""
    earlier = statement.conditions
    if not _relates(chunk) and earlier and spelling(earlier[-1][1:2]) == "=":
        earlier[-1] += (Atom(",", chunk[0].position), *chunk)
    elif spelling(chunk) not in INDEX_LETTERS:  # "for all i" is what a free index means anyway
        earlier.append(chunk)


def _relates(row: Row) -> bool:
    return any(atom.text in SIGNS for atom in row)


def _unfinished(before: Row, chunk: Row) -> bool:
    """Whether `chunk` continues the statement `before`, after a line break or a space."""
    if not _relates(before) or _relates(before[-1:]) or before[-1].text in ("+", "-", r"\cdot"):
        return True
    return chunk[0].text in ("+", "-", r"\cdot") and not _relates(chunk)


def _chunks(row: Row) -> list[tuple[Row, str]]:
    """The pieces between separators, each with the separator before it.

    If there are several, a word such as "for" wins, then a wide space, and otherwise the first.
    """
    chunks: list[tuple[Row, str]] = []
    start, after = 0, ""
    for piece in split(row, *SEPARATORS, *CONDITION_WORDS):
        start += len(piece) + 1
        piece = piece[:-1] if piece and piece[-1].text == "." else piece
        if piece:
            chunks.append((piece, after))
            after = ""
        if start <= len(row):
            after = max(after, row[start - 1].text, key=_weight)
    return chunks


def _weight(separator: str) -> int:
    ranks = (
        separator in CONDITION_WORDS,
        separator.isalpha(),
        separator == r"\quad",
        separator != "",
    )
    return next((len(ranks) - k for k, applies in enumerate(ranks) if applies), 0)
