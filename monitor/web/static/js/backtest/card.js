// Running a backtest, on the store's examples or on a file.

import { link } from "../address.js";
import { post, upload } from "../api.js";
import { dayInput, field, writeButton } from "../controls.js";
import { fill, h } from "../dom.js";
import { canWrite, loader } from "../page.js";
import { blankField, optionField, parametersOf } from "../panels/uploading.js";
import { card } from "../parts.js";
import { backtestResult } from "./result.js";

const READING = ["date_order", "labels", "issues", "none", "text", "timestamp", "id", "label_separator", "encoding", "separator", "sheet"];

export function backtestCard() {
  const file = h("input", { type: "file", disabled: !canWrite, onchange: () => (reading.hidden = !file.files.length) });
  const plan = h("form.fields",
    field("Train before", dayInput({ name: "cut" })),
    field("Days in a window", h("input", { type: "number", name: "window", min: 1, max: 366 })),
    field("Examples to train on", h("input", { type: "number", name: "examples", min: 50 })));
  const reading = h("form", { hidden: true }, h("div.fields", blankField(), READING.map((name) => optionField(name))));
  const options = h("details", h("summary", "Choose for yourself"), h("div.stack.tight", plan, reading));
  const outcome = h("div.stack");

  const run = loader(outcome, async () => {
    fill(outcome, h("progress", { "aria-label": "Training and judging" }));
    const [chosen] = file.files;
    const asked = chosen
      ? upload("files/backtest", { ...parametersOf(plan), ...parametersOf(reading), name: chosen.name.slice(-200) }, chosen)
      : post(link("backtest", parametersOf(plan)));
    return backtestResult(await asked.catch((error) => {
      options.open ||= error.message.includes("--");
      throw error;
    }));
  });
  return card("Backtest",
    h("p.muted", "See how near each method comes to your own labels. It trains on the early part of a labelled history, and judges the rest. Nothing is stored."),
    field("A labelled file, or none to use the stored tags and examples", file),
    options,
    h("div.row", writeButton("button", "Run a backtest", () => run())),
    outcome);
}
