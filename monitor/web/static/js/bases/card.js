// The Data page's card of bases: those that are stored, and uploading one.

import { link } from "../address.js";
import { get, remove } from "../api.js";
import { ask, field, select, writeButton } from "../controls.js";
import { h } from "../dom.js";
import { days, money, plural, withLongDays } from "../format.js";
import { loader } from "../page.js";
import { noteList, uploadForm } from "../panels/uploading.js";
import { table } from "../parts.js";

const KINDS = [["", "As it is stored"], ["level", "A level, such as active users"], ["total", "A total, such as units sold"]];

export function basesCard() {
  const stored = h("div");
  const forget = ({ id, name }) => ask("Remove this base?", h("p.name", `${name} and its values are deleted. Limits per 1,000 of it are no longer judged.`), "Remove",
    () => remove(`bases/${id}`).finally(() => load()));
  const load = loader(stored, async () => {
    const { bases } = await get("bases");
    kind.options[0].text = bases.length ? "As it is stored" : "Choose…";
    return bases.length > 0 && table([
      ["Base", "th.name", (base) => [h("a", { href: link("compare", { per: base.name }) }, base.name), h("span.range", `A ${base.kind}, by ${base.every}`)]],
      ["Days", "td.small", ({ first_day, newest, gaps }) => (newest ? [days(first_day, newest.last_day), gaps > 0 && h("span.range", plural(gaps, "gap"))] : "None yet")],
      ["Newest", "td.number.wide-only", ({ newest }) => money(newest?.value)],
      [h("span.unseen", "Actions"), "td.number", (base) => writeButton("button.quiet", "Remove", () => forget(base), { "aria-label": `Remove ${base.name}` })],
    ], bases);
  });
  const kind = Object.assign(select(KINDS, ""), { name: "kind" });
  const upload = uploadForm({
    lead: "A small file with a column of days, weeks or months and a column of numbers. Its values replace those stored for the same days.",
    kind: "values",
    path: "base",
    nameAs: "file_name",
    options: ["every", "day_column", "value_column", "date_order", "decimal", "encoding", "separator", "sheet"],
    questions: [h("div.fields", field("Name", h("input", { name: "name", maxlength: 200, placeholder: "That of its column" })), field("Kind", kind))],
    preview: (answer) => h("p.name", withLongDays(answer.summary)),
    stored: (answer) => [h("p.notice.down.name", `Stored ${withLongDays(answer.summary)}`), noteList(answer.notes)],
    changed: load,
  });
  load();
  return h("section.card.stack", { "aria-label": "Bases" },
    h("h2", "Bases"),
    h("p.muted", "With a series such as active users or units sold, an issue's page and the Compare page give cases per 1,000 of it, so that growth is not taken for trouble."),
    stored,
    h("details", h("summary", "Upload a base"), h("div.stack", upload)));
}
