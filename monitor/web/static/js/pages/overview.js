import { link, setView, view } from "../address.js";
import { alertList } from "../panels/alert-list.js";
import { get } from "../api.js";
import { intervalBar, sparkline } from "../chart/drawing.js";
import { choices, pager } from "../controls.js";
import { h } from "../dom.js";
import { MEASURES, changeBadge, valueOf, warningBadges, withInterval } from "../estimates.js";
import { age, dayCount, days, methodName, moment, percent, plural, spoken, whole } from "../format.js";
import { foldButton, indented, rowsBelow, trainingNotice, unfoldedRows } from "../issue/tree.js";
import { explain } from "../messages.js";
import { gettingStarted } from "../panels/getting-started.js";
import { noiseNotice } from "../models/method.js";
import { unscoredNotice } from "../models/scorer.js";
import { keepFresh, loader, main } from "../page.js";
import { badge, card, empty, figures, heading, table } from "../parts.js";
import { anyTagged, tagCoverage, taggedCount } from "../tags/beside.js";

const SHOWN_ALERTS = 3;
const FILTER_FROM = 12;

const load = loader(main, async () => {
  const status = await get("status");
  if (status.model == null || !status.last_day) return [problems(status), gettingStarted(status)];
  const { by = "count", q, offset } = view();
  const [overview, { alerts, total }, method] = await Promise.all([get("overview", { by, q, offset, families: true }), get("alerts/open"), get("method")]);
  return [
    heading("Overview", `${days(overview.first_day, overview.day)}, the newest ${overview.complete ? "complete window" : "window. Its last day is not over yet"}.`,
      overview.total > 0 && h("a.button", { href: reportOf(overview, by, q), download: true }, "Download a report")),
    problems(status),
    noiseNotice(method, load),
    trainingNotice(overview.needing_training),
    unscoredNotice(overview.issues[0]?.estimate),
    figures(
      ["Cases in the window", whole(overview.cases), `of ${whole(status.cases)} stored`],
      ["Open alerts", whole(total), h("a", { href: "alerts" }, "All alerts")],
      status.newest && ["Newest case", age(status.newest, status.now), moment(status.newest)],
      ["Estimated by", `Model ${overview.model}`, h("a", { href: "models" }, methodName(overview.method))],
    ),
    total > 0 && h("section.card.stack.open-alerts", { "aria-label": "Open alerts" },
      alertList(alerts.slice(0, SHOWN_ALERTS), load),
      total > SHOWN_ALERTS && h("a.small", { href: "alerts" }, `and ${whole(total - SHOWN_ALERTS)} more`)),
    card(null,
      h("div.row.spread", h("h2", "Issues"), tools(overview, by, q)),
      mostlyTied(overview, by) && h("p.notice", "The intervals are too wide to tell most of these apart. ", h("a", { href: "models" }, "See what would narrow them"), "."),
      overview.total ? ranking(overview, by, alerts) : empty("No issue to show", q ? "None has that in its name." : "Train a model on some examples."),
      pager(overview, (to) => go({ offset: to || null })),
      h("p.muted.small", "Under each estimate is its 95% interval. Ranks with “=” are tied: the data cannot tell them apart. A case can be about several issues, or none."),
      hasTags(overview) && h("p.muted.small", "“Tagged” is your help desk's own count. In this window ", tagCoverage(overview.issues.find(({ estimate }) => estimate.tagged != null).estimate), ".")),
  ];
});

/** The address names all that is on the screen, so the report still agrees after midnight or a change of model. */
function reportOf({ first_day, day, model }, by, q) {
  return link("api/report", { window: dayCount(first_day, day), to: day, by, q, model });
}

function go(changes) {
  setView({ offset: null, ...changes });
  load();
}

const hasTags = ({ issues }) => anyTagged(issues.map(({ estimate }) => estimate));

function mostlyTied({ issues: all, offset }, by) {
  const issues = all.filter(({ depth }) => depth === 0);
  const first = issues.filter(({ rank }) => rank === 1).length;
  return by !== "change" && !view().q && offset === 0 && first > Math.max(2, issues.length / 2);
}

function problems(status) {
  return Object.entries(status.problems).map(([stage, reason]) => h("p.notice.up", h("strong", `${spoken(stage)} is not working. `), explain(reason)));
}

