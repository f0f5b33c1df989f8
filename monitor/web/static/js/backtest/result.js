// A backtest's table, and each issue's estimates against its labels.

import { chart } from "../chart/chart.js";
import { legend } from "../chart/drawing.js";
import { fill, h } from "../dom.js";
import { dayNumber, days, methodName, percent, points, range, shortPercent, whole, withLongDays } from "../format.js";
import { explain } from "../messages.js";
import { badge, table } from "../parts.js";

const FLAT_LINE = "flat_line";
/** The others are there for comparison, and are folded away. */
const MAIN_METHODS = ["bounded_sweep", "median_sweep", "classify_count", FLAT_LINE];

export function backtestResult(found) {
  const methods = found.scores.map(({ method }) => method).filter((method) => method !== FLAT_LINE);
  const [leading, rest] = [true, false].map((wanted) => found.scores.filter(({ method }) => MAIN_METHODS.includes(method) === wanted));
  const plots = h("div.stack");
  const plot = (method) => fill(plots,
    legend(["labels", "Labels"], ["estimate", methodName(method)], ["band", "Its 95% interval"], ["plain", "Flat line"]),
    h("div.halves", found.issues.map((issue) => issuePlot(found.windows, issue, method))));
  const first = methods.includes(found.recommended) ? found.recommended : methods[0];
  plot(first);
  return [
    h("p", withLongDays(found.summary)),
    found.notes.map((note) => h("p.notice", explain(note))),
    scoreTable(leading, found.recommended),
    h("p.muted.small", "Error is the mean distance from the labels, and coverage is how often the 95% interval held them. A jump from one window to the next is false if the labels moved under half as far, and missed if the estimate did. The flat line is the training examples' share throughout."),
    rest.length > 0 && h("details", h("summary", "The other methods"), scoreTable(rest)),
    h("label.row", "Plot", h("select", { onchange: (event) => plot(event.target.value) },
      methods.map((method) => h("option", { value: method, selected: method === first }, methodName(method))))),
    plots,
  ];
}

function scoreTable(scores, recommended) {
  const most = Math.max(...scores.map(({ estimates }) => estimates));
  return table([
    ["Method", "th", (row) => [methodName(row.method),
      row.method === recommended && [" ", badge("Recommended", "accent", "By training, before it saw any later label")],
      row.estimates < most && h("span.range", `Only ${whole(row.estimates)} of ${whole(most)} estimates`)]],
    ["Error", "td.number", (row) => points(row.error)],
    ["Coverage", "td.number", (row) => percent(row.coverage)],
    ["Interval width", "td.number.wide-only", (row) => points(row.width)],
    ["False jumps", "td.number", (row) => `${whole(row.false_jumps)} of ${whole(row.jumps)}`],
    ["Missed jumps", "td.number.wide-only", (row) => whole(row.missed_jumps)],
  ], scores);
}

function issuePlot(windows, { issue, labels, estimates, scores }, method) {
  const { share, low, high } = estimates[method];
  const along = (values) => windows.map((window, at) => ({ x: dayNumber(window.day), y: values[at], at }));
  const errorOf = (name) => points(scores.find((score) => score.method === name).error);
  return h("figure.backtest",
    h("figcaption", h("strong.name", issue), h("span.muted.small", ` off by ${errorOf(method)}; the flat line by ${errorOf(FLAT_LINE)}`)),
    chart({
      points: along(share).map((point) => ({ ...point, low: low[point.at], high: high[point.at] })),
      lines: [{ kind: "plain", points: along(estimates[FLAT_LINE].share) }, { kind: "labels", points: along(labels) }],
      tick: shortPercent,
      label: `${issue}: estimates and labels. Arrow keys move between windows.`,
      describe: ({ at }) => [
        days(windows[at].first_day, windows[at].day),
        `Estimate ${percent(share[at])}, labels ${percent(labels[at])}`,
        low[at] != null && `95% interval ${range(low[at], high[at], percent)}`,
        `${whole(windows[at].labelled)} of ${whole(windows[at].cases)} cases labelled`,
      ],
    }));
}
