// Runs at build time, in V8, after KaTeX.
/* global katex, LATEX_COLOURS, withOwnEnvironments, withPlainColours */

const OPTIONS = { strict: "ignore", trust: true, globalGroup: true, maxExpand: 20000 };
const GLYPHS_ON_A_PHONE_LINE = 22;
// This lets a formula break even where it is tied to its punctuation.
const UNSEEN_SPACE = '<span style="font-size:0;white-space:normal"> </span>';
const BIG_BRACKET = /^(?:<span class="mord">)+<span class="delimsizing size\d">(?:([([{⟨])|([)\]}⟩]))/;

// KaTeX lets a line break after any operator, even within brackets. These are better places to
// break before a symbol, the best first.
const afterOperator = (symbol) => symbol.startsBase && !symbol.relation;
const DISPLAY_BREAKS = [
  (symbol, before) => symbol.depth === 0 && before.gap && !symbol.space,
  (symbol, before) => symbol.depth === 0 && symbol.relation && !before.relation,
  (symbol) => symbol.depth === 0 && symbol.operator,
  afterOperator,
];
const INLINE_BREAKS = [(symbol) => symbol.depth === 0 && afterOperator(symbol), afterOperator];

function symbolsOf(bases) {
  let depth = 0;
  return bases.flatMap((base) =>
    base.children.slice(1).map((node, index) => {
      const html = node.toMarkup();
      const [, opens, closes] = BIG_BRACKET.exec(html) ?? [];
      const symbol = {
        html,
        depth,
        above: node.height,
        below: node.depth,
        startsBase: index === 0,
        relation: node.hasClass("mrel"),
        operator: node.hasClass("mbin"),
        space: node.hasClass("mspace"),
        gap: node.hasClass("mspace") && parseFloat(node.style.marginRight) >= 1,
      };
      if (opens || node.hasClass("mopen")) depth += 1;
      if (closes || node.hasClass("mclose")) depth = Math.max(0, depth - 1);
      return symbol;
    }),
  );
}

function unbreakable(symbols) {
  const furthest = (side) => symbols.reduce((most, symbol) => Math.max(most, symbol[side]), 0);
  const em = (length) => `${+length.toFixed(4)}em`;
  const below = furthest("below");
  const strut = `height:${em(furthest("above") + below)};vertical-align:${em(-below)};`;
  const content = symbols.map((symbol) => symbol.html).join("");
  return `<span class="katex-base"><span class="katex-strut" style="${strut}"></span>${content}</span>`;
}

// A piece that can itself break is boxed, so it breaks only if it is wider than a whole line.
function pieces(symbols, [breaksBefore, ...worse]) {
  if (!breaksBefore) return [unbreakable(symbols)];
  const runs = [];
  symbols.forEach((symbol, index) => {
    if (index === 0 || breaksBefore(symbol, symbols[index - 1])) runs.push([]);
    runs.at(-1).push(symbol);
  });
  if (runs.length === 1) return pieces(symbols, worse);
  const boxed = (parts) => (parts[1] ? `<span class="clause">${parts.join("")}</span>` : parts[0]);
  return runs.map((run) => boxed(pieces(run, worse)));
}

// Whether some part that cannot break might be wider than a phone.
function isLong(html) {
  const glyphs = (base) => base.replace(/margin-right:[12]em/g, ">..<").replace(/<[^>]*>|\u200b/g, "");
  const bases = html.split('<span class="katex-base">').slice(1);
  return bases.some((base) => glyphs(base).length > GLYPHS_ON_A_PHONE_LINE);
}

function typeset(tex, displayMode, macros) {
  const tree = katex.__renderToDomTree(tex, { ...OPTIONS, displayMode, macros });
  const [, visible] = (displayMode ? tree.children[0] : tree).children;
  const bases = visible.children;
  if (bases.length > 1 && bases.every((base) => base.hasClass("katex-base"))) {
    const parts = pieces(symbolsOf(bases), displayMode ? DISPLAY_BREAKS : INLINE_BREAKS);
    const markup = parts.join(displayMode ? "" : UNSEEN_SPACE);
    visible.children = [{ toMarkup: () => markup }];
  }
  const html = tree.toMarkup();
  return { html, long: !displayMode && isLong(html) };
}

// The formulas share their macros, so a definition lasts to the end of the page.
globalThis.typesetPage = (preamble, formulas) => {
  const macros = {};
  const colours = new Map(LATEX_COLOURS);
  return [[preamble, false], ...formulas].map(([tex, displayMode]) => {
    try {
      return typeset(withOwnEnvironments(withPlainColours(tex, colours), macros), displayMode, macros);
    } catch (error) {
      const token = error.length ? tex.substr(error.position, error.length).trim() : "";
      const tooDeep = error instanceof RangeError;
      return { error: tooDeep ? "it is nested too deeply" : (error.rawMessage ?? error.message), token };
    }
  });
};
