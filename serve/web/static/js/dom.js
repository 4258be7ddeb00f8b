// Builds elements. Strings always become text nodes, so nothing a user gives is parsed as HTML.

export const byId = (id) => document.getElementById(id);

/** `on…` attributes add listeners and `--…` set CSS properties. Null and false are left out. */
export function element(tag, attributes = {}, ...children) {
  return assemble(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return assemble(
    document.createElementNS("http://www.w3.org/2000/svg", tag),
    attributes,
    children,
  );
}

/** Children that are null, false or empty are left out. */
export function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child);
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

/** Scrolls `box`, and not the page, to show `target`. */
export function reveal(box, target) {
  if (!target) return;
  const [outer, inner] = [box.getBoundingClientRect(), target.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - outer.height / 4;
  }
  if (inner.right > outer.right) box.scrollLeft += inner.left - outer.left - outer.width / 2;
}

/** Marks one of `buttons` as pressed, and the others as not. */
export function press(buttons, chosen) {
  [...buttons].forEach((button, position) => (button.ariaPressed = String(position === chosen)));
}
