// Views describe the page as plain objects, and `patch` changes only what differs. That is what keeps focus,
// selection and scroll through an update. Strings only ever become text nodes, so no name can become markup.

const SVG = "http://www.w3.org/2000/svg";
const TEXT = "#text";
const described = new WeakMap();

/** `h("a.button", {href}, "Watch")`. Besides attributes and `on…` handlers there are `key`, `style` and `mount`. */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const hasProps = rest[0]?.constructor === Object && !("children" in rest[0]);
  const props = hasProps ? rest.shift() : {};
  const className = [...classes, props.class].filter(Boolean).join(" ");
  return { tag, props: { ...props, class: className || null }, children: nodesOf(rest) };
}

export function patch(parent, ...children) {
  patchChildren(parent, nodesOf(children));
}

// A child that is left out still holds its place, so that its siblings keep their elements when it appears.
function nodesOf(children) {
  return children
    .flat(Infinity)
    .map((child) => (child?.tag ? child : { tag: TEXT, props: {}, text: child || child === 0 ? String(child) : "" }));
}

function patchChildren(parent, nodes) {
  const unused = new Map(
    [...parent.childNodes].map((element) => [described.get(element)?.identity ?? element, element]),
  );
  let unkeyed = 0;
  const placed = nodes.map((node) => {
    const identity = `${node.tag} ${node.props.key === undefined ? unkeyed++ : `=${node.props.key}`}`;
    const element = unused.get(identity) ?? create(node.tag, parent);
    unused.delete(identity);
    return { node, identity, element };
  });
  for (const element of unused.values()) element.remove();

  let cursor = parent.firstChild;
  for (const { node, identity, element } of placed) {
    if (element === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(element, cursor);
    const before = described.get(element)?.node;
    if (before === node) continue; // A view may hand back the very node that it gave last time.
    described.set(element, { identity, node });
    update(element, node, before?.props ?? {});
    if (!before) node.props.mount?.(element);
  }
}

function create(tag, parent) {
  if (tag === TEXT) return document.createTextNode("");
  return tag === "svg" || parent.namespaceURI === SVG
    ? document.createElementNS(SVG, tag)
    : document.createElement(tag);
}

function update(element, node, before) {
  if (node.tag === TEXT) {
    if (element.data !== node.text) element.data = node.text;
    return;
  }
  patchChildren(element, node.children); // First, because a select takes a value only once it has the option.
  for (const name of Object.keys({ ...before, ...node.props })) {
    if (node.props[name] !== before[name]) setProp(element, name, node.props[name]);
  }
}

function setProp(element, name, value) {
  if (name === "key" || name === "mount") return;
  if (name === "style") {
    for (const [property, setting] of Object.entries(value ?? {})) element.style.setProperty(property, setting);
  } else if (name.startsWith("on")) {
    element[name] = value ? (event) => void value(event) : null; // A handler that returned false would cancel its event.
  } else if (name === "checked") element.checked = value;
  else if (name === "value") element.value = value ?? "";
  else if (name.startsWith("aria-") && typeof value === "boolean") element.setAttribute(name, value);
  else if (value === null || value === undefined || value === false) element.removeAttribute(name);
  else element.setAttribute(name, value === true ? "" : value);
}
