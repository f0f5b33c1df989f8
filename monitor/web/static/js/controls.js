// Fields, switches and dialogs. `data-key` lets a control keep the focus when its page is redrawn.

import { fill, h } from "./dom.js";
import { whole } from "./format.js";
import { action, canWrite, failure } from "./page.js";

let fields = 0;

export function field(label, control) {
  control.id = `field-${++fields}`;
  control.dataset.key = label;
  return h("div.field", h("label", { for: control.id }, label), control);
}

/** `options` are [value, text] pairs. */
export function select(options, current, choose) {
  return h(
    "select",
    { onchange: choose && ((event) => choose(event.target.value)) },
    options.map(([value, text]) => h("option", { value, selected: String(value) === String(current) }, text)),
  );
}

/** Within the days that the API takes. */
export const dayInput = (attributes = {}) => h("input", { type: "date", min: "1900-01-01", max: "2200-01-01", ...attributes });

export function choices(label, options, current, choose) {
  const button = ([value, text]) =>
    h("button", { type: "button", "aria-pressed": value === current, "data-key": label + value, onclick: () => choose(value) }, text);
  return h("div.choices", { role: "group", "aria-label": label }, options.map(button));
}

export function checkbox(label, checked, toggle) {
  const onchange = toggle && ((event) => toggle(event.target.checked));
  return h("label.check", h("input", { type: "checkbox", checked, "data-key": label, onchange }), label);
}

/** A button that changes the store, and so is off for a read-only token. */
export function writeButton(selector, content, work, attributes = {}) {
  const locked = canWrite ? {} : { disabled: true, title: "This token can only read." };
  return h(selector, { type: "button", onclick: action(work), ...attributes, ...locked }, content);
}

export function pager({ offset, limit, total }, go) {
  if (total <= limit && offset === 0) return null;
  const step = (text, to, disabled) => h("button", { disabled, "data-key": text, onclick: () => go(to) }, text);
  return h(
    "div.row.spread",
    h("span.muted.small", `${whole(Math.min(offset + 1, total))} – ${whole(Math.min(offset + limit, total))} of ${whole(total)}`),
    h("div.row", step("Previous", Math.max(0, offset - limit), offset === 0), step("Next", offset + limit, offset + limit >= total)),
  );
}

/** Asks before doing `work`, and stays open to show the reason if it fails. */
export function ask(title, content, verb, work) {
  const problem = h("div");
  const onsubmit = action(() => work().then(() => dialog.close(), (error) => fill(problem, failure(error))));
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("form.stack", { onsubmit }, h("h2", title), content, problem,
      h("div.row", h("button.primary", verb), h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"))),
  );
  document.body.append(dialog);
  dialog.showModal();
}
