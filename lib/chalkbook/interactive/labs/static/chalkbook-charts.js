// Draws a Vega-Lite chart, with its controls, from the site's own copy of Vega.
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const drawn = new WeakMap();
let failures = 0;

async function loadVega() {
  try {
    // Browsers remember a failed import by its address, so a retry needs a new one.
    return await import(`./chalkbook-vega.js${failures ? `?retry=${failures}` : ""}`);
  } catch (error) {
    failures += 1;
    throw new Error("The chart library could not be downloaded.", { cause: error });
  }
}

function addStyles() {
  if (document.getElementById("chalkbook-charts-css")) return;
  const href = new URL("chalkbook-charts.css", import.meta.url);
  document.head.append(make("link", { rel: "stylesheet", href, id: "chalkbook-charts-css" }));
}

function nameControls(controls) {
  for (const group of controls.querySelectorAll(".vega-bind-radio")) {
    group.role = "radiogroup";
    group.ariaLabel = group.parentElement.querySelector(".vega-bind-name").textContent;
  }
  // A slider speaks its own value, which would otherwise be part of its name too.
  for (const value of controls.querySelectorAll("[type=range] + span")) value.ariaHidden = "true";
}

// Vega has no buttons. Each of ours moves a slider by a step, within the slider's range.
function addButtons(controls, buttons) {
  const row = make("div", { className: "lab-buttons" });
  for (const { label, param, add } of buttons) {
    const button = make("button", { type: "button", textContent: label });
    button.addEventListener("click", () => {
      const slider = controls.elements[param];
      slider.valueAsNumber += add;
      slider.dispatchEvent(new Event("input", { bubbles: true }));
    });
    row.append(button);
  }
  if (buttons.length) controls.prepend(row);
}

// The drawing is one image to a screen reader, so its text marks are repeated as plain text.
function readAloud(drawing, status) {
  const update = () => {
    const marks = drawing.querySelectorAll(".role-mark > text[aria-label]");
    status.textContent = Array.from(marks, (mark) => mark.getAttribute("aria-label")).join(" ");
  };
  new MutationObserver(update).observe(drawing, {
    subtree: true,
    childList: true,
    attributeFilter: ["aria-label"],
  });
  update();
}

/** Replace the element's content with the live chart. On failure, reject and leave it as it was. */
export async function draw(element, spec) {
  addStyles();
  const { embed } = await loadVega();
  const drawing = make("div", { className: "chart" });
  // A form of its own keeps these radio buttons apart from another chart's.
  const controls = make("form", { className: "lab-controls", onsubmit: () => false });
  const status = make("p", { className: "lab-status", role: "status" });
  const result = await embed(drawing, spec, {
    renderer: "svg",
    actions: false,
    defaultStyle: false,
    bind: controls,
  });
  Object.assign(drawing, { role: "img", ariaLabel: spec.description ?? "Chart" });
  drawing.removeAttribute("aria-roledescription");
  drawing.querySelector("svg").ariaHidden = "true";
  nameControls(controls);
  addButtons(controls, spec.usermeta?.buttons ?? []);
  readAloud(drawing, status);

  const frame = make("div", { className: "lab-frame" });
  frame.append(drawing, controls, status);
  element.replaceChildren(frame);
  drawn.get(element)?.finalize();
  drawn.set(element, result);
  // A chart that takes its container's width has had none to measure until now.
  if (spec.width === "container") window.dispatchEvent(new Event("resize"));
  return result.view;
}
