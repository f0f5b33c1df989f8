import { link, setView, view } from "../address.js";
import { alertList } from "../panels/alert-list.js";
import { get } from "../api.js";
import { eventList, eventsOf } from "../compare/events.js";
import { choices } from "../controls.js";
import { fill, h } from "../dom.js";
import { dayCount, dayNumber, days } from "../format.js";
import { auditLink, audits, doubtNotice } from "../issue/audits.js";
import { behind } from "../issue/behind.js";
import { headline } from "../issue/headline.js";
import { getOfModel, keepToModel } from "../issue/one-model.js";
import { currentView, furtherOptions, mainOptions } from "../issue/options.js";
import { relatives, trainingNotice } from "../issue/tree.js";
import { figureTable, trendChart } from "../issue/trend.js";
import { failure, loader, main } from "../page.js";
import { card, empty } from "../parts.js";

const SHOWN_ALERTS = 20;
const newestFigures = h("section.stack.tight", { "aria-label": "Newest figures" });
const picturePart = h("div.stack.tight");
const figuresPart = h("div.stack.tight");
const trendCard = h("section.card.stack", { "aria-label": "Trend" });
const casesCard = h("section.card.stack", { "aria-label": "Cases" });
const eventsCard = h("section.card.stack", { "aria-label": "Events" });
const alertsCard = h("section.card.stack", { "aria-label": "Alerts" });
const auditsCard = h("section.card.stack", { "aria-label": "Audits" });
let status, bases, issue, options, chosen, newestLoaded, casesLoaded;
let alerts = [];
let newestWindow;
let corrections = 0;
let events = [];

/** Choosing a day or a measure redraws from figures that are already here. */
function keepingLast(path) {
  let key, answer;
  return (query) => {
    if (key !== link(path, { ...query, corrections })) {
      key = link(path, { ...query, corrections });
      answer = getOfModel(path, query);
      answer.catch(() => (key = null));
    }
    return answer;
  };
}
const getTrend = keepingLast("trends");
const getPlain = keepingLast("trends");
const getNewest = keepingLast("overview");

const loadTrend = loader(picturePart, async (isLatest) => {
  const shown = currentView(status);
  const plainly = { ...shown.query, method: "classify_count", cost_method: "classify_total" };
  const [trend, plain] = await Promise.all([getTrend(shown.query), shown.plain ? getPlain(plainly) : null]).catch((error) => [{ error, rows: [] }]);
  if (!isLatest()) return null;
  chooseDays(shown, trend.rows);
  const picture = trend.error ? failure(trend.error) : trendChart({
    trend, plain, alerts, events, shown,
    chosen: chosen && { from: dayNumber(chosen.from), to: dayNumber(chosen.to) },
    choose: ({ row }) => go({ day: row.day, cases: "window" }),
    zoom: (first, last) => go({ from: first.row.day, to: last.row.day, range: null }),
  });
  options.show(shown, trend.rows);
  fill(figuresPart, trend.rows.length > 0 && [
    h("div.row.spread",
      h("span.muted.small", "Click a day to read its cases.", h("span.wide-only", " Drag across the chart to zoom.")),
      h("a.small", { href: link("api/trends.csv", { ...shown.query, model: trend.model }), download: true }, "Download CSV")),
    figureTable(trend.rows),
  ]);
  return [mainOptions(shown, trend.rows, go), picture];
});

/** `day` alone, as in an alert's link, means that day. A click means the window that it ends. */
function chooseDays({ day, cases, segment }, rows) {
  const before = JSON.stringify(chosen);
  const row = rows.find((each) => each.first_day <= day && day <= each.day);
  const from = cases === "window" && row ? row.first_day : day;
  chosen = day ? { from, to: from === day && cases !== "window" ? day : (row?.day ?? day), segment, wider: Boolean(row) && row.first_day !== row.day } : null;
  if (JSON.stringify(chosen) === before) return;
  casesLoaded = Promise.all([loadCases(), newestLoaded]).then(() => chosen && !backFromAudit() && reveal(casesCard));
}

const backFromAudit = () => location.hash === "#audits";

/** Scrolls just enough to show that the cases have come, so that the chart stays in sight. */
function reveal(element) {
  const hidden = element.getBoundingClientRect().top + 220 - innerHeight;
  const behavior = matchMedia("(prefers-reduced-motion)").matches ? "instant" : "smooth";
  if (hidden > 0) scrollBy({ top: hidden, behavior });
}

