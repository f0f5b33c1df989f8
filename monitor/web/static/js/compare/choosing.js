// The controls that choose the two spans. They stay in the page, so that a half-typed date does too.

import { baseField } from "../bases/rates.js";
import { dayInput, field, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { longDay } from "../format.js";
import { segmentField } from "../segments/choosing.js";

const NO_SPANS = { before: null, after: null, event: null, event_id: null, period: null, days: null };
const PERIODS = ["week", "month", "quarter"];

export function spanControls(status, bases, go) {
  const what = select([], null, (value) => {
    const [name, chosen] = value.split("=");
    go({ ...NO_SPANS, [name]: chosen });
  });
  const segments = segmentField(status, (segment) => go({ segment }));
  const base = baseField(bases, (per) => go({ per }));
  const dates = Array.from({ length: 4 }, () => dayInput({ required: true }));
  function onsubmit(event) {
    event.preventDefault();
    const [a, b, c, d] = dates.map((input) => input.value);
    go({ ...NO_SPANS, before: `${a}..${b}`, after: `${c}..${d}` });
  }
  const labels = ["Before, from", "Before, to", "After, from", "After, to"];
  const ownDays = h("details", h("summary", "Choose the days"),
    h("form.stack.tight", { onsubmit }, h("div.fields", dates.map((input, place) => field(labels[place], input))), h("div", h("button", "Compare these days"))));

  /** `found` is missing if the comparison failed. */
  function show(shown, events, found) {
    const isRepeated = (event) => events.some((other) => other !== event && other.name === event.name);
    const own = shown.before || shown.after || (shown.days && !found?.event);
    fill(what, [...select([
      ["days=", "The newest weeks"],
      ...PERIODS.map((period) => [`period=${period}`, `The last ${period}`]),
      ...events.map((event) => [`event_id=${event.id}`, `After ${event.name}${isRepeated(event) ? `, ${longDay(event.day)}` : ""}`]),
    ]).options], own && h("option", { value: "own", disabled: true }, "Chosen days"));
    what.value = own ? "own" : found?.event ? `event_id=${found.event.id}` : shown.period ? `period=${shown.period}` : "days=";
    segments.show(shown.segment);
    base.show(found?.per?.name ?? shown.per);
    if (own) ownDays.open = true;
    if (!found) return;
    const days = [found.before, found.after].flatMap((span) => [span.first_day, span.last_day]);
    dates.forEach((input, place) => (input.value = days[place]));
  }

  const element = h("section.card.stack.tight", { "aria-label": "What to compare" },
    h("div.row", field("Compare", what), segments.element, base.element), ownDays);
  return { element, show };
}
