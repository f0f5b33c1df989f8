// Uploading a file: first a look at how it would be read, and only then storing it.

import { ChangedFileError, upload } from "../api.js";
import { field, select, writeButton } from "../controls.js";
import { fill, h } from "../dom.js";
import { spoken } from "../format.js";
import { explain } from "../messages.js";
import { canWrite, failure, loader } from "../page.js";

const LISTS = ["text", "segment", "labels", "none", "issues", "tags", "scores", "predicted"];
const CHOICES = {
  blank: [["unlabelled", "The case was not labelled"], ["none", "The case is about no issue"]],
  date_order: [["dmy", "Day first"], ["mdy", "Month first"], ["ymd", "Year first"]],
  blank_tags: [["untagged", "Not tagged"], ["none", "Tagged as no issue"]],
  blank_predicted: [["missing", "No answer"], ["none", "Predicted as no issue"]],
  every: [["day", "Day"], ["week", "Week"], ["month", "Month"]],
  decimal: [["point", "Point"], ["comma", "Comma"]],
};

/**
 * A card's content. `options` name the API's parameters that override what the file suggests, `switches`
 * are more such controls, and `questions` are controls that are always shown. `preview(answer)` and
 * `stored(answer)` give what to show. `choice(answer)` may give a question to answer before
 * storing, as [what to show, [button text, more parameters], ...]. `changed` is called after storing.
 * The file goes to `files/${path}`, with its name in the parameter `nameAs`.
 */
export function uploadForm({ lead, kind, path = kind, nameAs = "name", several = false, options, switches = [], questions = [], choice, preview, stored, changed }) {
  const file = h("input", { type: "file", multiple: several, "aria-label": `A file of ${kind}`, disabled: !canWrite });
  const overrides = h("details", h("summary", "Say how to read it"),
    h("div.stack.tight",
      h("div.fields", options.map((name) => optionField(name))),
      h("p.muted.small", "Give a column's name, or several with commas between."),
      switches));
  const outcome = h("div.stack.tight", { "aria-live": "polite" });
  // Choosing the same file again, once it is mended, counts as cancelling the choice.
  const form = h("form.stack", { onchange: () => look(), oncancel: () => look(), onsubmit: (event) => event.preventDefault() }, file, questions, overrides);

  function send(more) {
    return upload(`files/${path}`, { ...parametersOf(form), [nameAs]: file.files[0].name.slice(-200), ...more }, ...file.files).catch((error) => {
      if (error instanceof ChangedFileError) file.value = "";
      throw error;
    });
  }

  async function store(more) {
    const buttons = outcome.querySelectorAll("button");
    buttons.forEach((button) => (button.disabled = true));
    outcome.append(h("progress", { "aria-label": `Storing the ${kind}` }));
    try {
      const answer = await send(more);
      form.reset();
      fill(outcome, stored(answer));
    } catch (error) {
      // The store or the file is no longer as the preview found it.
      fill(outcome, failure(error), file.files.length > 0 && h("div.row", h("button", { type: "button", onclick: () => look() }, "Preview again")));
    } finally {
      changed();
    }
  }

  const look = loader(outcome, async () => {
    if (!file.files.length) return null;
    const answer = await send({ dry_run: true }).catch((error) => {
      overrides.open ||= options.some((name) => error.message.includes(flagOf(name)));
      throw error;
    });
    const [question, ...ways] = choice?.(answer) || [null, [`Store these ${kind}`, {}]];
    return [
      h("dl.mapping", Object.entries(answer.mapping).map(([part, columns]) => [h("dt", spoken(part)), h("dd", columns)])),
      noteList(answer.notes),
      question,
      h("div.row", ways.map(([text, more], place) => writeButton(place ? "button" : "button.primary", text, () => store(more)))),
      preview(answer),
    ];
  });
  return [h("p.muted", lead), form, outcome];
}

export const noteList = (notes) => notes.map((note) => h("p.muted.small", explain(note)));

const flagOf = (name) => `--${name.replaceAll("_", "-")}`;

export function optionField(name, unset = "As the file suggests", label = spoken(name)) {
  const control = CHOICES[name] ? select([["", unset], ...CHOICES[name]], "") : h("input", { maxlength: 200 });
  control.name = name;
  return field(label, control);
}

export const blankField = () => optionField("blank", "There are no empty ones", "An empty label cell means");

export function parametersOf(form) {
  const given = [...new FormData(form)];
  return Object.fromEntries(given.map(([name, value]) => [name, LISTS.includes(name) ? value.split(",").map((each) => each.trim()) : value]));
}
