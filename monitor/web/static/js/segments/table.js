// The card with every issue in every value of a segment field.

import { link, setView, view } from "../address.js";
import { get } from "../api.js";
import { choices, dayInput, field, select } from "../controls.js";
import { fill, h } from "../dom.js";
import { MEASURES, caveats, intervalOf, valueOf } from "../estimates.js";
import { dayCount, days, methodName, plural, whole } from "../format.js";
import { indented } from "../issue/tree.js";
import { failure, loader } from "../page.js";
import { table } from "../parts.js";
import { derivedList } from "./derived.js";

const SHOWN_ISSUES = 15;
const MOST_CELLS_UNASKED = 300;
const POLL_MS = 1500;
const MARKS = { higher: ["▲", "Clearly above the share among all cases."], lower: ["▼", "Clearly below the share among all cases."] };

/** The days are the comparison's later span, until others are chosen. `changed` is told of new segments. */
export function segmentCard(changed) {
  const [controls, body, derived] = [h("div.row"), h("div.stack"), h("div.stack.tight")];
  const dates = ["from", "to"].map(() => dayInput({ required: true }));
  const onsubmit = (event) => {
    event.preventDefault();
    go({ from: dates[0].value, to: dates[1].value });
  };
  const ownDays = h("details", h("summary", "Other days for this table"),
    h("form.stack.tight", { onsubmit }, h("div.fields", field("First day", dates[0]), field("Last day", dates[1])), h("div", h("button", "Show these days"))));
  let fields, span, issues, last, polling, filledDays;

  const load = loader(body, async (isLatest) => {
    const shown = view();
    const chosen = fields.find((each) => each.field === (shown.field ?? shown.segment?.split("=")[0])) ?? fields[0];
    ownDays.hidden = !chosen;
    if (!chosen) {
      fill(controls);
      return h("p.muted", "The cases have no segments, such as a system or a plan. One can be derived from the words in their text.");
    }
    if (!shown.field && issues * chosen.values.length > MOST_CELLS_UNASKED) {
      ownDays.hidden = true;
      fill(controls);
      return h("div.row", h("span.muted.small", "Break the issues down by"), fields.map((each) => h("button", { onclick: () => go({ field: each.field }) }, each.field)));
    }
    const asked = shown.from || shown.to ? { from: shown.from, to: shown.to } : span;
    const query = { field: chosen.field, ...asked, method: shown.method };
    // Another measure, or another order of the comparison, needs no new figures.
    const key = JSON.stringify(query);
    const found = last?.key === key ? last.found : await get("segments/table", query).catch((error) => ({ error }));
    if (!isLatest()) return null;
    if (!found.error) last = { key, found };
    const measures = Object.keys(MEASURES).filter((name) => name !== "cost" || found.rows?.some((row) => row.cost_total != null));
    const show = measures.includes(shown.show) ? shown.show : "share";
    const focused = controls.contains(document.activeElement) && document.activeElement.dataset.key;
    const picker = select(fields.map((each) => [each.field, each.field]), chosen.field, (name) => go({ field: name }));
    Object.assign(picker, { ariaLabel: "Break down by" }).dataset.key = "field";
    fill(controls, picker, choices("Show", measures.map((name) => [name, MEASURES[name].name]), show, (name) => go({ show: name })));
    if (focused) controls.querySelector(`[data-key="${focused}"]`)?.focus();
    if (found.error) return chosen.progress == null ? failure(found.error) : h("p.muted", "The table comes once every stored case has been read.");
    // An answer for the same days as before must not undo what is being typed.
    const answered = [found.first_day, found.last_day];
    if (String(answered) !== String(filledDays)) [dates[0].value, dates[1].value] = filledDays = answered;
    return content(found, MEASURES[show], query, asked !== span && (() => go({ from: null, to: null })));
  });

  function go(changes) {
    setView(changes);
    load();
  }

  async function loadFields() {
    const before = JSON.stringify(fields?.map(withoutProgress));
    ({ fields } = await get("segments"));
    fill(derived, derivedList(fields, (name) => {
      setView({ field: name }, { replace: true });
      return refresh();
    }));
    clearTimeout(polling);
    if (fields.some((each) => each.progress != null)) polling = setTimeout(() => refresh().catch(() => {}), POLL_MS);
    return before !== JSON.stringify(fields.map(withoutProgress));
  }

  async function refresh() {
    if (!(await loadFields())) return;
    last = null;
    await Promise.all([load(), changed()]);
  }

  /** Takes the comparison. If that failed, the table is of the newest window. */
  async function show({ after, rows } = {}) {
    issues = rows?.length ?? issues;
    span = after ? { from: after.first_day, to: after.last_day } : {};
    if (!fields) await loadFields().catch((error) => fill(body, failure(error)));
    if (fields) await load();
  }

  const element = h("section.card.stack", { "aria-label": "Issues by segment" }, h("div.row.spread", h("h2", "Issues by segment"), controls), body, ownDays, derived);
  return { element, show };
}

