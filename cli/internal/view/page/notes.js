// @ts-check
// What the numbers mean, and how two runs compare, in words.

/** @import {Frame, Scene} from "./messages.js" */
/** @import {Run} from "./run.js" */
import { baseName, brief, describe, fixed, outcome } from "./words.js";

/** @type {(n: number) => string} */
export const steps = (n) => `${n} ${n === 1 ? "step" : "steps"}`;

/**
 * Explains a frame's values and units.
 * @param {Scene} scene
 * @param {string} planner
 * @param {Frame | undefined} frame
 */
export function explainValues(scene, planner, frame) {
  const notes = [];
  if (frame?.values?.length) {
    notes.push("Value is the reward that the planner expects from here on, if it takes that action next.");
    if (scene.kind === "room" && ["auto", "macro", "pilot"].includes(planner)) {
      notes.push("This planner discounts little or not at all, and may charge more for steps and stairs than the room does.");
    } else if (scene.discount) {
      notes.push(`The discount is ${brief(scene.discount, 6)}: a reward is multiplied by that for each step that it lies ahead.`);
    }
    if (planner === "qmdp") notes.push("QMDP expects to know the state after one step, so its values are too high.");
    if (frame.values.some((v) => v.visits)) notes.push("Visits counts the search's simulations that began with the action.");
  }
  if (scene.costs) notes.push("This model has costs, shown as negative rewards: the nearer 0, the cheaper.");
  if (scene.kind === "room") notes.push("Turns are in rad/s.");
  return notes.join(" ");
}

/**
 * Finds the first step at which two runs choose different actions.
 * @param {Run} one
 * @param {Run} other
 * @returns {{step?: number, text: string}}
 */
export function parting(one, other) {
  const step = one.frames.findIndex((f, i) => other.frames[i] && JSON.stringify(f.choice) !== JSON.stringify(other.frames[i].choice));
  if (step < 0) {
    return { text: one.complete && other.complete ? "They choose alike at every step." : "So far they choose alike." };
  }
  const [first, second] = [one, other].map((run) => `${baseName(run.planner)} chooses ${describe(run.frames[step].choice)}`);
  return { step, text: `They part at step ${step}, where ${first} and ${second}.` };
}

/**
 * Says how a race stands. Until the user has finished, it tells only what the planner has done in as many steps.
 * @param {Run} user
 * @param {Run} rival
 * @param {Scene} scene
 */
export function raceNote(user, rival, scene) {
  const mine = user.frames.at(-1);
  if (!mine?.step) return "The planner starts from the same place, and moves when you do.";
  const its = mine.end ? rival.frames.at(-1) : rival.at(mine.step);
  /** @type {(who: string, f: Frame | undefined) => string} */
  const standing = (who, f) => {
    const where = f?.end ? `${outcome(f.end, scene.kind).toLowerCase()} after` : "under way after";
    return `${who}: ${where} ${steps(f?.step ?? 0)}, with ${fixed(f?.total ?? 0, 2)}.`;
  };
  const both = `${standing("You", mine)} ${standing("The planner", its)}`;
  if (!mine.end || !its?.end) return both;
  const lead = mine.total - its.total;
  if (Math.abs(lead) < 1e-9) return `${both} It is a draw.`;
  return `${both} ${lead > 0 ? "You win." : "It wins."}`;
}
