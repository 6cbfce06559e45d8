// The parts that live cells and exercises share: an editor, and the controls and output of a run.

import { callPython } from "./python.js";

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** A plain text area, so that Tab moves on as it does everywhere else. */
export function editor(code, onSubmit) {
  const area = element("textarea", {
    className: "live-editor",
    defaultValue: code,
    ariaLabel: "Python code",
    wrap: "off",
    spellcheck: false,
    autocapitalize: "off",
  });
  area.setAttribute("autocorrect", "off");
  const fit = () => (area.rows = area.value.split("\n").length);
  area.addEventListener("input", fit);
  area.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.shiftKey || event.ctrlKey || event.metaKey) return onSubmit();
    const line = area.value.slice(0, area.selectionStart).split("\n").pop();
    const indent = line.match(/^ */)[0] + (line.endsWith(":") ? "    " : "");
    // Unlike setting the value, this keeps the reader's undo history.
    document.execCommand("insertText", false, `\n${indent}`);
  });
  fit();
  return area;
}

export function setCode(area, code) {
  area.value = code;
  area.dispatchEvent(new Event("input"));
}

async function drawChart(holder, spec) {
  try {
    const { draw } = await import("../_labs/chalkbook-charts.js");
    await draw(holder, spec);
  } catch (error) {
    const text = `The chart could not be drawn: ${error.message}`;
    holder.replaceChildren(element("pre", { className: "live-error" }, text));
  }
}

export class Console {
  status = element("span", { className: "live-status", role: "status" });
  output = element("div", { className: "live-output", ariaLive: "polite" });
  stopButton = element("button", { type: "button", disabled: true }, "Stop");
  #running = null;

  /** `startButton` is the caller's own; it is out of use while Python runs. */
  constructor(startButton) {
    this.startButton = startButton;
    this.stopButton.onclick = () => this.#running?.abort();
  }

  /** Resolves to `{value}`, or to nothing if the run was stopped or failed, as the status says. */
  async call(module, name, values) {
    if (this.#running) return undefined;
    const running = new AbortController();
    const charts = [];
    this.output.replaceChildren();
    this.#setRunning(running);
    try {
      const value = await callPython(module, name, values, {
        signal: running.signal,
        onStatus: (text) => this.say(text),
        onOutput: ({ kind, content }) => charts.push(this.#show(kind, content)),
      });
      if (this.output.querySelector(".live-chart")) this.say("Drawing…");
      await Promise.all(charts);
      running.signal.throwIfAborted();
      this.say("");
      return { value };
    } catch (error) {
      if (this.#running === running) this.say(running.signal.aborted ? "Stopped." : error.message);
      return undefined;
    } finally {
      if (this.#running === running) this.#setRunning(null);
    }
  }

  clear() {
    this.#running?.abort();
    this.#setRunning(null);
    this.output.replaceChildren();
    this.say("");
  }

  say(text) {
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  #setRunning(running) {
    const hadFocus = document.activeElement === this.stopButton;
    this.#running = running;
    // Not `disabled`, which would take the keyboard's focus away from it.
    this.startButton.ariaDisabled = running ? "true" : null;
    this.stopButton.disabled = !running;
    if (hadFocus && !running) this.startButton.focus();
  }

  #show(kind, content) {
    const className = `live-${kind}`;
    if (kind === "chart") {
      return drawChart(this.output.appendChild(element("div", { className })), content);
    }
    if (this.output.lastElementChild?.className !== className) {
      this.output.append(element("pre", { className, tabIndex: 0 }));
    }
    return this.output.lastElementChild.append(content);
  }
}
