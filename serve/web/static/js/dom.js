// Builds elements. Strings always become text nodes, so nothing a user gives is parsed as HTML.

export const byId = (id) => document.getElementById(id);

/** `on…` attributes add listeners and `--…` set CSS properties. Null and false are left out. */
export function element(tag, attributes = {}, ...children) {
  return assemble(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return assemble(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child !== null && child !== false) node.append(child);
  }
  return node;
}

function assemble(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  return fill(node, children);
}

/** A bar filled to `fraction`. The figure beside it is what a screen reader gets. */
export const meter = (fraction) =>
  element("span", { class: "meter", "aria-hidden": "true", "--value": fraction });

/** Scrolls `box`, and not the page, to show `target`. The box must be its offset parent. */
export function reveal(box, target) {
  const top = target.offsetTop - box.scrollTop;
  if (top < 0 || top + target.offsetHeight > box.clientHeight) {
    box.scrollTop = target.offsetTop - box.clientHeight / 4;
  }
}
