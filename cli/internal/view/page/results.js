// @ts-check
// A folder of results, with how far its sweep has come and which planners lead.

/** @import {Folder, Leader} from "./messages.js" */
import { $, html } from "./dom.js";
import { showFolder } from "./panels.js";

let shown = "";

/** @param {Folder} folder */
export function showResults(folder) {
  if (JSON.stringify(folder) === shown) return;
  shown = JSON.stringify(folder);
  /** @type {() => HTMLDetailsElement[]} */
  const sheets = () => [...$("folder").querySelectorAll("details")];
  const wasOpen = new Map(sheets().map((sheet) => [sheet.firstChild?.textContent, sheet.open]));
  showFolder(folder);
  for (const sheet of sheets()) sheet.open = wasOpen.get(sheet.firstChild?.textContent) ?? sheet.open;

  const { played = 0, missing = 0, leaders = [] } = folder;
  markLeaders(leaders);
  const lines = leaders.map((leader) => html("p", {}, describeLeader(leader, missing > 0)));
  if (lines.length) $("folder").prepend(html("section", { id: "leaders", class: "card" }, ...lines));
  if (!missing) return;
  $("folder").prepend(html("p", { id: "incomplete", class: "notice" },
    `This sweep is incomplete, with ${played.toLocaleString("en")} of ${(played + missing).toLocaleString("en")} episodes. `,
    "If it is running, the first table follows it; any others, and the plots, are from when it last stopped. ",
    "If not, run the same command again to finish it."));
}

/** @type {(leader: Leader, soFar: boolean) => string} */
function describeLeader({ world, planner, measure, close }, soFar) {
  const lead = close ? `is not clearly ahead of ${close.slice(0, 5).join(", ")}${close.length > 5 ? " and others" : ""}` : "is clearly ahead";
  return `★ In ${world}, ${planner} has the best ${measure}${soFar ? " so far" : ""}, and ${lead} at 95% confidence.`;
}

/** @param {Leader[]} leaders */
function markLeaders(leaders) {
  const best = new Set(leaders.map(({ world, planner }) => JSON.stringify([world, planner])));
  for (const table of $("folder").querySelectorAll("table")) {
    // A table of means has a row for each planner in each world.
    if (table.rows[0]?.cells[2]?.textContent !== "episodes") continue;
    for (const row of table.rows) {
      row.classList.toggle("best", best.has(JSON.stringify([row.cells[0]?.textContent, row.cells[1]?.textContent])));
    }
  }
}
