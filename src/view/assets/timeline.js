// The chart behind the slider: nodes in use, the depth of the stack, and collections.

/** The most points along the chart. */
const CHART_POINTS = 600;

/** @param {Step[]} steps */
function drawChart(steps) {
  const count = Math.min(steps.length, CHART_POINTS);
  const edge = (/** @type {number} */ n) => Math.floor((n * steps.length) / count);
  const groups = Array.from({ length: count }, (_, n) => steps.slice(edge(n), edge(n + 1)));
  /** Each curve is scaled to its own peak. @param {(step: Step) => number} measure */
  const curve = (measure) => {
    const heights = groups.map((group) => Math.max(...group.map(measure)));
    const peak = Math.max(1, ...heights);
    return heights.map((height, n) => `${n} ${100 - (94 * height) / peak}`).join(" ");
  };
  const bands = groups.map((group, n) =>
    group.some((step) => step.collecting || step.collector) ? `M${n - 0.5} 0h1v100h-1z` : "",
  );
  $("#chart").setAttribute("viewBox", `0 0 ${Math.max(1, count - 1)} 100`);
  $("#chart").append(
    svg("path", { class: "collections", d: bands.join("") }),
    svg("polygon", {
      class: "used",
      points: `0 100 ${curve((step) => step.nodes)} ${count - 1} 100`,
    }),
    svg("polyline", { class: "depth", points: curve((step) => step.depth) }),
  );
}

/** @param {Recording} recording @param {number} index */
function showGauges({ run, steps }, index) {
  const step = steps[index];
  const position = `step ${grouped(index + 1)} of ${grouped(steps.length)}`;
  $("#slider").setAttribute("aria-valuetext", position);
  $("#gauges").replaceChildren(
    html("b", { id: "position" }, position),
    html("span", {}, `cycle ${grouped(step.cycle)}`),
    html("span", { class: "used" }, `${grouped(step.nodes)} of ${counted(run.heap, "node")}`),
    html("span", { class: "depth" }, counted(step.depth, "frame")),
    html("span", { class: "collections" }, step.collecting ? "collecting" : "collector idle"),
  );
}
