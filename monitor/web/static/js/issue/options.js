// The controls that choose what the issue's chart shows, and the view that they stand for.

import { view } from "../address.js";
import { checkbox, choices, field, select } from "../controls.js";
import { h } from "../dom.js";
import { MEASURES } from "../estimates.js";
import { addDays, methodName, plural } from "../format.js";

const RANGES = [["30", "30 days"], ["90", "90 days"], ["365", "1 year"], ["all", "All"]];
const PERIODS = [["week", "Calendar weeks"], ["month", "Calendar months"]];
const DAYS_AFTER_CHOSEN = 30;

/** The address's view with the defaults filled in, and `query`, which asks the API for it. */
export function currentView(status) {
  const given = view();
  const range = given.from || given.to ? null : (RANGES.some(([key]) => key === given.range) ? given.range : "365");
  const shown = { ...given, range, show: Object.hasOwn(MEASURES, given.show) ? given.show : "share" };
  const query = { issue: given.id, window: given.window, period: given.period, method: given.method, segment: given.segment, from: given.from, to: given.to };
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

export function furtherOptions(shown, status, rows, go) {
  const lengths = new Set([1, 7, 14, 28, 90, status.window_days, Number(shown.window) || 1].sort((a, b) => a - b));
  const windows = [...[...lengths].map((length) => [length, plural(length, "day")]), ...PERIODS];
  const chooseWindow = (value) => go(isNaN(value) ? { period: value, window: null } : { window: value, period: null });
  const segments = Object.entries(status.segments).flatMap(([name, values]) => values.map((value) => [`${name}=${value}`, `${name}: ${value}`]));
  const ends = { from: shown.from ?? rows[0]?.day, to: shown.to ?? rows.at(-1)?.day };
  const dayField = (label, end) => {
    // A date counts as changed at each key that is pressed, so wait until it is a whole one.
    const onchange = ({ target }) => target.validity.valid && go({ ...ends, [end]: target.value, range: null });
    return field(label, h("input", { type: "date", value: ends[end], min: "1900-01-01", max: "2200-01-01", onchange }));
  };
  return [
    h("div.fields",
      field("Window", select(windows, shown.period ?? shown.window ?? status.window_days, chooseWindow)),
      field("Method", select(status.methods.map((name) => [name, methodName(name)]), shown.method ?? status.method, (method) => go({ method }))),
      segments.length > 0 && field("Segment", select([["", "All cases"], ...segments], shown.segment ?? "", (segment) => go({ segment }))),
      dayField("From", "from"),
      dayField("To", "to")),
    h("div.row",
      checkbox("Trend line", Boolean(shown.line), (on) => go({ line: on && 1 })),
      checkbox("Plain counting", Boolean(shown.plain), (on) => go({ plain: on && 1 }))),
  ];
}
