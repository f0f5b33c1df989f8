import { link, view } from "../address.js";
import { get } from "../api.js";
import { field, select } from "../controls.js";
import { h } from "../dom.js";
import { whole } from "../format.js";
import { issueMenu } from "../issue/editing.js";
import { judging } from "../label/judging.js";
import { searching } from "../label/searching.js";
import { loader, main } from "../page.js";
import { badge, card, empty, heading } from "../parts.js";

loader(main, async () => {
  const [status, { issues }] = await Promise.all([get("status"), get("issues")]);
  if (!status.cases) {
    return [heading("Label"), card(null, empty("No cases to label", h("a", { href: "data" }, "Bring in some cases"), " first."))];
  }
  if (view().issue == null) return start(issues);
  const issue = await get(`issues/${encodeURIComponent(view().issue)}`);
  const go = (id) => (location.href = link("label", { issue: id }));
  const others = select([["", "Search, or start an issue"], ...issues.map(({ id, name }) => [id, name])], issue.id, go);
  return [
    h("header.row.spread.bottom",
      h("div", h("p.muted.small", "Labelling"), h("h1", issue.name)),
      h("div.row.bottom", field("Issue", others), issueMenu(issue))),
    judging(issue),
  ];
})();

function start(issues) {
  const item = (issue) => h("li",
    h("a.name", { href: link("label", { issue: issue.id }) }, issue.name), " ", !issue.estimated && badge("Not trained"),
    h("span.range", `${whole(issue.accepted)} yes, ${whole(issue.rejected)} no`));
  return [
    heading("Label", "Search the cases, and start an issue from what you find."),
    h("div.split",
      searching(),
      card("Your issues",
        issues.length ? h("ul.list", issues.map(item)) : h("p.muted", "None yet. Search for a problem that you hear about, such as “password” or “refund”."),
        issues.length > 0 && h("div.row",
          h("a.button", { href: "api/examples.csv", download: true }, "Export examples"),
          h("a.small", { href: "api/examples.jsonl", download: true }, "as JSON Lines")))),
  ];
}