const withoutProgress = (each) => ({ ...each, progress: each.progress == null });

function content(found, measure, query, follow) {
  const width = found.columns.length;
  const lines = found.issues.map((issue, place) => ({ ...issue, cells: found.rows.slice(place * width, (place + 1) * width) }));
  const segmentOf = (value) => (value == null ? null : `${found.field}=${value}`);
  const issuePage = ({ id }, value) => link("issue", { id, segment: segmentOf(value) });
  const title = (column) => [h("span.name", column.value ?? "All"), h("span.range", plural(column.cases, "case"))];
  const grid = (some) => h("div.by-segment", table([
    ["Issue", "th", (line) => indented(line.depth, h("a.name", { href: issuePage(line) }, line.name))],
    ...found.columns.map((column, place) => [title(column), "td.number", (line) => cell(line.cells[place], measure, issuePage(line, column.value))]),
  ], some));
  const reportOf = (value) => link("api/report", { segment: segmentOf(value), window: Math.min(dayCount(found.first_day, found.last_day), 366), to: found.last_day, model: found.model });
  return [
    h("p.muted.small", `${days(found.first_day, found.last_day)}.`, !found.complete && " The last day is not over yet.",
      found.without_value > 0 && ` ${plural(found.without_value, "case")} without ${found.field} count only under All.`,
      follow && [" ", h("button.quiet", { onclick: follow }, "Use the comparison's days")]),
    grid(lines.slice(0, SHOWN_ISSUES)),
    lines.length > SHOWN_ISSUES && h("details", h("summary", `${whole(lines.length - SHOWN_ISSUES)} more issues`), grid(lines.slice(SHOWN_ISSUES))),
    h("p.muted.small",
      "Under a figure is its 95% interval. ▲ and ▼ mark a share clearly above or below that of all cases. ",
      found.rows.some(isRough) && "A figure with ? is rough, and its page says why. ",
      `By ${methodName(found.method)}, model ${found.model}. `,
      h("a", { href: link("api/segments/table.csv", { ...query, model: found.model }), download: true }, "Download CSV")),
    h("details", h("summary", "Download a report for one value"),
      h("ul.words", found.columns.slice(1).filter((column) => column.cases > 0).map(({ value }) => h("li", h("a", { href: reportOf(value), download: true }, value))))),
  ];
}

const isRough = (row) => row.share != null && caveats({ ...row, complete: true }).length > 0;

function cell(row, measure, href) {
  const [mark, meaning] = MARKS[row.against_all] ?? [];
  const title = [meaning, ...caveats(row)].filter(Boolean).join(" ") || null;
  if (row[measure.fields[0]] == null) return h("span.muted", { title }, "–");
  return h(`a.${row.against_all ?? "alike"}`, { href, title },
    mark && `${mark} `, valueOf(row, measure), isRough(row) && " ?", h("span.range", intervalOf(row, measure)));
}
