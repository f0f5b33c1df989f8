// The control that narrows a page to one segment. `status` is GET /api/status's answer.
import { field, select } from "../controls.js";

/** [value, text] pairs, whose value is as the API takes it. */
export const segmentOptions = (status) =>
  Object.entries(status.segments).flatMap(([name, values]) => values.map((value) => [`${name}=${value}`, `${name}: ${value}`]));

/** `element` is false if the cases have no segments. */
export function segmentField(status, choose) {
  const known = segmentOptions(status);
  const control = select([["", "All cases"], ...known], null, choose);
  return { element: known.length > 0 && field("Segment", control), show: (segment) => (control.value = segment ?? "") };
}
