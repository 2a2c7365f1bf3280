// The heap as a graph. Each node has its cell already; this only draws.

const NODE = { width: 148, height: 62 };
const PITCH = { across: 180, down: 100 };
const MARGIN = 24;

/** @type {Record<Kind, string>} */
const KINDS = {
  thunk: "thunk",
  evaluating: "under evaluation",
  evaluated: "evaluated thunk",
  constructor: "constructor",
  partial: "partial application",
  function: "function",
  link: "cell or link",
};

/** @typedef {{ stay: Stay, version: Version, x: number, y: number }} Shown */

/** Each kind has a shape of its own. @param {Kind} kind @param {number} width @param {number} height */
function outline(kind, width, height) {
  if (kind === "partial" || kind === "function") {
    const [cut, right, bottom] = [height / 6, width, height];
    const corners = [
      [cut, 0, right - cut, 0, right, cut, right, bottom - cut],
      [right - cut, bottom, cut, bottom, 0, bottom - cut, 0, cut],
    ];
    return svg("polygon", { class: "outline", points: corners.join() });
  }
  const isSquare = kind === "constructor" || kind === "link";
  return svg("rect", { class: "outline", width, height, rx: isSquare ? 0 : height / 4 });
}

/** @param {string} text @param {number} most */
function clipped(text, most) {
  const characters = [...text];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : text;
}

/** @param {Value} value */
function valueText(value) {
  return typeof value === "number" ? `#${value}` : value;
}

/** The middle of a field, from the node's left. @param {number} field @param {Version} version */
function port(field, version) {
  return 4 + ((NODE.width - 8) * (field + 0.5)) / version.fields.length;
}

/** @param {Version} version */
function fieldElements(version) {
  const room = (NODE.width - 8) / version.fields.length;
  return version.fields.flatMap(([name, value], n) => {
    const x = port(n, version);
    const text = (version.kind === "evaluated" ? "= " : "") + valueText(value);
    const role = `${typeof value === "number" ? "pointer" : "literal"}${name ? "" : " alone"}`;
    const shown = clipped(text, Math.floor(room / 5.5));
    const squeeze = shown.length * (name ? 6.7 : 8) > room - 2 ? room - 2 : 0;
    const fit = squeeze ? { textLength: squeeze, lengthAdjust: "spacingAndGlyphs" } : undefined;
    const parts = [svg("text", { class: role, x, y: name ? 58 : 54, ...fit }, shown)];
    if (name)
      parts.push(svg("text", { class: "name", x, y: 46 }, clipped(name, Math.floor(room / 6))));
    if (n) parts.push(svg("path", { class: "rule", d: `M${x - room / 2} 36v26` }));
    return parts;
  });
}

/** @param {Shown} shown @param {number} index The step. @param {Binding[]} variables */
function nodeElement({ stay, version, x, y }, index, variables) {
  const { width, height } = NODE;
  const change = version.step === index ? version.change : null;
  const isDead = version.garbage || change === "freed";
  const news = change ?? (version.garbage ? "garbage" : "");
  const names = variables
    .filter(([name, value]) => name && value === stay.id)
    .map(([name]) => name);
  const title =
    stay.name && stay.name !== version.title ? `${stay.name} = ${version.title}` : version.title;
  const fields = version.fields.map(
    ([name, value]) => `\n${name && `${name} = `}${valueText(value)}`,
  );
  const attributes = {
    class: `node ${version.kind} ${change ?? ""} ${isDead ? "dead" : ""}`,
    transform: `translate(${x} ${y})`,
    "data-node": stay.id,
  };
  const middle = width / 2;
  return svg(
    "g",
    attributes,
    svg("title", {}, `#${stay.id}, ${KINDS[version.kind]}: ${title}${fields.join("")}`),
    svg("rect", { class: "halo", x: -5, y: -5, width: width + 10, height: height + 10, rx: 12 }),
    outline(version.kind, width, height),
    svg(
      "text",
      { class: "kind", x: middle, y: 13 },
      svg("tspan", {}, `#${stay.id}`),
      ` ${KINDS[version.kind]}`,
    ),
    svg("text", { class: "title", x: middle, y: fields.length ? 29 : 39 }, clipped(title, 19)),
    ...(fields.length ? [svg("path", { class: "rule", d: `M0 36h${width}` })] : []),
    ...fieldElements(version),
    svg("text", { class: "news", x: width, y: -8 }, news),
    svg(
      "text",
      { class: "held", x: 0, y: -8 },
      names.length ? `▾ ${clipped(names.join(", "), 9)}` : "",
    ),
  );
}

