import { link, setView, view } from "../address.js";
import { get, post } from "../api.js";
import { dayInput, field } from "../controls.js";
import { fill, h } from "../dom.js";
import { days, percent, plural, whole } from "../format.js";
import { explain } from "../messages.js";
import { canWrite, loader, main } from "../page.js";
import { groupCard, views } from "../panels/groups.js";
import { card, empty, heading } from "../parts.js";

const FIRST_CASES = 2;
const FAILURES_BEFORE_GIVING_UP = 2;

const results = h("div.stack");
const [from, to] = [0, 1].map(() => dayInput());

const show = loader(results, async (isLatest) => {
  const asked = { from: view().from, to: view().to };
  [from.value, to.value] = [asked.from ?? "", asked.to ?? ""];
  fill(results, h("p.notice", { role: "status" }, "Grouping the cases. The first time, this can take a minute."));
  const found = await get("discover", asked);
  if (!found.first_day) return card(null, noCases(asked));
  const cards = found.groups.map((group) => discovered(group, asked));
  const naming = h("p.muted.small", { role: "status" });
  if (found.labeller && canWrite && cards.length) nameGroups(cards, found.labeller, naming, isLatest);
  return [
    h("div",
      h("p", summary(found)),
      found.without_meaning && h("p.muted.small", "They are grouped by their words. ", explain(found.without_meaning)),
      naming),
    cards.length ? cards.map(({ element }) => element) : card(null, noGroups(found)),
    cards.length > 0 && found.ungrouped > 0 && h("p.muted.small", `Another ${plural(found.ungrouped, "case")} fit no group.`),
  ];
});

function summary({ cases, in_no_issue, model, sampled, first_day, last_day, groups }) {
  const all = `${plural(cases, "case")} of ${days(first_day, last_day)}`;
  const among = model == null ? `the ${all}` : `about ${whole(in_no_issue)} cases in no issue, which is ${percent(in_no_issue / (cases || 1))} of the ${all}`;
  return `${plural(groups.length, "group")} among ${among}.${sampled < Math.round(in_no_issue) ? ` Sizes are estimated from a sample of ${whole(sampled)}.` : ""}`;
}

function noCases({ from: first, to: last }) {
  if (first || last) return empty("No cases in these days", h("a", { href: "discover" }, "Look at all days"), ".");
  return empty("No cases yet", h("a", { href: "data" }, "Bring in some cases"), " first. They need text.");
}

function noGroups({ sampled }) {
  if (!sampled) return empty("Your issues cover these cases", "Hardly any case is in no issue.");
  return empty("No group stands out", "These cases are too few, or have too little in common.");
}

function discovered(group, span) {
  let { name, description } = group;
  const ids = group.examples.map(({ id }) => id);
  const [title, sentence] = [h("h2.name", group.tracked?.name ?? name), h("p.name")];
  const track = async () => {
    const { issue } = await post("labelling/issues", { name, description, accepted: ids, drawn: "suggested" });
    location.href = link("label", { issue: issue.id });
  };
  const rename = async () => {
    if (group.tracked) return;
    ({ name, description } = await post("discover/name", { words: group.words, cases: ids }));
    fill(title, name);
    fill(sentence, description);
  };
  const about = [title, sentence, h("p.muted.small", `${plural(group.cases, "case")}, ${percent(group.share)} of all`)];
  return { element: groupCard(group, { about, span, shown: FIRST_CASES, track }), rename };
}

/** One at a time and in place, so that a slow labeller holds nothing up. */
async function nameGroups(cards, labeller, status, isLatest) {
  const credit = `Names with a sentence under them are by the language model ${labeller}.`;
  fill(status, `The language model ${labeller} is naming the groups.`);
  let [failures, problem] = [0, null];
  for (const { rename } of cards) {
    if (!isLatest() || failures >= FAILURES_BEFORE_GIVING_UP) break;
    await rename().then(() => (failures = 0), (error) => ([failures, problem] = [failures + 1, error]));
  }
  fill(status, credit, problem && [" The rest are from the groups' words. ", explain(problem.message)]);
}

function onsubmit(event) {
  event.preventDefault();
  setView({ from: from.value, to: to.value });
  show();
}

fill(main,
  heading("Discover", "What the cases in no issue are about. Track a group, answer its cards, and it has a trend.",
    h("form.row.bottom", { onsubmit }, field("From", from), field("To", to), h("button", "Show"))),
  views("discover"),
  results);
addEventListener("popstate", () => show());
show();
