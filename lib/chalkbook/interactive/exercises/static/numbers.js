// Reads a number as people type it. Gives {value}, or {question} if it cannot be sure.

const EXAMPLES = "Type one number, such as 0.25, 1/4 or 2.5e-1.";
const EXPONENT = /\s*(?:e|[×x*·]\s*10\s*(?:\^|\*\*))\s*[({]?([-+]?\d+)[)}]?$/;

// Each way to write digits: its pattern, the mark between thousands, and the decimal mark.
const SPELLINGS = [
  [/^(\d+\.?\d*|\.\d+)$/, "", "."],
  [/^\d*,\d+$/, "", ","],
  [/^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/, ",", "."],
  [/^[1-9]\d{0,2}((\.\d{3})+,\d+|(\.\d{3}){2,})$/, ".", ","],
  [/^[1-9]\d{0,2}( \d{3})+(\.\d+)?$/, " ", "."],
  [/^[1-9]\d{0,2}( \d{3})+,\d+$/, " ", ","],
];

/** Every value that the text could stand for. */
function readings(text) {
  const [, sign, rest] = text.trim().replace(/^\((.*)\)$/, "$1").match(/^([-+]?) ?\$?(.*)$/);
  const exponent = rest.match(EXPONENT);
  const digits = exponent ? rest.slice(0, exponent.index) : rest;
  return SPELLINGS.filter(([pattern]) => pattern.test(digits)).map(([, group, point]) => {
    const plain = digits.replaceAll(group, "").replace(point, ".");
    return Number(`${sign}${plain}e${exponent?.[1] ?? 0}`);
  });
}

export function readNumber(typed) {
  const text = typed
    .toLowerCase()
    .replace(/[−–—‐‑－]/g, "-")
    .replace(/\s+/g, " ")
    .replace(/^ ?[=≈] ?/, "")
    .trim();
  if (text.length > 100) return { question: EXAMPLES };
  const percent = text.endsWith("%");
  const sides = text.replace(/ ?%$/, "").split(/[/÷⁄]/).map(readings);
  if (sides.length > 2 || sides.some((side) => !side.length)) return { question: EXAMPLES };
  const unsure = sides.find((side) => side.length > 1);
  if (unsure) {
    const [small, large] = unsure;
    return { question: `Do you mean ${large} or ${small}? Type it without the comma.` };
  }
  const value = sides[0][0] / (sides[1]?.[0] ?? 1);
  if (!Number.isFinite(value)) return { question: `That is not a finite number. ${EXAMPLES}` };
  if (!percent) return { value };
  const share = Number((value / 100).toPrecision(12));
  return { question: `Do you mean ${value} or ${share}? Type it without the % sign.` };
}
