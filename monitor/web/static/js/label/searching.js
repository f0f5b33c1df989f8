// Searching the cases, marking the results, and starting an issue from them.

import { link, setView, view } from "../address.js";
import { get, post } from "../api.js";
import { ask, field, writeButton } from "../controls.js";
import { fill, h } from "../dom.js";
import { days, plural, whole } from "../format.js";
import { action, canWrite, loader, shortcuts } from "../page.js";
import { badge, card, caseView, empty } from "../parts.js";
import { descriptionBox } from "./describing.js";
import { matchesOverTime } from "./matches.js";

const INDEX_POLL_MS = 2000;

export function searching() {
  const marks = new Map();
  const box = h("input.grow", { type: "search", value: view().q, maxlength: 200, placeholder: "Words that the cases contain", "aria-label": "Search the cases" });
  const results = h("div.stack");
  const start = writeButton("button.primary", "Start an issue", () => startIssue(view().q, marks));
  const tally = h("span.muted.small", { "aria-live": "polite" });

  function mark(row, id, about) {
    if (marks.get(id) === about) marks.delete(id);
    else marks.set(id, about);
    row.querySelector(".yes").ariaPressed = marks.get(id) === true;
    row.querySelector(".no").ariaPressed = marks.get(id) === false;
    fill(tally, marks.size > 0 && `${whole(marks.size)} marked`);
  }

  function result(item) {
    const button = (kind, text, about) => h(`button.${kind}`, { "aria-pressed": marks.get(item.id) === about, onclick: () => mark(row, item.id, about) }, text);
    const row = h("li", { tabindex: -1, "data-key": item.id },
      caseView(item, { words: wantedWords(view().q) }),
      canWrite && h("div.choices", { role: "group", "aria-label": "Is this about the new issue?" }, button("yes", "Yes", true), button("no", "No", false)));
    return row;
  }

  const search = loader(results, async (isLatest) => {
    const { q, from, to } = view();
    let page = await get("search", { q, from, to });
    if (page.unindexed > 0 && !page.next) setTimeout(() => isLatest() && lookAgain(), INDEX_POLL_MS);
    const list = h("ul.list.results", page.cases.map(result));
    const more = h("button", { hidden: !page.next, onclick: action(async () => {
      page = await get("search", { q, from, to, after: page.next });
      list.append(...page.cases.map(result));
      more.hidden = !page.next;
    }) }, "Show more");
    const found = q ? `${page.more ? "Over " : ""}${plural(page.total, "case")}, newest first` : "The newest cases";
    return [
      page.unindexed > 0 && h("p.notice", `About ${plural(page.unindexed, "case")} cannot be searched yet. They are being indexed.`),
      h("div.row.spread", h("h2", found), h("div.row", tally, start)),
      q && matchesOverTime(q),
      from && to && h("div.row", badge(days(from, to), "accent"), h("button.quiet", { onclick: anyDay }, "Search all days")),
      page.cases.length ? [list, more] : empty("Nothing found", "A case has to contain every word. Try fewer, or put OR between them."),
    ];
  });

  /** A short page fills up as the index grows, until someone starts to mark it. */
  function lookAgain() {
    if (!marks.size) search({ quietly: true });
  }

  function anyDay() {
    setView({ from: null, to: null });
    search();
  }

  const focused = () => document.activeElement.closest(".results > li");
  const move = (sibling) => (focused() ? focused()[sibling] : results.querySelector(".results > li"))?.focus();
  const answer = (kind) => {
    focused()?.querySelector(kind)?.click();
    move("nextElementSibling");
  };
  shortcuts({
    "/": () => box.select(),
    j: () => move("nextElementSibling"),
    k: () => move("previousElementSibling"),
    y: () => answer(".yes"),
    n: () => answer(".no"),
    s: () => start.click(),
  });

  const onsubmit = async (event) => {
    event.preventDefault();
    setView({ q: box.value.trim() });
    await search();
    move();
  };
  addEventListener("popstate", () => ((box.value = view().q ?? ""), search()));
  search();
  const key = (name) => h("kbd", name);
  return card(null,
    h("form.row", { role: "search", onsubmit }, box, h("button", "Search")),
    h("p.muted.small", "Search takes ", h("code", "login OR password"), ", ", h("code", '"sign in"'), " and ", h("code", "-gmail"), "."),
    h("p.muted.small.wide-only", key("/"), " search · ", key("J"), " ", key("K"), " move · ", key("Y"), " ", key("N"), " mark · ", key("S"), " start an issue"),
    results);
}

/** The words to highlight: not OR, and not those that are excluded. */
const wantedWords = (query = "") => query.replace(/(^|\s)(-"[^"]*"?|-\S+|OR(?=\s))/g, " ").split(/[\s"“”„]+/);

function startIssue(query, marks) {
  const marked = (about) => [...marks].filter(([, answer]) => answer === about).map(([id]) => id);
  const [accepted, rejected] = [marked(true), marked(false)];
  const name = h("input", { value: query, required: true, maxlength: 100 });
  const description = descriptionBox(null, { placeholder: "Optional, but it finds cases that the search misses" });
  const next = marks.size ? `It starts with ${whole(accepted.length)} marked yes and ${whole(rejected.length)} marked no. ` : "";
  ask("Start an issue", [field("Name", name), field("What its cases say", description), h("p.muted", next, "Next you answer yes or no for one case at a time.")], "Start labelling", async () => {
    const { issue } = await post("labelling/issues", { name: name.value, description: description.value, accepted, rejected, drawn: "search" });
    location.href = link("label", { issue: issue.id, q: query });
  });
  name.select();
}
