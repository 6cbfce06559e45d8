// Draws each Plotly figure as it comes near the window. Plotly itself is fetched for the first.
{
  const folder = new URL(".", document.currentScript.src).href;
  let loading;

  const loadPlotly = () =>
    (loading ??= new Promise((onload, onerror) => {
      window.PlotlyConfig = { MathJaxConfig: "local" }; // Leave the page's own MathJax alone.
      const src = `${folder}plotly.min.js`;
      document.head.append(Object.assign(document.createElement("script"), { src, onload, onerror }));
    }));

  async function draw(box) {
    const note = box.querySelector(".on-the-web");
    const { data, layout = {}, frames, config } = JSON.parse(box.querySelector("script").text);
    // The site has the outlines of maps at Plotly's default resolution only.
    for (const key in layout) if (/^geo\d*$/.test(key)) delete layout[key].resolution;
    const drawing = box.appendChild(document.createElement("div"));
    drawing.style.height = `${layout.height ?? 450}px`;
    note.hidden = true;
    try {
      await loadPlotly();
      const options = { responsive: true, displaylogo: false, ...config, topojsonURL: folder };
      await window.Plotly.newPlot(drawing, { data, layout, frames, config: options });
    } catch {
      drawing.remove();
      note.textContent = "The figure could not be drawn. Check your connection, and reload.";
      note.hidden = false;
    }
  }

  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
        watcher.unobserve(target);
        draw(target);
      }
    },
    { rootMargin: "100%" },
  );
  document.querySelectorAll(".cell-plotly").forEach((box) => watcher.observe(box));
}
