// Renaming, merging and retiring an issue.

import { link } from "../address.js";
import { get, patch, post } from "../api.js";
import { ask, field, select, writeButton } from "../controls.js";
import { h } from "../dom.js";

export function issueMenu(issue) {
  return [
    writeButton("button", "Rename", () => rename(issue)),
    writeButton("button", "Merge", () => merge(issue)),
    issue.retired ? writeButton("button", "Bring back", () => bringBack(issue)) : writeButton("button", "Retire", () => retire(issue)),
  ];
}

function rename(issue) {
  const name = h("input", { value: issue.name, required: true, maxlength: 200 });
  const note = h("p.muted", "Its history and examples stay. Dashboards and settings that use the old name need the new one.");
  ask("Rename this issue", [field("Name", name), note], "Rename", async () => {
    await patch(`issues/${issue.id}`, { name: name.value });
    location.reload();
  });
  name.select();
}

async function merge(issue) {
  const others = (await get("issues")).issues.filter(({ id }) => id !== issue.id);
  if (!others.length) throw new Error("There is no other issue to merge this one into.");
  const target = select(others.map(({ id, name }) => [id, name]));
  const note = h("p.muted", "Its examples move to that issue, which cannot be undone. The trends follow at the next training.");
  ask(`Merge “${issue.name}”`, [field("Into", target), note], "Merge", async () => {
    await post(`issues/${issue.id}/merge`, { into: Number(target.value) });
    location.href = link("label", { issue: target.value });
  });
}

function retire(issue) {
  const note = h("p.muted", "The next model leaves it out, and its gauges and alerts then go. Its cases stay.");
  ask(`Retire “${issue.name}”`, note, "Retire", async () => {
    await patch(`issues/${issue.id}`, { retired: true });
    location.href = "label";
  });
}

async function bringBack(issue) {
  await patch(`issues/${issue.id}`, { retired: false });
  location.reload();
}
