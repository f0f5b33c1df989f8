import { link, setView, view } from "../address.js";
import { get } from "../api.js";
import { choices } from "../controls.js";
import { h } from "../dom.js";
import { changeBadge } from "../estimates.js";
import { addDays, dayCount, days, money, percent, spoken, whole, withLongDays } from "../format.js";
import { failure, loader, main } from "../page.js";
import { card, empty, heading, table, wordList } from "../parts.js";

const PERIODS = ["week", "month", "quarter"];

const load = loader(main, async () => {
  const { period = "week", to } = view();
  const status = await get("status");
  const lead = "What changed, what it cost, what is new and which fixes worked.";
  if (status.model == null || !status.last_day) {
    return [heading("Digest", lead), card(null, empty("Nothing to tell yet", "The ", h("a", { href: "./" }, "overview"), " shows the steps to the first trends."))];
  }
  const digest = await get("digest", { period, to }).catch((error) => ({ error }));
  const tools = h("div.row",
    choices("Period", PERIODS.map((each) => [each, spoken(each)]), period, (chosen) => go({ period: chosen, to: null })),
    h("button", { "data-key": "earlier", disabled: !(digest.first_day > status.first_day), onclick: () => go({ to: addDays(digest.first_day, -1) }) }, "Earlier"),
    to && h("button", { onclick: () => go({ to: null }) }, "Newest"));
  if (digest.error) return [heading("Digest", lead), card(null, tools, failure(digest.error))];
  const { first_day, last_day, model, lines, ranking, receivers } = digest;
  return [
    heading("Digest", lead, h("a.button", { href: link("api/report", { period, to: last_day, model }), download: true }, "Download a report")),
    card(null,
      h("div.row.spread",
        h("div", h("h2", days(first_day, last_day)), h("p.muted.small", `Against the ${dayCount(first_day, last_day)} days before. Model ${model}.`)),
        tools),
      h("ul.list", { "aria-label": "Digest" }, lines.map((line) => h("li.name", sentence(line, digest))))),
    ranking.length > 0 && card("The issues with the most cases", table([
      ["Issue", "th", (row) => h("a.name", { href: link("issue", { id: row.issue_id, period }) }, row.issue)],
      ["Share", "td.number.wide-only", (row) => percent(row.share)],
      ["Count", "td.number", (row) => whole(row.count)],
      ranking.some((row) => row.cost != null) && ["Cost", "td.number", (row) => money(row.cost)],
      ["Change", "td.number", (row) => changeBadge({ direction: row.change })],
    ], ranking)),
    period !== "quarter" && h("p.muted.small", receivers.length
      ? `Each ${period}'s digest goes to ${receivers.join(", ")}.`
      : ["To have it sent by Slack, e-mail or webhook, add ", h("code", `digest = "${period}"`), " to a receiver in the settings."]),
  ];
});

function sentence({ text, words, link: page }, { first_day, last_day }) {
  return [
    h("p", withLongDays(text), page && [" ", h("a.small", { href: `.${page}` }, "Look closer")]),
    words.length > 0 && wordList(words, { from: first_day, to: last_day }),
  ];
}

function go(changes) {
  setView(changes);
  load();
}

addEventListener("popstate", () => load());
load();
