// For each kind of exercise, its inputs and how an answer is judged. Each function gets the
// exercise's element, form and task, and returns:
//   judge()   the verdict, or nothing if Python was stopped or could not start
//   field     the input whose text is kept as a draft, if there is one
//   buttons   any that go beside Check
//   python    the Console, if judging runs Python

import { Console, editor, element, setCode } from "../_live/console.js";
import { readNumber } from "./numbers.js";

const copyOf = (node) => [...node.cloneNode(true).childNodes];
const reasons = (box) => box.querySelectorAll(":scope > details > .exercise-reasons > li");
const button = (text, onclick) => element("button", { type: "button", onclick }, text);

function textField(form, name) {
  const field = element("input", { type: "text", autocomplete: "off", spellcheck: false });
  field.autocapitalize = "off";
  field.setAttribute("autocorrect", "off");
  form.append(element("label", { className: "exercise-field" }, name, field));
  return field;
}

function picker(box, form, task, explain) {
  const list = box.querySelector(".exercise-options");
  const radios = [...list.children].map((item, index) => {
    const radio = element("input", { type: "radio", name: "option" });
    radio.setAttribute("form", form.id);
    const mark = task.kind === "choice" ? `(${String.fromCharCode(97 + index)})` : `${index + 1}.`;
    const words = element("div", {}, ...item.childNodes);
    item.role = "none";
    item.append(element("label", {}, radio, element("span", {}, mark), words));
    return radio;
  });
  Object.assign(list, { role: "radiogroup", ariaLabel: "Your answer" });
  return {
    judge() {
      const picked = radios.findIndex((radio) => radio.checked);
      if (picked < 0) return { verdict: "unclear", message: "Pick one first." };
      return { verdict: picked === task.right ? "right" : "wrong", ...explain(picked) };
    },
  };
}

function choice(box, form, task) {
  return picker(box, form, task, (picked) => {
    const reason = reasons(box)[picked];
    return { nodes: reason.querySelector(".exercise-plain") ? [] : copyOf(reason) };
  });
}

function falseStep(box, form, task) {
  return picker(box, form, task, (picked) =>
    picked === task.right
      ? { nodes: [box.querySelector(".exercise-counterexample").cloneNode(true)] }
      : { message: `Step ${picked + 1} holds: the checker finds no case in which its sides differ.` },
  );
}

function number(box, form, task) {
  const field = textField(form, "Your answer");
  const parts = () => box.querySelectorAll(":scope > :is(.exercise-question, details)");
  const others = [...box.querySelectorAll(".exercise-mount > template")];
  const versions = [[...parts()], ...others.map(({ content }) => [...content.children])];
  let current = 0;

  function another() {
    current = (current + 1) % versions.length;
    parts().forEach((part, index) => part.replaceWith(versions[current][index]));
    for (const part of parts()) part.removeAttribute("open");
    form.reset();
    form.say({ verdict: "unclear", message: "The question now has other numbers." });
  }

  function judge() {
    const { value, question } = readNumber(field.value);
    if (question) return { verdict: "unclear", message: question };
    const { answer, margin, slips } = task.draws[current];
    if (Math.abs(value - answer) <= margin) return { verdict: "right" };
    const made = (_, index) => Math.abs(value - slips[index][0]) <= slips[index][1];
    const nodes = [...reasons(box)].filter(made).flatMap(copyOf);
    const close = Math.abs(value - answer) <= 4 * margin;
    const advice = close ? "That is close: keep more digits." : "The hint may help.";
    const message = `Your answer was read as ${Number(value.toPrecision(8))}. ${advice}`;
    return { verdict: "wrong", ...(nodes.length ? { nodes } : { message }) };
  }

  return { judge, buttons: others.length ? [button("Try another", another)] : [] };
}

let katex = null;

function loadKatex() {
  katex ??= new Promise((resolve, reject) => {
    const src = new URL("katex.min.js", import.meta.url);
    const onerror = () => reject((katex = null));
    document.head.append(element("script", { src, onload: () => resolve(window.katex), onerror }));
  });
  return katex;
}

function counterexample({ before, table, after }) {
  const cells = (row, index) => row.map((text) => element(index ? "td" : "th", {}, text));
  const rows = table.map((row, index) => element("tr", {}, ...cells(row, index)));
  const box = element("div", { className: "scroll", tabIndex: 0 }, element("table", {}, ...rows));
  const parts = [element("p", {}, before), ...(rows.length ? [box] : []), element("p", {}, after)];
  return element("div", { className: "exercise-counterexample" }, ...parts);
}

function judgedByPython(module, form, task, field) {
  const python = new Console(form.checkButton);
  const judge = async () => {
    if (!field.value.trim()) return { verdict: "unclear", message: "Type your answer first." };
    const result = (await python.call(module, "grade", { task, typed: field.value }))?.value;
    return result?.example ? { ...result, nodes: [counterexample(result.example)] } : result;
  };
  return { judge, field, python, buttons: [python.stopButton] };
}

function nextStep(box, form, task) {
  const field = textField(form, "The right-hand side, in TeX");
  const preview = element("div", { className: "exercise-preview", tabIndex: 0, hidden: true });
  field.placeholder = String.raw`such as \frac{a}{b} + \bar c^2`;
  form.append(preview);
  form.addEventListener("reset", () => (preview.hidden = true));
  field.addEventListener("input", async () => {
    const tex = () => field.value.slice(0, 2000).replace(/[$&]/g, "");
    try {
      const options = { strict: "ignore", maxSize: 5 };
      (await loadKatex()).render(`\\displaystyle ${tex()}`, preview, options);
    } catch (error) {
      preview.textContent = error ? "This is not complete TeX yet." : "The preview could not load.";
    }
    preview.hidden = !tex().trim();
  });
  return judgedByPython("chalkbook.interactive.exercises.steps", form, task, field);
}

function code(box, form, task) {
  const field = editor(task.starter, () => form.requestSubmit());
  form.append(field);
  form.addEventListener("reset", () => setCode(field, task.starter));
  const kind = judgedByPython("chalkbook.interactive.exercises.programs", form, task, field);
  return { ...kind, buttons: [...kind.buttons, button("Start again", () => form.reset())] };
}

export const KINDS = { choice, number, "false-step": falseStep, "next-step": nextStep, code };
