// @ts-check

/** @import {Menu, Stage} from "./messages.js" */
import { $ } from "./dom.js";
import { baseName, fixed, outcome } from "./words.js";

/** @type {(text: string) => boolean} */
const isSeed = (text) => /^\d{1,20}$/.test(text) && BigInt(text) < 2n ** 64n;

/** @type {(id: string, values: string[], selected: string) => void} */
function setOptions(id, values, selected) {
  const field = $(id);
  // Options that stay keep an open list from closing.
  if (String([...field.options].map((option) => option.value)) !== String(values)) {
    field.replaceChildren(...values.map((value) => new Option(baseName(value), value)));
  }
  field.value = selected;
}

/** Choice is what the page shows. The address and the fields at the top follow it, and so never name anything else. */
export class Choice {
  /** @type {string[]} what was wrong with the address */
  faults = [];

  /**
   * Takes from the address what it has, and the rest from the command line.
   * @param {Menu} menu
   */
  constructor(menu) {
    this.menu = menu;
    const address = new URLSearchParams(location.search);
    /** @type {(key: string, valid: (text: string) => boolean, fallback: string) => string} */
    const read = (key, valid, fallback) => {
      const text = address.get(key) ?? fallback;
      if (valid(text)) return text;
      this.faults.push(`The address asks for the ${key} “${text}”, which this viewer does not offer.`);
      return fallback;
    };
    this.world = read("world", (name) => menu.worlds.includes(name), menu.world);
    this.planner = address.get("planner") ?? menu.planner;
    /** The planner that is shown beside it, or "". */
    this.versus = address.get("versus") ?? "";
    this.seed = read("seed", isSeed, menu.seed);
    /** Where the episode is cut, or "" for what suits the world. */
    this.steps = read("steps", (text) => this.#isSteps(text), String(menu.steps || ""));
    this.episode = Number(read("episode", (text) => /^\d{1,5}$/.test(text), "0"));
    this.mode = read("mode", (text) => ["", "drive", "edit"].includes(text), "");
    $("steps").max = menu.maxSteps;
  }

  /** @param {string} text */
  #isSteps(text) {
    return text === "" || (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= this.menu.maxSteps);
  }

  /**
   * Takes what was typed into a field or, if that will not do, says why.
   * @param {"seed" | "steps"} key
   */
  take(key) {
    const { value, validity } = $(key);
    if (!validity.badInput && (key === "seed" ? isSeed(value) : this.#isSteps(value))) {
      this[key] = value;
      return "";
    }
    $(key).value = this[key];
    if (key === "seed") return "The seed must be a whole number, from 0 up and of at most 19 digits.";
    return `The steps must be from 1 to ${this.menu.maxSteps.toLocaleString("en")}.`;
  }

  /** @param {Stage | undefined} stage says what there is to choose from */
  show(stage) {
    setOptions("world", this.menu.worlds, this.world);
    setOptions("planner", stage?.planners ?? [this.planner], this.planner);
    for (const key of /** @type {const} */ (["seed", "steps"])) {
      if (document.activeElement !== $(key)) $(key).value = this[key];
    }
    $("steps").placeholder = stage?.steps ?? "";
    $("episode").replaceChildren(...(stage?.episodes ?? []).map((e) =>
      new Option(`${e.index}: ${outcome(e.end, stage?.scene.kind).toLowerCase()}, ${e.steps} steps, ${fixed(e.total, 1)}`)));
    $("episode").selectedIndex = this.episode;
    document.title = `${baseName(this.world)} · reckon`;

    const { world, planner, versus, seed, steps, episode, mode } = this;
    const recorded = { world, episode: stage?.episodes ? String(episode) : "" };
    const parts = stage && !stage.planners ? recorded : { world, planner, versus, seed, steps, mode };
    // An empty "steps" is a choice only if the command line gave a number.
    const given = Object.entries(parts).filter(([key, text]) => text || (key === "steps" && this.menu.steps));
    history.replaceState(null, "", `?${new URLSearchParams(given)}`);
  }
}
