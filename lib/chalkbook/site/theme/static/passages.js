// Sphinx's search finds pages, and a chapter is long. Under each, show the passages that match,
// with links to their sections.
/* global Search */

const PASSAGES = "p:not(.admonition-title), dt, pre";

Search.makeSearchSummary = (html, stems, anchor) => {
  const page = new DOMParser().parseFromString(html, "text/html");
  // A formula is in the page three times: as MathML, as TeX and as glyphs.
  page.querySelectorAll(".headerlink, annotation, .katex-html").forEach((part) => part.remove());
  const typed = new URLSearchParams(location.search).get("q").toLowerCase().split(/\s+/);
  const words = [...stems, ...typed.filter((word) => word.length > 3)];
  const scope = (anchor && page.getElementById(anchor.slice(1))) || page.querySelector("main");

  const passages = scope.matches("dt") ? [scope] : scope.querySelectorAll(PASSAGES);
  const best = new Map();
  for (const passage of passages) {
    const meaning = passage.matches("dt") ? `: ${passage.nextElementSibling?.textContent}` : "";
    const text = (passage.textContent + meaning).replace(/\s+/g, " ");
    const places = words.map((word) => text.toLowerCase().indexOf(word)).filter((at) => at >= 0);
    const section = passage.closest("section");
    if (section && places.length > (best.get(section)?.places.length ?? 0)) {
      best.set(section, { section, text, places });
    }
  }

  const list = document.createElement("ul");
  const ranked = [...best.values()].sort((a, b) => b.places.length - a.places.length);
  for (const { section, text, places } of ranked.slice(0, anchor ? 1 : 3)) {
    const item = list.appendChild(document.createElement("li"));
    if (!anchor) {
      const link = item.appendChild(document.createElement("a"));
      link.textContent = section.querySelector("h1, h2, h3, h4, h5, h6").textContent;
      link.href = `${page.querySelector("main").dataset.page}#${section.id}`;
    }
    const start = text.lastIndexOf(" ", Math.min(...places) - 70) + 1;
    const end = text.indexOf(" ", start + 200);
    const excerpt = end < 0 ? text.slice(start) : `${text.slice(start, end)} …`;
    item.appendChild(document.createElement("p")).textContent = (start ? "… " : "") + excerpt;
  }
  return list;
};
