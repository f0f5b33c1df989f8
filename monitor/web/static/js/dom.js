// Building elements. Strings only ever become text nodes, so case text cannot turn into markup.

/** An element: h("a.button", {href, onclick}, "text", child, [more]). Attributes are optional. */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, parts);
}

export function svg(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, parts);
}

/** Replaces the children. Null, undefined and booleans are left out, so `test && child` works. */
export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter((child) => child != null && child !== "" && typeof child !== "boolean");
  element.replaceChildren(...shown);
  return element;
}

/** The service's messages mark commands with backticks. */
export const prose = (text = "") => text.split("`").map((piece, index) => (index % 2 ? h("code", piece) : piece));

function build(element, classes, parts) {
  const attributes = parts[0]?.constructor === Object ? parts.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
    else element.setAttribute(name, value);
  }
  element.classList.add(...classes);
  return fill(element, parts);
}
