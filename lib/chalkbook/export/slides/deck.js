// Cuts each run of units into as many slides as it needs, by measuring, then starts reveal.js.
/* global Reveal, RevealNotes, fitWidths */
{
  const SQUEEZE = 0.9; // a unit may shrink this far to stay on one slide
  const SMALLEST = 0.65; // past this, what cannot be cut scrolls
  const WHOLE = ".step, .math, p, li, tr, thead, pre, figure, img, svg, .cell:has(.cell_input)";
  const INTRODUCES = ".admonition-title, .assumes, .premise, thead, caption, .carried, p:has(+ .derivation, + .math, + .table-box, + ul, + ol)";
  const top = (box) => box.getBoundingClientRect().top;
  const bottom = (box) => box.getBoundingClientRect().bottom;
  const seen = (parent) => Array.from(parent.children).filter((child) => child.offsetHeight);
  const continues = (piece) => piece.matches(".step + .step") && !piece.querySelector(".step-left");
  const pieces = (box) => (box.matches(WHOLE) || !seen(box).length ? [box] : seen(box).flatMap(pieces));

  /** Where the next slide starts: at a unit if possible, or else at a step, item or paragraph. */
  function findCut(body) {
    const [first, ...others] = seen(body);
    const room = body.clientHeight;
    if (!first || first.offsetHeight * SQUEEZE <= room) {
      return others.find((unit) => bottom(unit) > bottom(body));
    }
    const all = pieces(first);
    const filled = (piece) => top(piece) - top(body);
    const share = first.offsetHeight / Math.ceil(first.offsetHeight / room);
    // Even slides are good, and so is a chain of steps in one piece.
    const cost = (piece) => Math.abs(filled(piece) - share) + (continues(piece) ? room / 3 : 0);
    const starts = all.filter((_, at) => at && !all[at - 1].matches(INTRODUCES));
    const fitting = starts.filter((piece) => filled(piece) * SQUEEZE <= room);
    let cut = fitting.sort((one, other) => cost(one) - cost(other))[0] ?? starts[0];
    while (cut && cut.parentElement !== body && seen(cut.parentElement)[0] === cut) cut = cut.parentElement;
    return cut ?? others[0];
  }

  /** A chain that runs over starts again from the line that it had reached. */
  function carryOver(step) {
    let start = step.previousElementSibling;
    const carried = start.cloneNode(true);
    carried.className = "step carried";
    for (const part of carried.querySelectorAll(".step-why, .eqno, .step-left")) part.remove();
    const isEquality = (one) => one.querySelector(".step-sign .katex-html")?.textContent === "=";
    while (start && isEquality(start) && !start.querySelector(".step-left")) start = start.previousElementSibling;
    if (start && (isEquality(start) || start === step.previousElementSibling)) {
      carried.prepend(start.querySelector(".step-left")?.cloneNode(true) ?? "");
    }
    for (const named of carried.querySelectorAll("[id]")) named.removeAttribute("id");
    return carried;
  }

  function continueAt(cut, slide, body) {
    const carried = continues(cut) && carryOver(cut);
    const head = cut.matches("tr") && cut.closest("table").tHead?.cloneNode(true);
    const title = cut.parentElement.closest(".argument")?.querySelector(".admonition-title")?.cloneNode(true);
    const unit = cut.closest(".unit");
    const notes = unit === cut ? null : unit.querySelector(".notes");
    const anchors = unit === cut ? [] : unit.querySelectorAll(":scope > span[id]");
    const rest = new Range();
    rest.setStartBefore(cut);
    rest.setEndAfter(body);
    const next = slide.cloneNode();
    next.append(slide.querySelector("header").cloneNode(true), rest.extractContents());
    if (notes) unit.append(notes.cloneNode(true), ...anchors);
    for (let copy = cut.parentElement; copy; copy = copy.parentElement) copy.removeAttribute("id");
    if (cut.matches("ol > li")) cut.parentElement.start += Array.from(body.querySelectorAll("ol")).at(-1).children.length;
    if (title) cut.closest(".argument").prepend(title);
    title?.classList.add("continued");
    if (carried) cut.before(carried);
    if (head) cut.closest("table").prepend(head);
    slide.after(next);
    return next;
  }

  function shrink(body) {
    const tooTall = () => seen(body).some((unit) => bottom(unit) > bottom(body) + 1);
    for (let scale = 0.97; scale >= SMALLEST && tooTall(); scale -= 0.03) body.style.fontSize = `${scale}em`;
    if (tooTall()) Object.assign(body, { className: "body scrolls", tabIndex: 0 });
  }

  function finish(slide, body) {
    shrink(body);
    const notes = Object.assign(document.createElement("aside"), { className: "notes" });
    for (const part of body.querySelectorAll(".notes")) {
      notes.append(...part.childNodes);
      part.remove();
    }
    slide.append(notes);
    seen(body).forEach((unit, at) => {
      pieces(unit)[0].classList.remove("fragment");
      if (at && !unit.querySelector(":scope > .point")) unit.classList.add("fragment");
    });
  }

  // A presenter's clicker sends these keys, and a lab's control would keep them for itself.
  addEventListener("keydown", (event) => event.key.startsWith("Page") && event.target.blur(), true);

  addEventListener("load", async () => {
    document.body.getBoundingClientRect(); // a layout is what asks for the fonts
    await document.fonts.ready;
    fitWidths();
    for (let slide of document.querySelectorAll(".slides > section")) {
      while (slide) {
        const body = slide.querySelector(".body");
        const cut = slide.matches(".picture, .cover") ? null : findCut(body);
        const next = cut && continueAt(cut, slide, body);
        finish(slide, body);
        slide = next;
      }
    }
    document.documentElement.classList.add("measured");
    await Reveal.initialize({
      width: 1280,
      height: 720,
      margin: 0,
      maxScale: 4,
      center: false,
      display: "grid",
      hash: true,
      transition: "none",
      slideNumber: "c/t",
      controlsTutorial: false,
      scrollActivationWidth: null,
      pdfSeparateFragments: false,
      keyboardCondition: () => !document.activeElement.closest("chalkbook-lab"),
      plugins: [RevealNotes],
    });
  });
}
