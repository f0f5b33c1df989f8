// The newest figures above the chart, for the same segment, window and method.

import { RATES, describeBase } from "../bases/rates.js";
import { h } from "../dom.js";
import { DRIFT, MEASURES, changeBadge, intervalOf, valueOf, warningBadges } from "../estimates.js";
import { dayCount, days, methodName, percent, plural } from "../format.js";
import { modelLabelNotice } from "../label/labeller.js";
import { unscoredNotice } from "../models/scorer.js";
import { figures } from "../parts.js";
import { tagCoverage, taggedCount } from "../tags/beside.js";
import { auditLink } from "./audits.js";

/** `overview` is the API's answer to `query`, for this one issue. */
export function headline(issue, overview, { period, segment }) {
  const [{ estimate, change }] = overview.issues;
  const length = dayCount(estimate.first_day, estimate.day);
  const figure = (measure) => estimate[measure.fields[0]] != null && [measure.name, valueOf(estimate, measure), `95% interval ${intervalOf(estimate, measure) || "not known"}`];
  const moved = ["up", "down"].includes(change.direction);
  const basis = [segment?.replace("=", ": "), methodName(overview.method), `model ${overview.model}`].filter(Boolean).join(", ");
  return [
    h("p.muted.name", `The newest ${period ?? "window"}: ${days(estimate.first_day, estimate.day)}${estimate.complete ? "" : ", so far"} · ${basis}`, warningBadges(estimate)),
    figures(figure(MEASURES.share), figure(MEASURES.count),
      estimate.per != null && (figure(RATES.count) || [RATES.count.name, "–", describeBase(estimate)]),
      estimate.cases_with_tags > 0 && ["Tagged", taggedCount(estimate), tagCoverage(estimate)],
      figure(MEASURES.cost),
      change.direction && ["Change", moved ? changeBadge(change) : "None clear", change.share_before != null && `from ${percent(change.share_before)} in the ${plural(length, "day")} before`]),
    unscoredNotice(estimate),
    modelLabelNotice(issue, estimate.model_labels),
    estimate.drift && h("p.notice.warn", DRIFT, " ", h("a", { href: auditLink(issue, estimate.day, length) }, "Audit this window"), " to find out."),
  ];
}
