// The stack. One of the core's frames is a continuation and perhaps an update, shown as two.

/** The most frames that are shown. */
const MOST_FRAMES = 40;

/** From the top down, as many as are shown. @param {Frame[]} frames @param {Step} step */
function framesOf(frames, step) {
  const stack = [];
  for (let at = step.frame; at !== null && stack.length < MOST_FRAMES; at = frames[at].below) {
    stack.push(frames[at]);
  }
  return stack;
}

/** @param {Frame} frame @returns {Child[]} */
function continuation({ kind, saved, text, function: owner }) {
  const bindings = saved.map(bindingElement);
  if (kind === "end") return [html("h3", {}, "end of the program")];
  if (kind === "apply") return [html("h3", {}, "application"), html("p", {}, "to ", ...bindings)];
  return [
    html("h3", {}, "case continuation ", html("small", {}, `in\u00a0${owner}`)),
    html("code", { title: text ?? "" }, text ?? ""),
    ...(saved.length ? [html("p", {}, "saves ", ...bindings)] : []),
  ];
}

/** @param {Frame[]} frames @param {Step} step @param {Step} before @param {Heap} heap */
function showStack(frames, step, before, heap) {
  const stack = framesOf(frames, step);
  const items = stack.flatMap((frame, n) => {
    const isPushed = n === 0 && step.depth > before.depth;
    const hasChanged = n === 0 && step.depth >= before.depth && step.frame !== before.frame;
    const item = html(
      "li",
      { class: `${frame.kind} ${isPushed ? "new" : ""}` },
      ...continuation(frame),
    );
    if (frame.update === null) return [item];
    const thunk = heap.shown.get(frame.update)?.version.title;
    const update = html(
      "li",
      { class: `update ${hasChanged ? "new" : ""}` },
      html("h3", {}, "update frame for ", valueElement(frame.update)),
      ...(thunk ? [html("code", { title: thunk }, thunk)] : []),
    );
    return [update, item];
  });
  const hidden = step.depth - stack.length;
  if (hidden) items.push(html("li", { class: "end" }, `and ${counted(hidden, "frame")} below`));
  $("#stack").replaceChildren(...items);
  $("#variables").replaceChildren(...step.variables.map(bindingElement));
}
