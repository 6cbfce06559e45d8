// Makes each exercise answer back, and shows the student's progress.

import { element, setCode } from "../_live/console.js";
import { KINDS } from "./kinds.js";
import * as progress from "./progress.js";

const HEADINGS = { right: "Right.", wrong: "Not yet." };

function activate(holder) {
  const task = JSON.parse(holder.dataset.task);
  const box = holder.closest(".exercise");
  const title = box.querySelector(".admonition-title");
  const badge = element("span", { className: "exercise-solved" }, "Solved");
  const feedback = element("div", { className: "exercise-feedback", role: "status" });
  const form = element("form", { id: `${box.id}--answer`, ariaLabel: title.textContent });

  form.checkButton = element("button", { className: "live-start" }, "Check");
  form.say = ({ verdict, message, nodes = [] } = {}) => {
    const heading = HEADINGS[verdict] ? [element("strong", {}, HEADINGS[verdict]), " "] : [];
    const words = verdict ? [element("p", {}, ...heading, message ?? "")] : [];
    feedback.dataset.verdict = verdict ?? "";
    feedback.replaceChildren(...words, ...nodes);
  };

  const { judge, field, python, buttons = [] } = KINDS[task.kind](box, form, task);
  const controls = element("div", { className: "live-controls" }, form.checkButton, ...buttons);
  form.append(controls, feedback);
  if (python) {
    controls.append(python.status);
    form.append(python.output);
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    form.say();
    const result = await judge();
    form.say(result);
    if (!result || result.verdict === "unclear") return;
    const { solved, tries } = progress.read(task.label);
    progress.update(task.label, { solved: solved || result.verdict === "right", tries: tries + 1 });
    showProgress();
  };
  form.addEventListener("reset", () => {
    python?.clear();
    form.say();
  });
  // A verdict belongs to the answer that earned it, but advice stays while that is being mended.
  box.addEventListener("input", ({ target }) => {
    if (target.type === "radio" || feedback.dataset.verdict === "right") form.say();
    else feedback.dataset.verdict = "";
  });

  const { draft } = progress.read(task.label);
  if (field && typeof draft === "string" && draft) setCode(field, draft);
  field?.addEventListener("input", () => progress.update(task.label, { draft: field.value }));

  title.append(badge);
  box.querySelector(".exercise-question").after(form);
  box.classList.add("exercise-ready");
  return { label: task.label, box, form, badge };
}

function showProgress() {
  for (const { label, badge } of exercises) badge.hidden = !progress.read(label).solved;
  const solved = exercises.filter(({ badge }) => !badge.hidden).length;
  const where = progress.isKept()
    ? "Progress is kept in this browser."
    : "This browser will not keep your progress.";
  count.textContent = `Solved on this page: ${solved} of ${exercises.length}. ${where}`;
}

function clearButton(text, question, labels) {
  const onclick = () => {
    if (!confirm(question)) return;
    for (const { form } of exercises) form.reset();
    progress.clear(labels);
    showProgress();
  };
  return element("button", { type: "button", onclick }, text);
}

const exercises = [...document.querySelectorAll(".exercise-mount > [data-task]")].map(activate);
const labels = exercises.map(({ label }) => label);
const count = element("span", { className: "live-status" });
exercises.at(-1)?.box.after(
  element(
    "div",
    { className: "live-controls exercise-progress" },
    count,
    clearButton("Clear this page", "Forget your answers on this page?", labels),
    clearButton("Clear the whole book", "Forget your answers in the whole book?"),
  ),
);
showProgress();
addEventListener("storage", showProgress);

// On paper, each exercise is a question with its solution.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll(".exercise details:not([open])");
  for (const fold of closed) fold.open = true;
  addEventListener("afterprint", () => closed.forEach((fold) => (fold.open = false)), { once: true });
});
