// Taking examples from the tags: first a look at which issues they would teach.

import { post } from "../api.js";
import { checkbox, writeButton } from "../controls.js";
import { fill, h } from "../dom.js";
import { plural, whole } from "../format.js";
import { trainButton } from "../panels/training.js";
import { noteList } from "../panels/uploading.js";
import { card } from "../parts.js";

export function teachingCard(found, status) {
  const outcome = h("div.stack.tight", { "aria-live": "polite" });

  async function look() {
    const answer = await post("tags/examples", { dry_run: true });
    const boxes = Object.entries(answer.issues).map(([name, count]) => [name, checkbox(`${name}: ${whole(count)}`, true)]);
    fill(outcome,
      h("h3", `${plural(answer.examples, "example")} for ${plural(boxes.length, "issue")}`),
      h("p.muted.small", "Untick the tags that are not issues, such as “other”."),
      h("div.row", boxes.map(([, box]) => box)),
      noteList(answer.notes),
      h("div.row", writeButton("button.primary", "Store these examples", () => store(boxes.filter(([, box]) => box.control.checked).map(([name]) => name)))));
  }

  async function store(issues) {
    if (!issues.length) throw new Error("Tick at least one issue.");
    const answer = await post("tags/examples", { issues });
    fill(outcome,
      h("p.notice.down", `Stored ${plural(answer.examples, "example")}.`),
      noteList(answer.notes),
      h("div.row", trainButton(status.model ? "Train a new model" : "Train a model", () => (location.href = "models"))));
  }

  fill(outcome, h("div.row", writeButton(status.examples ? "button" : "button.primary", found.examples ? "Take examples again" : "Take examples from tags", look)));
  return card("Learn from tags",
    h("p.muted", "A random sample of the tagged cases becomes examples, and the common tags become issues. What you have labelled yourself stands."),
    outcome);
}
