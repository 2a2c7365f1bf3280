// Shows one step, and moves between steps.

/** Milliseconds between steps while playing. */
const PACE = 600;

/** @type {Recording} */
const recording = JSON.parse($("#recording").textContent ?? "").data;
const { run, steps, frames: allFrames } = recording;
const slider = /** @type {HTMLInputElement} */ ($("#slider"));
const sources = new Sources(run.files);
const heap = new Heap(recording.stays);
const output = Uint8Array.from(run.output);
/** For each step, the last expression so far that was outside the library. @type {(Span | null)[]} */
const lastOwn = [];
for (const { span } of steps) lastOwn.push(sources.isOwn(span) ? span : (lastOwn.at(-1) ?? null));
let current = 0;
let timer = 0;

/** Source text in a sentence is quoted, and a node is its number. @param {string} sentence */
function sentenceParts(sentence) {
  return sentence.split(/(‘.*?’|#\d+)/).map((part, n) => {
    if (n % 2 === 0) return part;
    return part[0] === "#"
      ? valueElement(Number(part.slice(1)))
      : html("code", {}, part.slice(1, -1));
  });
}

/** @param {Span | null} pointed The expression of the node under the mouse. */
function showSources(pointed) {
  const step = steps[current];
  const mark = (/** @type {string} */ role, /** @type {Span | null | undefined} */ span) =>
    span ? [{ span, role }] : [];
  const evaluating = (/** @type {Frame} */ frame) => heap.shown.get(frame.update ?? "")?.stay.span;
  // A step that returns has popped the frame that it worked for.
  const before = steps[current - 1] ?? step;
  const stack = framesOf(allFrames, before.depth > step.depth ? before : step);
  const callers = stack.flatMap((frame) => [evaluating(frame), frame.span]);
  const waiting = callers.find((span) => sources.isOwn(span)) ?? lastOwn[current];
  sources.show([
    ...mark("pointed", pointed),
    ...mark("current", step.span),
    ...heap.allocated(current).flatMap((span) => mark("allocated", span)),
    ...mark("waiting", sources.isOwn(step.span) ? null : waiting),
  ]);
}

/** @param {number} index */
function go(index) {
  current = Math.max(0, Math.min(steps.length - 1, index));
  const [step, before] = [steps[current], steps[Math.max(0, current - 1)]];
  slider.value = `${current}`;
  const owner = step.function ? [html("small", {}, `in ${step.function}`)] : [];
  $("#sentence").replaceChildren(html("span", {}, ...owner, ...sentenceParts(step.sentence)));
  showGauges(recording, current);
  heap.show(current, step);
  showStack(allFrames, step, before, heap);
  showSources(null);

  // A character whose bytes are not all there yet is held back.
  const decoder = new TextDecoder();
  const [old, fresh] = [
    output.subarray(0, before.printed),
    output.subarray(before.printed, step.printed),
  ];
  const earlier = decoder.decode(old, { stream: true });
  $("#output").replaceChildren(
    earlier,
    html("mark", { class: "current" }, decoder.decode(fresh, { stream: true })),
  );
  $("#output").scrollTop = $("#output").scrollHeight;
}

/** To the nearest step that is wanted, if there is one.
 * @param {number} direction @param {(step: Step, index: number) => boolean} isWanted */
function skip(direction, isWanted) {
  let index = current + direction;
  while (steps[index] && !isWanted(steps[index], index)) index += direction;
  if (steps[index]) go(index);
}

/** @param {boolean} isPlaying */
function play(isPlaying) {
  clearInterval(timer);
  const advance = () => (current < steps.length - 1 ? go(current + 1) : play(false));
  timer = isPlaying ? setInterval(advance, PACE) : 0;
  $("#play").textContent = isPlaying ? "Pause" : "Play";
}

function switchTheme() {
  const { style } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  style.colorScheme = (style.colorScheme || system) === "dark" ? "light" : "dark";
}

const isOwn = (/** @type {Step} */ step) => sources.isOwn(step.span);
const prints = (/** @type {Step} */ step, /** @type {number} */ index) =>
  step.printed > (steps[index - 1] ?? step).printed;
const isCollector = (/** @type {Step} */ step) => step.collector;

/** Each button's key, and what both do, given -1 with Shift and 1 without.
 * @type {Record<string, [key: string, act: (direction: number) => void]>} */
const CONTROLS = {
  first: ["home", () => go(0)],
  back: ["arrowleft", (direction) => go(current - (direction < 0 ? 10 : 1))],
  forward: ["arrowright", (direction) => go(current + (direction < 0 ? 10 : 1))],
  last: ["end", () => go(steps.length - 1)],
  play: [" ", () => play(!timer)],
  own: ["m", (direction) => skip(direction, isOwn)],
  returned: [
    "r",
    (direction) =>
      skip(
        direction,
        (step, index) =>
          (direction < 0 ? (steps[index - 1]?.depth ?? 0) : step.depth) < steps[current].depth,
      ),
  ],
  printing: ["o", (direction) => skip(direction, prints)],
  collection: ["c", (direction) => skip(direction, isCollector)],
  zoom: ["z", () => $("#canvas").classList.toggle("zoomed")],
  theme: ["t", switchTheme],
};

for (const [id, [, act]] of Object.entries(CONTROLS)) {
  $(`#${id}`).addEventListener("click", (event) => act(event.shiftKey ? -1 : 1));
}
$("#printing").toggleAttribute("disabled", !steps.some(prints));
$("#collection").toggleAttribute("disabled", !steps.some(isCollector));

document.addEventListener("keydown", (event) => {
  const control = Object.values(CONTROLS).find(([key]) => key === event.key.toLowerCase());
  const pressesButton = event.key === " " && event.target instanceof HTMLButtonElement;
  if (!control || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  control[1](event.shiftKey ? -1 : 1);
});

slider.max = `${steps.length - 1}`;
slider.addEventListener("input", () => go(slider.valueAsNumber));

// Pointing at a node's number anywhere picks out the node, its arrows and its expression.
let pointedAt = "";
document.addEventListener("mousemove", ({ target }) => {
  const id =
    (target instanceof Element && target.closest("[data-node]")?.getAttribute("data-node")) || "";
  if (id === pointedAt) return;
  pointedAt = id;
  for (const element of document.querySelectorAll("[data-node], .arrow")) {
    const ends = ["data-node", "data-from", "data-to"].map((name) => element.getAttribute(name));
    element.classList.toggle("pointed", ends.includes(id));
  }
  showSources(heap.shown.get(Number(id))?.stay.span ?? null);
});

/** A link to `page.html#25` opens at that step. */
function followLink() {
  go((Number.parseInt(location.hash.slice(1), 10) || 1) - 1);
}
addEventListener("hashchange", followLink);

const [firstCycle, lastCycle] = run.cycles;
const isWindow = firstCycle > 0 || run.goesOn;
const extent = isWindow
  ? `a window of the run: cycles ${grouped(firstCycle)} to ${grouped(lastCycle - 1)}`
  : `the whole run: ${counted(lastCycle, "cycle")}`;
document.title = `${run.files[0].name} · redgen`;
$("#title").textContent = run.files[0].name.split("/").at(-1) ?? "";
$("#extent").textContent = `-O${run.level}, ${extent}`;
$("#extent").classList.toggle("window", isWindow);
if (isWindow) $("#extent").title = "--from and --cycles choose another window";
drawChart(steps);
followLink();
