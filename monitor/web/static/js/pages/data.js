import { get } from "../api.js";
import { basesCard } from "../bases/card.js";
import { field, select } from "../controls.js";
import { h } from "../dom.js";
import { age, days, moment, plural, storedCases, whole } from "../format.js";
import { loader, main } from "../page.js";
import { badge, card, caseList, figures, heading } from "../parts.js";
import { sourcesCard } from "../panels/sources.js";
import { outcomes, rejectList, rejectTable } from "../panels/rejects.js";
import { trainButton } from "../panels/training.js";
import { blankField, noteList, uploadForm } from "../panels/uploading.js";
import { uploadList } from "../panels/uploads.js";

const SHOWN_ISSUES = 30;
const SHOWN_REJECTS = 5;
const READING = ["timestamp", "text", "id", "segment", "date_order", "encoding", "separator", "sheet"];
const OWN_CLASSIFIER = ["scores", "predicted", "scorer_version", "blank_predicted"];
const summary = h("div");
const uploaded = h("section.card.stack");
const rejected = h("section.card.stack");

const loadSummary = loader(summary, async () => {
  const status = await get("status");
  return figures(
    ["Cases", storedCases(status), status.first_day ? days(status.first_day, status.last_day) : "None yet"],
    status.newest && ["Newest case", age(status.newest, status.now), moment(status.newest)],
    ["Examples", whole(status.examples), `for ${plural(status.issues, "issue")}`],
    ["Rejects", whole(status.rejects), "kept with their reasons"],
  );
});

const loadUploads = uploadList(uploaded, refresh);
const loadRejects = rejectList(rejected, refresh);

function refresh() {
  loadSummary();
  loadUploads();
  loadRejects();
}

const cases = uploadForm({
  lead: "An export from your help desk, as it is: CSV, Excel, JSON or Parquet. Each row needs a time and some text. If it repeats stored cases under other ids, you are asked what to do.",
  kind: "cases",
  options: [...READING, "cost", "decimal", "updated", "label_separator", "blank_tags", ...OWN_CLASSIFIER],
  questions: [field("Tags: the column with their categories, if they have one", h("input", { name: "tags", maxlength: 200 }))],
  switches: h("label.check", h("input", { type: "checkbox", name: "replace", value: "true" }), "Drop what the rows lack from their stored cases"),
  choice: ({ repeats }) => repeats && [
    [
      h("p.notice.warn", `This file has ${plural(repeats.rows, "row")} with the time and words of a stored case, but another id. Are they the same cases? Row ${whole(repeats.first_row)} is like this one:`),
      caseList([repeats.first_case]),
    ],
    ["Update the stored cases", { repeats: "update" }],
    ["Count them as well", { repeats: "add" }],
  ],
  preview: (answer) => [
    answer.rejected > 0 && h("h3", `${whole(answer.rejected)} of ${plural(answer.rows, "row")} cannot be read`),
    rejectTable(answer.rejects.slice(0, SHOWN_REJECTS)),
    answer.preview.length > 0 && [h("h3", "The first rows"), caseList(answer.preview)],
  ],
  changed: refresh,
  stored(answer) {
    return [
      h(answer.rejected ? "p.notice.warn" : "p.notice.down", outcomes(answer)),
      noteList(answer.notes),
      h("div.row", h("a.button.primary", { href: "./" }, "Go to the overview"), answer.mapping.tags && h("a.button", { href: "tags" }, "See the tags")),
    ];
  },
});


const drawn = select([
  ["", "I do not know: work it out"],
  ["random", "At random, or all the cases of a period"],
  ["search", "By searching for words"],
  ["suggested", "By a model or a rule"],
], "");
drawn.name = "drawn";

const examples = uploadForm({
  lead: "Optional: cases that someone has already put in categories. It can be the same file, or several that are read as one. Examples teach the model, and are counted only if they are also uploaded as cases.",
  kind: "examples",
  several: true,
  options: ["labels", "issues", "none", "label_separator", ...READING, ...OWN_CLASSIFIER],
  questions: [blankField(), field("How they were chosen", drawn)],
  preview({ examples: count, issues, problems, left_out }) {
    const named = Object.entries(issues);
    return [
      h("h3", `${plural(count, "example")} for ${plural(named.length, "issue")}`),
      h("div.row", named.slice(0, SHOWN_ISSUES).map(([name, positives]) => badge(`${name}: ${whole(positives)}`)), named.length > SHOWN_ISSUES && "…"),
      left_out > 0 && h("p.notice.warn", `${plural(left_out, "row")} cannot be read. The first is ${problems[0]}.`),
    ];
  },
  changed: refresh,
  stored(answer) {
    return [h("p.notice.down", `Stored ${plural(answer.examples, "example")}.`), noteList(answer.notes), h("div.row", trainButton("Train a model", () => (location.href = "models")))];
  },
});

main.append(
  heading("Data", "What the store holds, and ways to add to it.", h("a.button", { href: "tags" }, "Tags")),
  summary,
  sourcesCard(),
  h("div.halves", card("Upload cases", cases), card("Upload examples", examples)),
  rejected,
  uploaded,
  basesCard(),
  card("Keep the cases coming",
    h("p.muted", "Programs can send one object, an array or JSON Lines. The service also reads Kafka topics, and the Zendesk, Jira and GitHub sources in its settings."),
    h("pre", { tabindex: 0 }, `curl ${new URL("api/cases", location.href)} \\\n  -d '{"id": "T-1042", "timestamp": "${new Date().toISOString().slice(0, 16)}:00Z", "text": "Battery dies by noon"}'`)),
);
refresh();
