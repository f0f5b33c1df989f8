// Whether tags are counted, and on which days. `found` is GET /api/tags's answer.

import { patch } from "../api.js";
import { checkbox, dayInput, field, writeButton } from "../controls.js";
import { h } from "../dom.js";
import { tell } from "../page.js";
import { card } from "../parts.js";

export function countingCard({ settings, fixed, never_tagged }, redraw) {
  const counted = checkbox("Count tagged cases as their tags say", settings.counted);
  const [first, last] = ["first_day", "last_day"].map((name) => dayInput({ value: settings[name], disabled: fixed.includes(name) }));
  const unnamed = [...settings.except_issues, ...never_tagged].map((name) => [name, checkbox(name, settings.except_issues.includes(name))]);
  counted.control.disabled = fixed.includes("counted");
  for (const [, box] of unnamed) box.control.disabled = fixed.includes("except_issues");

  async function save() {
    const chosen = {
      counted: counted.control.checked,
      first_day: first.value || null,
      last_day: last.value || null,
      except_issues: unnamed.filter(([, box]) => box.control.checked).map(([name]) => name),
    };
    await patch("tags", Object.fromEntries(Object.entries(chosen).filter(([name]) => !fixed.includes(name))));
    tell(chosen.counted ? "Tagged cases now count as their tags say, past and present." : "Tags are shown beside the estimates, and do not change them.");
    await redraw();
  }

  return card("Count by tags",
    h("p.muted", "Tagged counts always stand beside the estimates. If you trust the tags, count them: only the untagged cases are then estimated."),
    counted,
    h("div.fields", field("Tags hold from", first), field("Tags hold until", last)),
    h("p.muted.small", "Cases of other days count as untagged. Use this if your help desk has changed its categories."),
    unnamed.length > 0 && h("div.stack.tight", { role: "group", "aria-label": "Always estimate" },
      h("p.small", "Tick the issues that your help desk has no category for, and they are always estimated. For the others, a tagged case without their tag counts as a no."),
      h("div.row", unnamed.map(([, box]) => box))),
    fixed.length > 0 && h("p.notice", "The service's settings decide what is greyed out here."),
    h("div.row", writeButton("button", "Save", save), h("span.muted.small", "It needs no training, and you can switch back.")));
}
