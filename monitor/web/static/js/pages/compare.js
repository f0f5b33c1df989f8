import { link, setView, view } from "../address.js";
import { get } from "../api.js";
import { changeTable } from "../compare/changes.js";
import { spanControls } from "../compare/choosing.js";
import { eventList } from "../compare/events.js";
import { choices } from "../controls.js";
import { h } from "../dom.js";
import { days, longDay, methodName, withLongDays } from "../format.js";
import { failure, loader, main } from "../page.js";
import { card, empty, heading } from "../parts.js";
import { segmentOptions } from "../segments/choosing.js";
import { segmentCard } from "../segments/table.js";

const PARAMETERS = ["before", "after", "event", "event_id", "days", "period", "issue", "segment", "per", "by", "method"];
const FIX_TONES = { yes: ".down", no: ".up", unclear: ".warn" };
const changesCard = h("section.card.stack", { "aria-label": "Changes" });
const eventsCard = h("section.card.stack", { "aria-label": "Events" });
const bySegment = segmentCard(segmentsChanged);
let controls, events, bases;

const loadChanges = loader(changesCard, async (isLatest) => {
  const shown = view();
  const query = Object.fromEntries(PARAMETERS.map((name) => [name, shown[name]]));
  const found = await get("compare", query).catch((error) => ({ error }));
  if (!isLatest()) return null;
  controls.show(shown, events.events, found.error ? null : found);
  bySegment.show(found);
  if (found.error) return failure(found.error);
  const { before, after, event, rows } = found;
  const orders = [["count", "Extra cases"], rows.some((row) => row.extra_cost != null) && ["cost", "Extra cost"], ["change", "Share"]];
  return [
    h("div.row.spread",
      h("div",
        h("h2", event ? `After ${event.name}, ${longDay(event.day)}` : "What changed"),
        h("p.muted.small", `${days(after.first_day, after.last_day)} against ${days(before.first_day, before.last_day)}.`, !after.complete && " The last day is not over yet.")),
      shown.issue
        ? h("button", { onclick: () => go({ issue: null }) }, "Show all issues")
        : h("div.row", h("span.muted.small", "Rank by"), choices("Rank by", orders.filter(Boolean), shown.by ?? "count", (by) => go({ by })))),
    found.fixes.map((fix) => h(`p.notice.name${FIX_TONES[fix.answer]}`, fix.summary)),
    h("p", withLongDays(found.summary)),
    changeTable(found),
    h("p.muted.small",
      `Extra cases are those beyond the earlier span's ${found.per ? `rate per 1,000 ${found.per.name}` : "daily rate"}. Under a figure is its 95% interval. `,
      `By ${methodName(found.method)}, model ${found.model}. `,
      h("a", { href: link("api/compare.csv", { ...query, model: found.model }), download: true }, "Download CSV")),
  ];
});

const loadEvents = loader(eventsCard, async () => {
  events = await get("events");
  return eventList(events, eventsChanged);
});

async function eventsChanged(removed) {
  if (removed && view().event_id === String(removed.id)) setView({ event_id: null }, { replace: true });
  await loadEvents();
  if (controls) loadChanges({ quietly: true });
}

async function segmentsChanged() {
  const [status, old] = [await get("status"), controls.element];
  if (!segmentOptions(status).some(([segment]) => segment === view().segment)) setView({ segment: null }, { replace: true });
  controls = spanControls(status, bases, go);
  old.replaceWith(controls.element);
  loadChanges({ quietly: true });
}

function go(changes) {
  setView(changes);
  loadChanges();
}

loader(main, async () => {
  const [status, stored] = await Promise.all([get("status"), get("bases"), loadEvents()]);
  bases = stored.bases;
  const title = heading("Compare", "What grew, what fell, and whether a fix worked.", h("a.button", { href: "digest" }, "Read the digest"));
  if (status.model == null || !status.last_day) {
    return [title, card(null, empty("Nothing to compare yet", "The ", h("a", { href: "./" }, "overview"), " shows the steps to the first trends.")), eventsCard];
  }
  controls = spanControls(status, bases, go);
  addEventListener("popstate", () => loadChanges());
  loadChanges();
  return [title, controls.element, changesCard, bySegment.element, eventsCard];
})();
