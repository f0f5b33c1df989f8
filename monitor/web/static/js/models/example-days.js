// Limiting the examples to a span of days. `days` is GET /api/examples/days's answer.

import { post } from "../api.js";
import { dayInput, field, writeButton } from "../controls.js";
import { h } from "../dom.js";
import { tell } from "../page.js";

export function exampleDays(days, redraw) {
  const [first, last] = [days.first_day, days.last_day].map((value) => dayInput({ value }));
  const limited = Boolean(days.first_day || days.last_day);
  async function save() {
    await post("examples/days", { first_day: first.value || null, last_day: last.value || null });
    tell(`The next model learns from the examples of ${first.value || last.value ? "those days" : "all days"}.`);
    await redraw();
  }
  return h("details.card", { open: limited },
    h("summary", limited ? "Examples are limited to some days" : "Limit the examples to some days"),
    h("div.stack.tight",
      h("p.muted", "For when the categories have changed their meaning. Examples of other days are kept, but neither train a model nor correct an estimate."),
      h("div.fields", field("Examples from", first), field("Examples until", last)),
      h("div.row", writeButton("button", "Save these days", save))));
}
