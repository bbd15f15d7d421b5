// @ts-check
// Decides whether a key is for the page, or for the control that has the focus.

/** Keys that work a list, a button or a slider. */
const NAVIGATION = /^(Arrow.*|Home|End|Page.*|Enter| )$/;

/**
 * Gives keys to the page. A control keeps those that work it only if it was reached by Tab, and a
 * field those that edit a number. So a key does not depend on what was clicked last.
 * @param {(e: KeyboardEvent) => (() => void) | undefined} actionOf returns what a key does on the page
 */
export function onKeys(actionOf) {
  let tabbed = false;
  addEventListener("pointerdown", () => (tabbed = false), true);
  addEventListener("keydown", (e) => {
    const target = /** @type {HTMLElement} */ (e.target);
    if (e.key === "Tab") tabbed = true;
    if (target.matches("[type=number]")) {
      if (e.key === "Enter") target.blur();
      if (!/^[a-z ]$/i.test(e.key)) return;
    } else if (tabbed && target.matches("select, button, summary") && NAVIGATION.test(e.key)) {
      if (target.matches("select") || e.key === " ") return;
    }
    const action = actionOf(e);
    // A list would pick the entry that begins with the letter.
    if (!action && !(target.matches("select") && !tabbed && e.key.length === 1 && !e.ctrlKey && !e.metaKey)) return;
    e.preventDefault();
    if (!tabbed || target.matches("[type=number]")) target.blur();
    action?.();
  });
}
