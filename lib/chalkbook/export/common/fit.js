// Neither a slide nor a sheet of paper can scroll sideways, so wide things are made to fit.
globalThis.fitWidths = () => {
  const tooWide = (box) => box.scrollWidth > box.clientWidth + 2;
  const layouts = ["beside", "stacked beside", "below", "stacked below", "stacked below wrapped"];
  let waiting = Array.from(document.querySelectorAll(".derivation"));
  for (const layout of layouts) {
    for (const derivation of waiting) derivation.dataset.layout = layout;
    waiting = waiting.filter(tooWide);
  }
  const boxes = document.querySelectorAll(".formula, .table-box");
  const scales = Array.from(boxes).filter(tooWide).map((box) => [box, box.clientWidth / box.scrollWidth]);
  for (const [box, scale] of scales) box.firstElementChild.style.zoom = 0.98 * scale;
};
