import { h } from "../core/dom.js";

export const field = (label, control, help) => h("label.field", h("span", label), control, help && h("small", help));

/** Options are `[value, label]` pairs. */
export const select = (props, options) =>
  h(
    "select",
    props,
    options.map(([value, label]) => h("option", { key: value, value }, label)),
  );

export const checkbox = (label, props) => h("label.check", h("input", { type: "checkbox", ...props }), label);

export const segments = (label, options, chosen, choose) =>
  h(
    "div.segments",
    { role: "group", "aria-label": label },
    options.map(([value, text]) =>
      h("button", { type: "button", "aria-pressed": value === chosen, onclick: () => choose(value) }, text),
    ),
  );

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

export const onSubmit = (handle) => (event) => {
  event.preventDefault();
  handle(valuesOf(event.target));
};
