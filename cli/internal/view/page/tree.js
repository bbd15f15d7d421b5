// @ts-check

/** @import {Branch, Frame, Outcome} from "./messages.js" */
/** @import {Run} from "./run.js" */
import { $, html, say } from "./dom.js";
import { describe, figure, percent } from "./words.js";

/**
 * Returns a row that makes the rows under it when it is first opened.
 * @param {"action" | "outcome"} kind
 * @param {string} name
 * @param {string} figures
 * @param {(() => HTMLElement[]) | undefined} below
 * @returns {HTMLElement}
 */
function row(kind, name, figures, below) {
  const parts = [html("span", {}, name), html("span", {}, figures)];
  if (!below) return html("div", { class: `leaf ${kind}` }, ...parts);
  const details = html("details", {}, html("summary", { class: kind }, ...parts));
  details.addEventListener("toggle", () => details.append(...below()), { once: true });
  return details;
}

/** @type {(text: string) => HTMLElement} */
const note = (text) => html("p", { class: "note" }, text);

/** @type {(branches: Branch[]) => HTMLElement[]} */
const actionRows = (branches) => branches.toSorted((a, b) => b.value - a.value).map(({ action, value, visits, outcomes, omitted }) => {
  const figures = figure(value) + (visits ? ` · ${visits.toLocaleString("en")} ${visits === 1 ? "visit" : "visits"}` : "");
  const more = omitted ? [note(`and ${omitted} less likely readings`)] : [];
  return row("action", describe(action), figures, outcomes && (() => [...outcomes.map(outcomeRow), ...more]));
});

/** @type {(outcome: Outcome) => HTMLElement} */
function outcomeRow({ observation, p, branches, cut }) {
  const name = observation === undefined ? "any other reading" : `senses ${describe(observation)}`;
  const unsent = cut ? () => [note("The search went on, but this far from its main lines it is not shown.")] : undefined;
  return row("outcome", name, percent(p), branches ? () => actionRows(branches) : unsent);
}

/** Tree shows the search behind a step's choice, which the Go side makes again when it is asked. */
export class Tree {
  /** @type {Frame | undefined} whose search is shown or on its way */
  #frame;
  #forget = () => {};
  /** The action to open once the tree is there. */
  #wanted = "";

  /** @param {() => void} onOpen */
  constructor(onOpen) {
    $("tree").ontoggle = () => $("tree").open && onOpen();
    /** @param {MouseEvent} e */
    $("values").onclick = (e) => {
      const name = /** @type {Element} */ (e.target).closest("tbody tr")?.firstChild?.textContent;
      if (!name || $("tree").hidden) return;
      this.#wanted = name;
      $("tree").open = true;
      this.#openWanted();
      onOpen();
    };
  }

  /**
   * @param {Run} run
   * @param {number} step
   * @param {boolean} playing
   */
  show(run, step, playing) {
    const frame = $("tree").open && !playing ? run.at(step) : undefined;
    if (frame === this.#frame) return;
    this.#frame = frame;
    this.#forget();
    $("branches").replaceChildren();
    if (!frame?.searched) return say("tree-note", playing ? "Pause to see it." : "There was no search at this step.");
    if (!run.connection.open) return say("tree-note", "The viewer has stopped.");
    say("tree-note", "Searching…");
    const id = run.connection.ask({ ...run.from(frame.step), op: "tree" }, ({ tree, error }) => {
      if (error) say("tree-note", error);
      if (!tree) return;
      const same = tree.every((b) => frame.values?.some((v) => v.value === b.value));
      say("tree-note", same ? "" : "This search was made again, and differs from the one that chose.");
      $("branches").replaceChildren(...actionRows(tree));
      this.#openWanted();
    });
    this.#forget = () => run.connection.forget(id);
  }

  #openWanted() {
    const wanted = [...$("branches").children].find((child) => child.querySelector("span").textContent === this.#wanted);
    if (!wanted) return;
    this.#wanted = "";
    wanted.open = true;
    wanted.scrollIntoView({ block: "center" });
  }
}
