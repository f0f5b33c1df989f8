// The controls that choose what the issue's chart shows, and the view that they stand for.

import { view } from "../address.js";
import { baseField } from "../bases/rates.js";
import { checkbox, choices, dayInput, field, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { MEASURES } from "../estimates.js";
import { addDays, methodName, plural } from "../format.js";
import { segmentField } from "../segments/choosing.js";

const RANGES = [["30", "30 days"], ["90", "90 days"], ["365", "1 year"], ["all", "All"]];
const PERIODS = [["week", "Calendar weeks"], ["month", "Calendar months"], ["quarter", "Calendar quarters"]];
const DAYS_AFTER_CHOSEN = 30;
const TYPING_PAUSE_MS = 500;

/** The address's view with the defaults filled in, and `query`, which asks the API for it. */
export function currentView(status) {
  const given = view();
  const range = given.from || given.to ? null : (RANGES.some(([key]) => key === given.range) ? given.range : "365");
  const shown = { ...given, range, show: Object.hasOwn(MEASURES, given.show) ? given.show : "share" };
  const query = { issue: given.id, window: given.window, period: given.period, method: given.method, segment: given.segment, per: given.per, from: given.from, to: given.to };
  if (range && range !== "all") {
    // A link from an old alert should show that time, and not only the last year.
    const old = !given.range && given.day <= addDays(status.last_day, -range);
    query.to = old ? addDays(given.day, DAYS_AFTER_CHOSEN) : null;
    query.from = addDays(query.to ?? status.last_day, 1 - range);
    if (old) shown.range = null;
  }
  return { ...shown, query };
}

export function mainOptions(shown, rows, go) {
  const hasCosts = shown.show === "cost" || rows.some((row) => row.cost_total != null);
  const measures = Object.entries(MEASURES).filter(([key]) => key !== "cost" || hasCosts).map(([key, { name }]) => [key, name]);
  return h("div.row.spread",
    choices("Measure", measures, shown.show, (show) => go({ show })),
    choices("Range", RANGES, shown.range, (range) => go({ range, from: null, to: null })));
}

/** These stay in the page while the chart is redrawn, since a new date field would lose a half-typed date. */
export function furtherOptions(status, bases, go) {
  const windows = select([], null, (value) => go(isNaN(value) ? { period: value, window: null } : { window: value, period: null }));
  const methods = select(status.methods.map((name) => [name, methodName(name)]), null, (method) => go({ method }));
  const segments = segmentField(status, (segment) => go({ segment }));
  // A share has no rate, so choosing a base turns to the count.
  const base = baseField(bases, (per) => go({ per, ...(per && view().show !== "cost" && { show: "count" }) }));
  const line = checkbox("Trend line", false, (on) => go({ line: on && 1 }));
  const plain = checkbox("Plain counting", false, (on) => go({ plain: on && 1 }));

  // A date counts as changed at each key that is pressed, so wait for a pause.
  let typing = null;
  function onchange() {
    clearTimeout(typing);
    typing = setTimeout(() => {
      typing = null;
      if (from.validity.valid && to.validity.valid) go({ from: from.value, to: to.value, range: null });
    }, TYPING_PAUSE_MS);
  }
  const [from, to] = [0, 1].map(() => dayInput({ onchange }));

  function show(shown, rows) {
    const lengths = new Set([1, 7, 14, 28, 90, status.window_days, Number(shown.window) || 1].sort((a, b) => a - b));
    fill(windows, [...select([...[...lengths].map((length) => [length, plural(length, "day")]), ...PERIODS]).options]);
    windows.value = shown.period || shown.window || status.window_days;
    methods.value = shown.method || status.method;
    segments.show(shown.segment);
    base.show(shown.per);
    line.control.checked = Boolean(shown.line);
    plain.control.checked = Boolean(shown.plain);
    for (const [input, day] of [[from, shown.from ?? rows[0]?.day], [to, shown.to ?? rows.at(-1)?.day]]) {
      if (!typing && input !== document.activeElement) input.value = day ?? "";
    }
  }

  const element = h("div.stack.tight",
    h("div.fields", field("Window", windows), field("Method", methods), segments.element, base.element, field("From", from), field("To", to)),
    h("div.row", line, plain));
  return { element, show };
}