/** A line through some points, with its corners rounded. @param {number[][]} points */
function rounded(points) {
  const corners = points.slice(1, -1).map(([x, y], n) => {
    const towards = (/** @type {number[]} */ [toX, toY]) => {
      const length = Math.hypot(toX - x, toY - y) || 1;
      const part = Math.min(8, length / 2) / length;
      return [x + (toX - x) * part, y + (toY - y) * part];
    };
    return `L${towards(points[n])}Q${x},${y} ${towards(points[n + 2])}`;
  });
  return `M${points[0]}${corners.join("")}L${points.at(-1)}`;
}

/** From the bottom of a field: to the top of a node in the next row, or else along the gaps between
 * cells to the side of a node. Arrows to one node share a lane.
 * @param {Shown} from @param {number} field @param {Shown} to */
function arrowPath(from, field, to) {
  const [x, y] = [from.x + port(field, from.version), from.y + NODE.height];
  const middle = to.x + NODE.width / 2;
  if (to.y - from.y === PITCH.down) {
    const end = middle + Math.max(-12, Math.min(12, (x - middle) / 4));
    return `M${x} ${y}C${x} ${y + 24} ${end} ${to.y - 30} ${end} ${to.y - 1}`;
  }
  const [side, lane] = [x < middle ? -1 : 1, to.stay.cell[1] % 3];
  const [endX, endY] = [middle + side * (NODE.width / 2 + 1), to.y + NODE.height / 2 + 6 * side];
  const [gap, low] = [endX + side * (11 + 4 * lane), y + 7 + 4 * (to.stay.id % 4)];
  return rounded([
    [x, y],
    [x, low],
    [gap, low],
    [gap, endY],
    [endX, endY],
  ]);
}

class Heap {
  /** @param {Stay[]} stays */
  constructor(stays) {
    this.stays = stays;
    /** @type {Map<Value, Shown>} */
    this.shown = new Map();
    const extent = (/** @type {number} */ axis) =>
      stays.reduce((most, stay) => Math.max(most, stay.cell[axis]), 0);
    const width = extent(0) * PITCH.across + NODE.width + 2 * MARGIN;
    const height = extent(1) * PITCH.down + NODE.height + 2 * MARGIN;
    $("#graph").setAttribute("viewBox", `${-MARGIN} ${-MARGIN} ${width} ${height}`);
    $("#graph").style.setProperty("--height", `${1.2 * height}px`);
    const kinds = /** @type {Kind[]} */ (Object.keys(KINDS));
    const used = new Set(stays.flatMap((stay) => stay.versions.map((version) => version.kind)));
    const key = (/** @type {Kind} */ kind) => {
      const shape = svg(
        "svg",
        { class: `node ${kind}`, viewBox: "-2 -2 40 26" },
        outline(kind, 36, 22),
      );
      return html("li", {}, shape, KINDS[kind]);
    };
    $("#legend").append(...kinds.filter((kind) => used.has(kind)).map(key));
  }

  /** @param {number} index @param {Step} step */
  show(index, step) {
    this.shown.clear();
    for (const stay of this.stays) {
      if (stay.steps[0] > index) break;
      const version = index < stay.steps[1] && stay.versions.findLast((it) => it.step <= index);
      const [x, y] = [stay.cell[0] * PITCH.across, stay.cell[1] * PITCH.down];
      if (version) this.shown.set(stay.id, { stay, version, x, y });
    }
    const shown = [...this.shown.values()];
    $("#nodes").replaceChildren(...shown.map((it) => nodeElement(it, index, step.variables)));
    $("#arrows").replaceChildren(...shown.flatMap((it) => this.arrows(it, index)));
    const inView = shown.filter((it) => it.version.change !== "freed").length;
    $("#census").textContent = `${inView} of ${counted(step.nodes, "node")} in view`;
  }

  /** @param {Shown} from @param {number} index */
  arrows(from, index) {
    const { fields, garbage, change, step } = from.version;
    const state =
      garbage || change === "freed" ? "dead" : change && step === index ? "changed" : "";
    return fields.flatMap(([, value], field) => {
      if (typeof value !== "number") return [];
      const to = this.shown.get(value);
      const stub = `M${from.x + port(field, from.version)} ${from.y + NODE.height}v14`;
      const d = to ? arrowPath(from, field, to) : stub;
      const ends = { "data-from": from.stay.id, "data-to": value };
      return [svg("path", { class: `arrow ${state} ${to ? "" : "stub"}`, d, ...ends })];
    });
  }

  /** The expressions of the nodes that a step allocated. @param {number} index */
  allocated(index) {
    const isNew = (/** @type {Shown} */ it) =>
      it.version.step === index && it.version.change === "new";
    return [...this.shown.values()]
      .filter(isNew)
      .flatMap(({ stay }) => (stay.span ? [stay.span] : []));
  }
}
