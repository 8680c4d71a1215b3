// Numbers, times and names as the console writes them.

const NONE = "–";
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0, signDisplay: "negative" });
const brief = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const significant = new Intl.NumberFormat("en", {
  maximumSignificantDigits: 4,
  useGrouping: false,
  signDisplay: "negative",
});
const calendar = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const orNone =
  (write) =>
  (value, ...rest) =>
    value === null || value === undefined ? NONE : write(value, ...rest);

export const count = orNone(whole.format);
export const compact = orNone(brief.format);
export const fixed = orNone((value, digits = 1) => Number(value.toFixed(digits)).toFixed(digits)); // Twice, to drop a zero's sign.
export const points = orNone((fraction, digits = 1) => fixed(100 * fraction, digits));
export const percent = orNone((fraction, digits = 1) => `${points(fraction, digits)}%`);
export const signed = orNone((value, digits = 1) => {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) ? `${value < 0 ? "−" : "+"}${size}` : size;
});
export const precise = orNone(significant.format);
export const geneValue = (value) =>
  typeof value === "string" || Number.isInteger(value) ? String(value) : precise(value);
export const moment = orNone((seconds) => calendar.format(1000 * seconds));

export const plural = (amount, noun) => `${count(amount)} ${noun}${amount === 1 ? "" : "s"}`;
export const capitalised = (word) => word.charAt(0).toUpperCase() + word.slice(1);
export const spaced = (name) => name.replaceAll("_", " ");
export const cellName = ({ role, skill }) => `${capitalised(role)}-${capitalised(skill)}`;

export function duration(seconds) {
  if (seconds < 60) return `${Math.max(0, Math.floor(seconds))} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 86400)} days`;
}

export const ago = (seconds) => `${duration(Date.now() / 1000 - seconds)} ago`;
