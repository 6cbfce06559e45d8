// Runs at build time, in V8, after KaTeX. It makes KaTeX take what MathJax takes.
/* global katex */

// These commands act on all that follows them, so they cannot stand as a script.
const SWITCH = /^\\(rm|sf|tt|bf|it|cal|color|\w+style|\w+size|tiny|small|large|huge|over|atop|choose)$/i;

// KaTeX refuses most commands as a script without braces, as in x_\hat\beta. It has no option for
// this and does not export its parser, so a command is defined only to be handed the parser.
katex.__defineFunction({
  type: "internal",
  names: ["\\BeLenient"],
  numArgs: 0,
  handler({ parser }) {
    const methods = Object.getPrototypeOf(parser);
    const strict = methods.parseFunction;
    methods.parseFunction = function (stop, role) {
      return strict.call(this, stop, SWITCH.test(this.fetch().text) ? role : undefined);
    };
    return { type: "internal", mode: parser.mode };
  },
});
katex.__parse("\\BeLenient", {});

// dialect.py defines the environment `name` as the commands \begin@name and \end@name.
globalThis.withOwnEnvironments = (tex, macros) =>
  tex.replace(/\\(begin|end)\s*\{([A-Za-z]+)\}/g, (all, side, name) => {
    const isOwn = `\\end@${name}` in macros || tex.includes(`\\def\\end@${name}{`);
    return isOwn ? `\\${side}@${name} ` : all;
  });

// The names that LaTeX and MathJax have and CSS lacks. A browser would show these as black.
globalThis.LATEX_COLOURS = `
  Apricot fbb982  Bittersweet c04f17  BlueGreen 00b3b8  BrickRed b6321c  BurntOrange f7921d
  CarnationPink f282b4  Cerulean 00a2e3  Dandelion fdbc42  Emerald 00a99d  JungleGreen 00a99a
  Mahogany a9341f  Melon f89e7b  Mulberry a93c93  NavyBlue 006eb8  OliveGreen 3c8031
  Peach f7965a  Periwinkle 7977b8  PineGreen 008b72  ProcessBlue 00b0f0  RawSienna 974006
  RedOrange f26035  RedViolet a1246b  Rhodamine ef559f  RoyalPurple 613f99  RubineRed ed017d
  Sepia 671800  TealBlue 00aeb3  VioletRed ef58a0  WildStrawberry ee2967  YellowOrange faa21a
`
  .match(/\w+ \w+/g)
  .map((pair) => pair.split(" "));

// Each model's numbers as red, green and blue between 0 and 1.
const COLOUR_MODELS = {
  rgb: (numbers) => numbers,
  RGB: (numbers) => numbers.map((number) => number / 255),
  gray: ([level]) => [level, level, level],
  cmyk: (numbers) => numbers.slice(0, 3).map((ink) => (1 - ink) * (1 - numbers[3])),
};

function hexadecimal(model, value) {
  if (model === "HTML") return value;
  const parts = COLOUR_MODELS[model]?.(value.split(",").map(Number));
  if (parts?.length !== 3 || !parts.every((part) => part >= 0 && part <= 1)) {
    throw new Error(`{${value}} is no colour in the model ${model}`);
  }
  return parts.map((part) => Math.round(part * 255).toString(16).padStart(2, "0")).join("");
}

// KaTeX has neither \definecolor nor colour models. `colours` keeps the names that a page defines.
globalThis.withPlainColours = (tex, colours) => {
  const hash = tex.includes("\\def\\") ? "" : "#"; // in a definition, # would start a parameter
  return tex
    .replace(/\\definecolor\s*\{(.*?)\}\s*\{(.*?)\}\s*\{(.*?)\}/g, (_, name, model, value) => {
      colours.set(name, hexadecimal(model, value));
      return "";
    })
    .replace(/(\\(?:text)?color(?:box)?)\s*(?:\[(\w+)\])?\s*\{(.*?)\}/g, (all, command, model, value) => {
      const colour = model ? hexadecimal(model, value) : colours.get(value);
      return colour ? `${command}{${hash}${colour}}` : all;
    });
};