function tools(overview, by, q) {
  const orders = [["count", "Count"], overview.has_costs && ["cost", "Cost"], ["change", "Change"]].filter(Boolean);
  const onchange = (event) => go({ q: event.target.value });
  return h("div.row",
    (Boolean(q) || Math.max(overview.total, overview.issues.length) > FILTER_FROM) && h("input", { type: "search", value: q, placeholder: "Find an issue", "aria-label": "Find an issue", "data-key": "find", onchange }),
    h("span.muted.small", "Rank by"),
    choices("Rank by", orders, by, (order) => go({ by: order })));
}

function ranking(overview, by, alerts) {
  const alerted = new Set(alerts.map((alert) => alert.issue_id));
  const measure = by === "cost" ? MEASURES.cost : MEASURES.share;
  const most = Math.max(...overview.issues.map(({ estimate }) => estimate[measure.fields[2]] ?? 0));
  // What a search finds is listed flat, since its parents may not be among the matches.
  const isTree = !view().q;
  const redraw = ({ id }) => {
    ranked.replaceWith(ranking(overview, by, alerts));
    main.querySelector(`[data-key="fold-${id}"]`).focus();
  };
  const below = (row) => (isTree ? rowsBelow(overview.issues, row) : []);
  const name = (row) => [
    h("a.name", { href: link("issue", { id: row.id, show: by === "cost" && "cost" }) }, isTree ? row.short_name : row.name),
    below(row).length > 0 && [" ", foldButton(row, below(row), () => redraw(row))],
    [row, ...below(row)].some(({ id }) => alerted.has(id)) && [" ", badge("Alert", "up")],
    warningBadges(row.estimate),
    ["up", "down"].includes(row.change.direction) && h("span.narrow-only", " ", changeBadge(row.change)),
    h("span.range.narrow-only", Object.values(MEASURES).filter((other) => other !== measure && row.estimate[other.fields[0]] != null)
      .map((other) => `${other.name}\u00a0${valueOf(row.estimate, other)}`).concat(!row.estimate.cases_with_tags ? [] : `Tagged\u00a0${taggedCount(row.estimate)}`).join(" · ")),
  ];
  const change = (row) => [changeBadge(row.change), ["up", "down"].includes(row.change.direction) && h("span.range", `from ${percent(row.change.share_before)}`)];
  const figure = (shown) => [shown.name, shown === measure ? "td.number" : "td.number.wide-only", (row) => withInterval(row.estimate, shown)];
  const ranked = table([
    ["#", "td.rank", (row) => !row.depth && row.rank && (row.tied ? `=${row.rank}` : row.rank)],
    ["Issue", "th", (row) => indented(isTree ? row.depth : 0, name(row))],
    [plural(overview.recent_days / 7, "week"), "td", (row) => sparkline(row.recent, `Share over the last ${overview.recent_days} days`)],
    figure(MEASURES.share),
    figure(MEASURES.count),
    hasTags(overview) && ["Tagged", "td.number.wide-only", (row) => taggedCount(row.estimate)],
    overview.has_costs && figure(MEASURES.cost),
    ["Side by side", "td.compared", (row) => intervalBar(...measure.fields.map((field) => row.estimate[field]), most)],
    ["Change", "td.number.wide-only", change],
  ], isTree ? unfoldedRows(overview.issues) : overview.issues);
  if (overview.no_issue) ranked.querySelector("table").append(noIssueRow(overview, measure));
  return ranked;
}

/** It is no issue, so it stands under the ranking, and leads to what those cases are about. */
function noIssueRow(overview, measure) {
  const { no_issue: rest, first_day, day, has_costs } = overview;
  const figure = (shown) => h(shown === measure ? "td.number" : "td.number.wide-only", shown !== MEASURES.cost && withInterval(rest, shown));
  return h("tfoot", h("tr",
    h("td.rank"),
    h("th", { scope: "row" },
      "In no issue",
      rest.unestimated.length > 0 && h("span.range", "Includes the issues that have no figure."),
      h("span.range.narrow-only", `Count\u00a0${whole(rest.count)}`)),
    h("td", h("a.small", { href: link("discover", { from: first_day, to: day }) }, "What are they about?")),
    figure(MEASURES.share), figure(MEASURES.count), hasTags(overview) && h("td.wide-only"), has_costs && figure(MEASURES.cost),
    h("td.compared"), h("td.wide-only")));
}

addEventListener("popstate", () => load());
keepFresh(load);
load();
