// Draws the figure in `model.figure`. Plotly's library is fetched from the kernel, once a page.

async function plotly(model) {
  if (!window.sjadePlotly) {
    const source = await new Promise((resolve) => {
      model.on("msg:custom", resolve);
      model.send("plotly.js");
    });
    if (!window.sjadePlotly) {
      const module = { exports: {} };
      new Function("module", "exports", "define", source)(module, module.exports, undefined);
      window.sjadePlotly = module.exports;
    }
  }
  return window.sjadePlotly;
}

function render({ model, el }) {
  const plot = el.appendChild(document.createElement("div"));
  el.style.width = "100%";
  plot.className = "sjade-figure";
  let Plotly, scheduled = false;

  // Updates that arrive faster than the screen can draw them are skipped; the last never is.
  function draw() {
    if (!Plotly || scheduled) return;
    scheduled = true;
    setTimeout(() => {
      scheduled = false;
      const { data, layout } = JSON.parse(model.get("figure"));
      el.style.height = plot.style.height = `${layout.height ?? 450}px`;
      if (el.clientWidth) Plotly.react(plot, data, { ...layout, width: el.clientWidth }, { displaylogo: false, showSendToCloud: false });
    });
  }

  // Plotly's own click event is lost if the figure is redrawn, or if two clicks come quickly.
  plot.addEventListener("pointerdown", (event) => {
    const area = plot.querySelector(".nsewdrag[data-subplot=xy]");
    if (event.target !== area || event.button || plot.data?.[0]?.type !== "heatmap") return;
    const box = area.getBoundingClientRect(), { xaxis, yaxis } = plot.layout;
    const along = ([low, high], share) => low + share * (high - low);
    model.send({
      x: along(xaxis.range, (event.clientX - box.left) / box.width),
      y: along(yaxis.range, (box.bottom - event.clientY) / box.height),
    });
  });

  const watcher = new ResizeObserver(draw);
  watcher.observe(el);
  model.on("change:figure", draw);
  plotly(model).then((library) => {
    Plotly = library;
    draw();
  });
  return () => {
    watcher.disconnect();
    model.off("change:figure", draw);
    Plotly?.purge(plot);
  };
}

export default { render };
