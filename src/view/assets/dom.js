// Builders of elements. The program's text only ever becomes text nodes.

/** @typedef {Record<string, string | number>} Attributes */
/** @typedef {Node | string} Child */

/** @param {string} selector */
function $(selector) {
  const found = document.querySelector(selector);
  if (!found) throw new Error(`the page has no ${selector}`);
  return /** @type {HTMLElement} */ (found);
}

/** @param {Element} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {number} number */
function grouped(number) {
  return number.toLocaleString("en");
}

/** @param {number} number @param {string} noun */
function counted(number, noun) {
  return `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {Value} value */
function valueElement(value) {
  return typeof value === "number"
    ? html("span", { class: "pointer", "data-node": value }, `#${value}`)
    : html("span", { class: "literal" }, value);
}

/** @param {Binding} binding */
function bindingElement([name, value]) {
  const label = name ? [html("var", {}, name), " = "] : [];
  return html("span", { class: "binding" }, ...label, valueElement(value));
}
