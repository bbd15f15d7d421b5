// Numbers, actions and observations in words.

/** @type {(x: number, decimals: number) => string} */
export const fixed = (x, decimals) => x.toFixed(decimals).replace(/^-(?=.*[1-9])/, "−").replace("-", "");

/** @type {(x: number, digits?: number) => string} */
export const brief = (x, digits = 3) => String(Number(x.toPrecision(digits))).replace(/^-/, "−");

/** @type {(x: number) => string} two decimals, or more where those would hide a small figure */
export const figure = (x) => (x !== 0 && Math.abs(x) < 0.1 ? brief(x, 2) : fixed(x, 2));

/** @type {(p: number) => string} */
export const percent = (p) => (p > 0 && p < 0.0005 ? "<0.1%" : `${fixed(100 * p, 1)}%`);

/** @type {(path: string) => string} */
export const baseName = (path) => path.split(/[/\\]/).findLast(Boolean) ?? path;

/**
 * Words an action or an observation of the line protocol.
 * @param {any} value
 * @returns {string}
 */
export function describe(value) {
  if (value === undefined || value === null) return "–";
  if (typeof value === "number") return brief(value, Math.min(21, Math.max(3, Math.ceil(Math.log10(Math.abs(value) + 1)))));
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return value.map(describe).join(" ");
  if (typeof value.v === "number" && typeof value.omega === "number") {
    const rate = Math.round(100 * Math.abs(value.omega)) / 100;
    const turn = rate === 0 ? "straight" : `${value.omega > 0 ? "left" : "right"} ${brief(rate, 2)}`;
    return `${brief(value.v, 2)} m/s, ${turn}`;
  }
  const keys = String(Object.keys(value).sort());
  if (keys === "bump" && typeof value.bump === "boolean") return value.bump ? "a bump" : "no bump";
  if (keys === "range") return value.range === null ? "no return" : `${describe(value.range)} m`;
  if (keys === "ranges" && Array.isArray(value.ranges)) return `${describe(value.ranges)} m`;
  if (/^(distance,)?front,left,right$/.test(keys) && typeof value.front === "boolean") {
    const open = ["left", "front", "right"].filter((way) => value[way]);
    const ways = open.length ? `open ${open.join(" + ")}` : "a dead end";
    return typeof value.distance === "number" ? `${fixed(value.distance, 0)} cm, ${ways}` : ways;
  }
  return Object.entries(value).map(([key, part]) => `${key} ${describe(part)}`).join(", ");
}

/** @type {(end: string | undefined, kind: string | undefined) => string} */
export const outcome = (end, kind) =>
  ({ succeeded: "At the goal", failed: kind === "room" ? "Down the stairs" : "Failed", ended: "Ended", "out of steps": "Out of steps" })[end ?? ""] ?? "Cut off";