const loadCases = loader(casesCard, async () => {
  if (!chosen) return null;
  const { from, to, segment, wider } = chosen;
  const spans = [["day", "That day"], ["window", "Its whole window"]];
  return [
    h("div.row.spread",
      h("h2", `The cases behind ${days(from, to)}`),
      h("div.row",
        wider && choices("Cases of", spans, view().cases ?? "day", (cases) => go({ cases })),
        h("a.small", { href: auditLink(issue, to, dayCount(from, to)), title: "Label random cases of these days, to see whether the estimate is right" }, "Audit these days"),
        h("button.quiet", { onclick: () => go({ day: null, cases: null }) }, "Close"))),
    await doubtNotice(issue, to, dayCount(from, to)),
    await behind({ issue: issue.id, from, to, segment }),
  ];
});

// A long history takes a moment to judge, so the chart does not wait for it.
const loadAlerts = loader(alertsCard, async () => {
  ({ alerts } = await getOfModel(`issues/${issue.id}/alerts`, {}, (answer) => answer.alerts[0]?.model ?? status.model));
  if (alerts.length) loadTrend({ quietly: true });
  return [
    h("h2", "Alerts"),
    alerts.length ? alertList(alerts.slice(0, SHOWN_ALERTS), loadAlerts, { named: false }) : h("p.muted", "The rules give none over this issue's history."),
    alerts.length > SHOWN_ALERTS && h("p.muted.small", "These are the newest. The chart marks them all."),
  ];
});

const loadEvents = loader(eventsCard, async () => {
  const all = await get("events");
  events = eventsOf(all.events, issue);
  return eventList(all, () => loadEvents().then(() => loadTrend({ quietly: true })), issue);
});

const loadAudits = loader(auditsCard, async () => {
  await newestLoaded;
  return audits(issue, newestWindow ?? { to: status.last_day, length: status.window_days }, afterCorrection);
});

function afterCorrection() {
  corrections += 1;
  return Promise.all([loadView(), loadAudits(), loadAlerts(), loadCases()]);
}

function go(changes) {
  setView(changes);
  loadView();
}

function loadView() {
  newestLoaded = loadNewest();
  return loadTrend();
}

// Ranking a thousand issues takes a moment too.
const loadNewest = loader(newestFigures, async () => {
  const { from, to, ...query } = currentView(status).query;
  try {
    const overview = await getNewest(query);
    const before = JSON.stringify(newestWindow);
    newestWindow = { to: overview.day, length: dayCount(overview.first_day, overview.day) };
    if (before && before !== JSON.stringify(newestWindow)) loadAudits({ quietly: true });
    return [headline(issue, overview, query), await doubtNotice(issue, newestWindow.to, newestWindow.length)];
  } catch (error) {
    // A wrong choice fails the chart as well, and is told once, there.
    return getTrend(currentView(status).query).then(() => failure(error), () => null);
  }
});

loader(main, async () => {
  if (!/^\d+$/.test(view().id)) return card(null, empty("No issue chosen", "Pick one on the ", h("a", { href: "./" }, "overview"), "."));
  [status, { bases }, issue] = await Promise.all([get("status"), get("bases"), get(`issues/${view().id}`)]);
  document.title = `${issue.name} · trend-monitor`;
  const title = h("header.row.spread",
    h("div", h("h1", issue.name), relatives(issue, (id) => link("issue", { id }))),
    h("a.button", { href: link("label", { issue: issue.id }) }, "Label or edit"));
  const outdated = issue.needs_training && trainingNotice([issue.name]);
  if (!issue.estimated && outdated) return [title, outdated];
  if (!issue.estimated) return [title, card(null, empty("No trend yet", "The active model does not know this issue. Label some examples, then ", h("a", { href: "models" }, "train"), "."))];
  if (!status.last_day) return [title, card(null, empty("No cases yet", h("a", { href: "data" }, "Bring in some cases"), " first."))];
  keepToModel(status.model);
  await loadEvents();
  options = furtherOptions(status, bases, go);
  fill(trendCard, picturePart, options.element, figuresPart);
  addEventListener("popstate", () => loadView());
  loadView().then(() => loadAlerts()).then(() => Promise.all([loadAudits(), newestLoaded, casesLoaded])).then(() => backFromAudit() && auditsCard.scrollIntoView());
  return [title, outdated, newestFigures, trendCard, casesCard, eventsCard, alertsCard, auditsCard];
})();
