// The table of what changed, with a row for each issue.

import { link } from "../address.js";
import { rateChange } from "../bases/rates.js";
import { h } from "../dom.js";
import { changeBadge, warningBadges } from "../estimates.js";
import { money, percent, points, signedPoints, whole } from "../format.js";
import { table, wordList } from "../parts.js";

const signed = (format) => (value) => {
  if (value == null) return "–";
  const size = format(Math.abs(value));
  return (/[1-9]/.test(size) ? (value < 0 ? "−" : "+") : "") + size;
};
const extraCases = signed(whole);
const extraCost = signed(money);
const inPoints = signed((share) => (100 * share).toFixed(1));
const between = (low, high, format) => low != null && h("span.range", `${format(low)} to ${format(high)}`);

export function changeTable(found) {
  const hasCosts = found.rows.some((row) => row.extra_cost != null);
  const volumeMoved = ["up", "down"].includes(found.volume_verdict);
  const name = (row) => [
    h("a.name", { href: link("issue", { id: row.issue_id, segment: found.segment, per: found.per?.name, show: found.per && "count", from: found.before.first_day < found.after.first_day && found.before.first_day }) }, row.issue),
    warningBadges(row),
    row.parent != null && !row.issue.startsWith(`${row.parent} >`) && h("span.range.name", `part of ${row.parent}`),
    h("span.range.narrow-only", `${percent(row.before)} → ${percent(row.after)}`),
    row.change != null && h("span.range.narrow-only", `${signedPoints(row.change)} (${inPoints(row.change_low)} to ${inPoints(row.change_high)})`),
    h("div.narrow-only", verdict(row)),
    reasons(row, found),
  ];
  const cases = (row) => [
    extraCases(row.extra_cases),
    between(row.extra_cases_low, row.extra_cases_high, extraCases),
    row.count_per_1000_after != null && h("span.range.narrow-only", "per 1,000: ", rateChange(row)[0]),
    row.extra_cost != null && h("span.range.narrow-only", `cost ${extraCost(row.extra_cost)}`),
    volumeMoved && row.extra_cases != null && h("span.range.narrow-only", `${extraCases(row.extra_from_share)} by its share`),
  ];
  return table([
    ["Issue", "th", name],
    ["Before", "td.number.wide-only", (row) => percent(row.before)],
    ["After", "td.number.wide-only", (row) => percent(row.after)],
    ["Change", "td.number.wide-only", (row) => row.change == null ? "–" : [signedPoints(row.change), between(row.change_low, row.change_high, inPoints)]],
    ["Verdict on the share", "td.wide-only", verdict],
    found.per && ["Per 1,000", "td.number.wide-only", rateChange],
    ["Extra cases", "td.number", cases],
    volumeMoved && [`${found.volume_change > 0 ? "More" : "Less"} of everything`, "td.number.wide-only", (row) => extraCases(row.extra_from_volume)],
    volumeMoved && ["More of this", "td.number.wide-only", (row) => extraCases(row.extra_from_share)],
    hasCosts && ["Extra cost", "td.number.wide-only", (row) => [extraCost(row.extra_cost), between(row.extra_cost_low, row.extra_cost_high, extraCost)]],
  ], found.rows);
}

function verdict(row) {
  if (["up", "down"].includes(row.verdict)) return changeBadge({ direction: row.verdict });
  return h("span.muted.small.plain", { "no change": `No change beyond ${points(row.beyond)}`, "too early": "Too early to tell" }[row.verdict] ?? "–");
}

/** The words lead to the cases of the span that has more of them. */
function reasons(row, found) {
  const span = row.verdict === "up" ? found.after : found.before;
  return (row.leading_segment != null || row.words.length > 0) && h("div.reasons",
    row.leading_segment != null && h("span.range.name", `${whole(100 * row.leading_segment_part)}% of it in ${row.leading_segment.replace("=", ": ")}`),
    row.words.length > 0 && wordList(row.words, { from: span.first_day, to: span.last_day }));
}
