// Gives each lab's static figure a button. Nothing heavy is fetched until it is pressed.
{
  const here = document.currentScript.src;
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  let failures = 0;

  async function fetchSpec(path) {
    const response = await fetch(new URL(`../${path}`, here));
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return response.json();
  }

  class Lab extends HTMLElement {
    connectedCallback() {
      if (this.button) return;
      this.button = make("button", { type: "button", textContent: "Explore this figure" });
      this.message = make("p", { role: "status" });
      const panel = make("div", { className: "lab-start" });
      panel.append(this.button, this.message);
      this.append(panel);
      this.button.addEventListener("click", () => this.start());
    }

    async start() {
      // A disabled button would lose the keyboard's focus.
      if (this.button.ariaDisabled) return;
      this.button.ariaDisabled = "true";
      this.message.textContent = "Loading…";
      try {
        // Browsers remember a failed import by its address, so a retry needs a new one.
        const address = new URL(`chalkbook-charts.js${failures ? `?retry=${failures}` : ""}`, here);
        const [{ draw }, spec] = await Promise.all([import(address), fetchSpec(this.dataset.spec)]);
        await draw(this, { description: this.querySelector("img").alt, ...spec });
        const first = this.querySelector("button, select, :checked, input:not([type=radio])");
        first?.focus({ preventScroll: true });
        this.scrollIntoView({ block: "nearest" });
      } catch {
        failures += 1;
        this.message.textContent =
          location.protocol === "file:"
            ? "This figure moves only when the book is opened through a web server."
            : "The figure could not be loaded. Check your connection.";
        this.button.textContent = "Try again";
        this.button.ariaDisabled = null;
      }
    }
  }

  const href = new URL("chalkbook-charts.css", here);
  document.head.append(make("link", { rel: "stylesheet", href, id: "chalkbook-charts-css" }));
  if (!customElements.get("chalkbook-lab")) customElements.define("chalkbook-lab", Lab);
}
