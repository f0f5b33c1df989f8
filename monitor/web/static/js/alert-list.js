// Alerts as a list, each with the way to its cases and a way to silence it.

import { link } from "./address.js";
import { post } from "./api.js";
import { ask, field, select, writeButton } from "./controls.js";
import { h } from "./dom.js";
import { days, longDay, moment, spoken } from "./format.js";
import { badge } from "./parts.js";

const DURATIONS = [[1, "1 hour"], [4, "4 hours"], [24, "1 day"], [168, "1 week"], [720, "30 days"]];

export function alertList(alerts, reload, { named = true } = {}) {
  return h("ul.list", alerts.map((alert) => h("li.alert",
    h("div",
      h("div.row",
        named && alert.issue != null && h("h3", alert.issue),
        badge(spoken(alert.rule), alert.ended ? null : "up"),
        h("span.muted.small", alert.ended ? days(alert.started, alert.ended) : `open since ${longDay(alert.started)}`),
        alert.silenced_until && badge(`Silenced until ${moment(alert.silenced_until)}`)),
      h("p.small.name", alert.summary)),
    h("div.row",
      casesLink(alert),
      !alert.ended && !alert.silenced_until && writeButton("button", "Silence", () => silence(alert, reload))),
  )));
}

function casesLink({ rule, issue_id, started }) {
  if (rule === "emerging") return h("a.button", { href: link("emerging", { day: started }) }, "Read the cases");
  if (issue_id != null) return h("a.button", { href: link("issue", { id: issue_id, day: started }) }, "Read the cases");
  return null;
}

function silence({ rule, issue_id }, reload) {
  const hours = select(DURATIONS, 24);
  const reason = h("input", { maxlength: 200 });
  const content = [h("p.muted", "It stays on these pages, but nobody is notified."), field("For", hours), field("Reason (optional)", reason)];
  ask("Silence this alert", content, "Silence", async () => {
    await post("silences", { issue_id, rule, hours: Number(hours.value), reason: reason.value });
    await reload();
  });
}
