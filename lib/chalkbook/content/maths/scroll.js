// A formula that scrolls must be reachable by keyboard; the others should not be tab stops.
{
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) {
      if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
      else target.removeAttribute("tabindex");
    }
  });
  // A formula has its true width only when the fonts have come.
  const watch = () => {
    observer.disconnect();
    document.querySelectorAll(".math .formula, .long > .katex").forEach((box) => observer.observe(box));
  };
  watch();
  document.fonts.addEventListener("loadingdone", watch);
}
