// Elements are made here, from text nodes only, so that no name from a file can become markup.

/** @type {(id: string) => any} */
export const $ = (id) => document.getElementById(id);

/** @typedef {(tag: string, attributes?: Record<string, string | number>, ...children: (Node | string)[]) => any} Maker */

/** @type {(namespace: string) => Maker} */
const maker = (namespace) => (tag, attributes = {}, ...children) => {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
};

export const html = maker("http://www.w3.org/1999/xhtml");
export const svg = maker("http://www.w3.org/2000/svg");

/**
 * Sets an element's text, and leaves it alone if it has that text, so that a screen reader does not repeat it.
 * @param {string} id
 * @param {string} text
 */
export function say(id, text) {
  if ($(id).textContent !== text) $(id).textContent = text;
}

/**
 * Puts up a notice, or with "" takes it down.
 * @param {string} text
 */
export function notify(text) {
  $("notice").hidden = !text;
  say("notice", text.charAt(0).toUpperCase() + text.slice(1));
}

/**
 * Shows the elements whose data-when has only words that hold, or with "!" that do not.
 * @param {string[]} words
 */
export function showWhen(words) {
  document.body.className = words.join(" ");
  for (const element of document.querySelectorAll("[data-when]")) {
    const wanted = element.getAttribute("data-when")?.split(" ") ?? [];
    element.toggleAttribute("hidden", !wanted.every((word) => words.includes(word.replace("!", "")) !== word.startsWith("!")));
  }
}

/**
 * Returns the SVG path through each list of points. One point alone makes a dot.
 * @param {number[][][]} lines
 */
export const pathOf = (lines) => lines.map((line) => (line.length ? `M${line.join("L")}h0` : "")).join("");

/**
 * Returns the greatest of 1, 2 or 5 times a power of ten that is at most x.
 * @param {number} x
 */
export function roundStep(x) {
  const power = 10 ** Math.floor(Math.log10(x));
  return power * ([5, 2].find((factor) => factor * power <= x) ?? 1);
}
