// Comforts only: every page can be read, and the book navigated, without this script.
{
  const root = document.documentElement;
  const all = (selector) => [...document.querySelectorAll(selector)];

  // Dark mode. A choice that agrees with the system's is forgotten, so the system leads again.
  const system = matchMedia("(prefers-color-scheme: dark)");
  const switcher = document.querySelector(".switch-theme");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  const showMode = () => switcher.setAttribute("aria-pressed", isDark());
  switcher.hidden = false;
  switcher.addEventListener("click", () => {
    const dark = !isDark();
    root.dataset.theme = dark === system.matches ? "" : dark ? "dark" : "light";
    showMode();
    try {
      localStorage.setItem("chalkbook-theme", root.dataset.theme);
    } catch {
      // Storage is switched off: the choice lasts for this page.
    }
  });
  system.addEventListener("change", showMode);
  showMode();

  // The contents: close them after a jump, and mark the section being read.
  const contents = document.getElementById("book-contents");
  const showCurrent = () => {
    const current = contents.querySelector("[aria-current=page]");
    if (current) contents.scrollTop = current.offsetTop - contents.clientHeight / 3;
  };
  contents.addEventListener("click", (event) => {
    if (event.target.closest("a")) contents.hidePopover?.();
  });
  contents.addEventListener("toggle", showCurrent);
  showCurrent();
  const links = all(".on-this-page a");
  const targetOf = (hash) => document.getElementById(decodeURIComponent(hash.slice(1)));
  const markSection = () => {
    const begun = (link) => targetOf(link.hash)?.getBoundingClientRect().top < innerHeight / 3;
    const current = links.findLast(begun);
    links.forEach((link) => link.classList.toggle("reading", link === current));
  };
  addEventListener("scroll", markSection, { passive: true });

  // A link into a fold opens it.
  const reveal = () => {
    const target = /^#[^%]+$/.test(location.hash) && targetOf(location.hash);
    for (let fold; target && (fold = target.closest("details:not([open])")); ) {
      fold.open = true;
      target.scrollIntoView();
    }
  };
  addEventListener("hashchange", reveal);
  reveal();

  // What scrolls must be reachable by keyboard.
  const boxes = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const isCapped = target.matches(".cell_input, .cell_output");
      const isTall = isCapped && target.scrollHeight > target.clientHeight + 1;
      if (isTall || target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    }
  });
  const watchBoxes = () => {
    boxes.disconnect();
    const capped = ".cell[class*=scroll] :is(.cell_input, .cell_output)";
    all(`main :is(pre, .scroll, .text_html, ${capped})`).forEach((box) => boxes.observe(box));
  };
  document.fonts.addEventListener("loadingdone", watchBoxes);
  watchBoxes();

  for (const code of navigator.clipboard ? all("main :not(.output) > .highlight > pre") : []) {
    const button = Object.assign(document.createElement("button"), { className: "copy" });
    button.textContent = "Copy";
    button.addEventListener("click", async () => {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = "Copied";
      setTimeout(() => (button.textContent = "Copy"), 1500);
    });
    code.after(button);
  }
}
