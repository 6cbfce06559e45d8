// Turns each live cell into an editor. Nothing more is downloaded until the reader presses Run.

import { Console, editor, element, setCode } from "./console.js";

function enliven(mount) {
  const cell = mount.closest(".cell");
  const input = cell.querySelector(".cell_input");
  const runButton = element("button", { type: "button", className: "live-start" }, "Run");
  const resetButton = element("button", { type: "button" }, "Reset");
  const area = editor(mount.dataset.code, run);
  const python = new Console(runButton);
  const fold = input.closest("details");
  const folded = cell.contains(fold) && !fold.querySelector(".cell_output");
  const invitation = cell.classList.contains("tag_fresh")
    ? "Each run draws a fresh sample."
    : `${folded ? "Open the code, change it" : "Change the code"} and run it here.`;

  async function run() {
    cell.classList.add("live-ran");
    const finished = await python.call("chalkbook.interactive.live.runner", "run", { code: area.value });
    if (finished) python.say("Finished. Reset brings back the book’s own code and result.");
  }

  function reset() {
    python.clear();
    python.say(invitation);
    setCode(area, mount.dataset.code);
    cell.classList.remove("live-ran");
  }

  runButton.onclick = run;
  resetButton.onclick = reset;
  python.say(invitation);
  mount.classList.add("live-controls");
  mount.append(runButton, python.stopButton, resetButton, python.status);
  input.append(area);
  (folded ? fold : input).after(mount);
  // In a figure, the reader's result takes the picture's place and keeps its caption.
  const figure = cell.querySelector(".cell_output figure");
  if (figure) figure.prepend(python.output);
  else mount.after(python.output);
  cell.classList.add("live-ready");
}

document.querySelectorAll(".live-cell").forEach(enliven);
