// Numbers and days as people read them. A day is a "YYYY-MM-DD" string, as in the API.

const DAY_MS = 86_400_000;
const MISSING = "–";

export const dayNumber = (day) => Date.parse(day) / DAY_MS;
export const dayFrom = (number) => new Date(number * DAY_MS).toISOString().slice(0, 10);
/** Both days are included. */
export const dayCount = (first, last) => dayNumber(last) - dayNumber(first) + 1;
export const addDays = (day, days) => dayFrom(dayNumber(day) + days);

function numbers(options) {
  const format = new Intl.NumberFormat("en", options);
  return (value) => (value == null ? MISSING : format.format(value));
}

export const whole = numbers({ maximumFractionDigits: 0 });
export const percent = numbers({ style: "percent", minimumFractionDigits: 1, maximumFractionDigits: 1 });
export const shortPercent = numbers({ style: "percent", maximumSignificantDigits: 3 });
export const compact = numbers({ notation: "compact", maximumSignificantDigits: 3 });
export const money = (value) => (Math.abs(value) < 100 ? compact(value) : whole(value));
export const points = (share) => (share == null ? MISSING : `${(100 * share).toFixed(1)} points`);
export const signedPoints = (change) => (change < 0 ? "−" : "+") + points(Math.abs(change));
export const plural = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
export const storedCases = (status) => (status.cases_exact ? "" : "About ") + whole(status.cases);
export const range = (low, high, format) => (low == null ? "" : `${format(low)}\u00a0–\u2060\u00a0${format(high)}`);

export function spoken(identifier) {
  return identifier[0].toUpperCase() + identifier.slice(1).replaceAll("_", " ");
}

const METHODS = { median_sweep: "Median Sweep", classify_count: "Classify and count", scaled_classify_count: "Scaled classify and count" };
export const methodName = (method) => METHODS[method] ?? spoken(method);

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
export const monthOf = (day) => MONTHS[day.slice(5, 7) - 1];
export const shortDay = (day) => `${Number(day.slice(8, 10))} ${monthOf(day)}`;
export const longDay = (day) => `${shortDay(day)} ${day.slice(0, 4)}`;

export const withLongDays = (sentence) => sentence.replace(/\b\d{4}-(?:0[1-9]|1[0-2])-[0-3]\d\b/g, longDay);

export function days(first, last) {
  if (first === last) return longDay(last);
  return `${(first.slice(0, 4) === last.slice(0, 4) ? shortDay : longDay)(first)} – ${longDay(last)}`;
}

/** In the zone whose calendar days the figures use, so that a case's time agrees with its day. */
export function moment(timestamp) {
  const { timeZone } = document.body.dataset;
  const [day, time] = new Date(timestamp).toLocaleString("sv", { timeZone }).split(" ");
  return `${longDay(day)}, ${time.slice(0, 5)}`;
}

export function age(timestamp, now) {
  const minutes = (Date.parse(now) - Date.parse(timestamp)) / 60_000;
  const units = [["year", 525_960], ["month", 43_830], ["day", 1440], ["hour", 60], ["minute", 1]];
  const [unit, size] = units.find(([, length]) => minutes >= 2 * length) ?? [];
  return unit ? `${Math.floor(minutes / size)} ${unit}s ago` : "just now";
}
