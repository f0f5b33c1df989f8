// The list of events, each with its question, and the dialog that adds one.

import { link } from "../address.js";
import { get, post, remove } from "../api.js";
import { ask, dayInput, field, select, writeButton } from "../controls.js";
import { h } from "../dom.js";
import { longDay, whole } from "../format.js";
import { badge } from "../parts.js";

const SHOWN_EVENTS = 6;

/** A fix belongs to its own issue, and any other event to all of them. */
export const eventsOf = (events, issue) => events.filter((event) => [null, issue.id].includes(event.issue_id));

/** A card's content. With `issue`, the events are asked about that issue alone. */
export function eventList({ events, today }, changed, issue) {
  const own = issue ? eventsOf(events, issue) : events;
  const list = (some) => h("ul.list", some.map((event) => h("li.row.spread", ...entry(event, changed, issue))));
  const older = own.slice(SHOWN_EVENTS);
  return [
    h("div.row.spread", h("h2", "Events"), writeButton("button", "Add an event", () => addEvent(today, changed, issue))),
    own.length ? list(own.slice(0, SHOWN_EVENTS)) : h("p.muted", "Name the day of a release or a fix. It then shows on the charts, and one click tells what changed after it."),
    older.length > 0 && h("details", h("summary", `${whole(older.length)} older`), list(older)),
  ];
}

function entry(event, changed, issue) {
  const question = (text, about) => h("a.button", { href: link("compare", { event_id: event.id, issue: about }) }, text);
  const forget = () => ask("Remove this event?", h("p.name", `${event.name}, ${longDay(event.day)}. No figure changes.`), "Remove",
    () => remove(`events/${event.id}`).then(() => changed(event)));
  return [
    h("div", h("strong.name", event.name), " ", h("span.muted.small", longDay(event.day)),
      event.issue != null && (issue ? [" ", badge("Fix")] : h("span.muted.small.name", ` · a fix for ${event.issue}`))),
    h("div.row",
      writeButton("button.quiet", "Remove", forget, { "aria-label": `Remove ${event.name}` }),
      event.issue == null && question("What changed?"),
      (event.issue != null || issue) && question("Did the fix work?", event.issue == null && issue.id)),
  ];
}

async function addEvent(today, changed, issue) {
  const issues = issue ? [issue] : (await get("issues")).issues.filter((each) => !each.retired);
  const name = h("input", { required: true, maxlength: 200, placeholder: "Release 5.2" });
  const day = dayInput({ required: true, value: today });
  const fixes = select([["", "No issue in particular"], ...issues.map((each) => [each.id, each.name])], issue?.id);
  ask("Add an event", [field("Name", name), field("Day", day), field("Meant to fix", fixes)], "Add",
    () => post("events", { name: name.value, day: day.value, issue_id: fixes.value ? Number(fixes.value) : null }).then(() => changed()));
}
