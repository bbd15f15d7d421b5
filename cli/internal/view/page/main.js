// Asks the Go side for what the user chooses, and shows the answers.

/** @import {Bounds, Point, Pose} from "./types.js" */
/** @import {Frame, Menu, Message, Stage} from "./messages.js" */
/** @import {Gesture} from "./camera.js" */
import { CLICK } from "./camera.js";
import { Choice } from "./choice.js";
import { Connection } from "./connection.js";
import { $, html, notify, say, showWhen } from "./dom.js";
import { Editing } from "./editing.js";
import { showGraph } from "./graph.js";
import { onKeys } from "./keys.js";
import { recentHits, showMapping } from "./mapping.js";
import { explainValues, parting, raceNote, steps } from "./notes.js";
import { addTwin, believed, OTHER, Pane } from "./pane.js";
import { showBounds, showCourse, showFigures } from "./panels.js";
import { Playback } from "./playback.js";
import { showResults } from "./results.js";
import { Run } from "./run.js";
import { Tree } from "./tree.js";
import { baseName, outcome } from "./words.js";

/** @type {Choice} */
let choice;
/** @type {Editing} */
let editing;
/** @type {Run[]} the chosen planner's or the user's, and then any that it is compared with or races */
let runs = [];
/** @type {Stage | undefined} of the chosen world, which stays up while another episode of it loads */
let stage;
let hidden = false;
/** @type {{control?: number} | undefined} while the Go side checks where the robot is being put, with any move that the user has made since */
let placing;
/** @type {Map<string, Bounds>} by world */
const bounds = new Map();

addTwin("pane");
addTwin("reasons");
const connection = new Connection(onNews, onClose);
const playback = new Playback(show, glide);
const panes = ["", OTHER].map((prefix) => new Pane(prefix, () => playback.refresh()));
const tree = new Tree(() => playback.seek(playback.index));

const racing = () => choice.mode === "drive";
const comparing = () => runs.length > 1 && !racing();

// Requests

/** @type {(planner: string, carry?: Record<number, Pose>, byHand?: boolean) => Run} */
function newRun(planner, carry, byHand = false) {
  const { world, seed, episode } = choice, versus = planner === choice.planner ? choice.versus : choice.planner;
  const edits = editing.saved(world).applied;
  return new Run(connection, { op: "show", world, planner, versus, seed, steps: Number(choice.steps), episode, edits, carry, byHand }, onAnswer);
}

/** @param {Record<number, Pose>} [carry] where the robot is put, by step */
function restart(carry) {
  for (const run of runs) run.stop();
  placing = undefined;
  runs = [newRun(choice.planner, carry, racing())];
  if (racing() || choice.versus) runs.push(newRun(choice.versus || choice.planner, carry));
  begin();
}

function begin() {
  notify("");
  choice.show(stage);
  playback.reset();
  countFrames();
}

/**
 * Plays another planner, beside the run so far if there is one to compare with.
 * @param {string} planner
 */
function changePlanner(planner) {
  const [earlier, other] = runs, { carry } = earlier.request;
  const comparable = !racing() && earlier.frames.length > 0 && ![planner, earlier.planner].includes("explore");
  Object.assign(choice, { planner, versus: comparable ? earlier.planner : "" });
  if (!comparable) return restart(carry);
  if (other?.planner !== planner) other?.stop();
  runs = [other?.planner === planner ? other : newRun(planner, carry), earlier];
  runs[0].request.versus = earlier.planner;
  earlier.request.versus = planner;
  stage = runs[0].stage ?? stage;
  begin();
}

function stopComparing() {
  runs.pop()?.stop();
  choice.versus = "";
  choice.show(stage);
  countFrames();
}

function next() {
  if (stage?.episodes) choice.episode = (choice.episode + 1) % stage.episodes.length;
  else choice.seed = String(BigInt.asUintN(64, BigInt(choice.seed) + 1n));
  restart();
}

/**
 * Puts the robot at a pose, if it fits there. A race starts again from it, and any other episode goes on.
 * @param {Pose} pose
 */
function carry(pose) {
  const [run] = runs, now = run.at(playback.index);
  // An episode's last frame has nothing to go on from.
  const step = Math.max(0, (now?.step ?? 0) - (now?.end ? 1 : 0));
  /** @type {{control?: number}} */
  const early = {};
  placing = early;
  connection.ask({ ...run.request, op: "place", carry: { 0: pose } }, ({ error }) => {
    if (placing !== early) return;
    placing = undefined;
    if (run !== runs[0]) return;
    notify(error ?? "");
    if (error) return;
    if (racing() || step === 0) {
      restart({ 0: pose });
      if (early.control !== undefined) steer(early.control);
      return;
    }
    for (const each of runs) each.carry(step, pose);
    countFrames();
    playback.playFrom(step);
  });
}

/**
 * Moves the user's robot, or keeps the move until the robot has been put down.
 * @param {number} control
 */
function steer(control) {
  if (placing) placing.control = control;
  else runs[0].steer(control);
}

for (const pane of panes) {
  /** @type {(from: Point) => Gesture | undefined} */
  pane.floor.camera.onPress = (from) => {
    if (editing.editor) return editing.editor.press(from);
    if (!stage?.controls || !connection.open) return undefined;
    const heading = runs[0].at(playback.index)?.pose[2] ?? 0;
    pane.aim = undefined;
    return ([x, y], released) => {
      const dragged = Math.hypot(x - from[0], y - from[1]) * pane.floor.scale > CLICK;
      pane.aim = [...from, dragged ? Math.atan2(y - from[1], x - from[0]) : heading];
      playback.refresh();
      if (released) carry(pane.aim);
    };
  };
}

function edit() {
  if (!stage?.original) return;
  for (const run of runs) run.stop();
  choice.mode = "edit";
  choice.show(stage);
  playback.seek(0);
  editing.open(choice.world, stage);
}

// Answers

/** @param {Message} message */
function onNews({ menu, bounds: latest }) {
  if (latest) bounds.set(latest.world, latest);
  if (menu) {
    choice = new Choice(menu);
    editing = new Editing(panes[0].floor, connection, menu, () => playback.refresh());
    restart();
    notify(choice.faults.join(" "));
  }
  playback.refresh();
}

/** @type {(run: Run, message: Message) => void} */
function onAnswer(run, message) {
  if (message.stage) setStage(run, message.stage);
  const frame = message.frame ?? message.preview;
  if (frame) for (const pane of panes) pane.include(frame);
  if (message.folder) followFolder(run, message);
  if (message.error && !stage && choice.episode) {
    // The address names an episode that the trace no longer has.
    choice.episode = 0;
    restart();
  }
  if (message.error) notify(message.error);
  if (message.frame && stage?.following) return followRobot(run);
  countFrames();
  if (!racing() || !message.frame || run !== runs[0]) return;
  // The planner's robot moves when the user's does, and at the end goes on alone.
  if (message.frame.end) playback.playFrom(message.frame.step);
  else playback.seek(message.frame.step);
}

/** @type {(run: Run, latest: Stage) => void} */
function setStage(run, latest) {
  if (run !== runs[0]) {
    if (comparing()) choice.versus = latest.planner;
    return choice.show(stage);
  }
  const { scene } = latest, sameDrawing = scene.kind === "drawing" && stage;
  stage = latest;
  if (stage.planners) choice.planner = stage.planner;
  if (stage.warning) notify(stage.warning);
  if (!sameDrawing) for (const pane of panes) pane.setScene(scene);
  $("pad").replaceChildren(...(stage.controls ?? []).map(({ sign, label, keys }, i) =>
    Object.assign(html("button", { title: label, "aria-label": label }, sign, html("kbd", {}, keys[0].slice(-1))), { onclick: () => steer(i) })));
  if (choice.mode === "edit" && !stage.original) choice.mode = "";
  choice.show(stage);
  if (choice.mode === "edit") edit();
}

/**
 * Shows a folder, and asks again while its sweep is incomplete, the more rarely the longer an answer takes.
 * @type {(run: Run, message: Message) => void}
 */
function followFolder(run, { folder }) {
  run.folder = true;
  showResults(folder);
  if (!folder.missing) return;
  setTimeout(() => {
    if (run === runs[0] && connection.open) runs = [Object.assign(newRun(choice.planner), { folder: true })];
  }, Math.max(1000, 10 * (performance.now() - run.began)));
}

/**
 * Shows a real robot's newest frame, unless the user has gone back to an earlier one.
 * @param {Run} run
 */
function followRobot(run) {
  const atNewest = playback.playing || playback.index >= playback.count - 1, earlier = playback.index - run.trim();
  countFrames();
  playback.seek(atNewest ? Infinity : earlier);
}

function countFrames() {
  const counted = racing() && !runs[0].frames.at(-1)?.end ? runs.slice(0, 1) : runs;
  playback.setCount(Math.max(0, ...counted.map((run) => run.frames.length)), runs.every((run) => run.complete));
}

/** @param {string} reason */
function onClose(reason) {
  notify(reason || "The viewer has stopped. What has arrived can still be played.");
  for (const run of runs) run.stop();
  if (choice) countFrames();
}

// Drawing

function show() {
  if (!choice) return;
  const [run, other] = runs, { index } = playback, frame = run.at(index), kind = stage?.scene.kind;
  $("choices").disabled = Boolean(editing.editor) || !connection.open;
  for (const id of ["next", "explore", "drive", "edit"]) $(id).disabled = !connection.open;
  if (run.folder) return showWhen(["folder"]);
  const modes = {
    [kind]: stage, staged: stage, trace: stage?.episodes, live: stage?.planners, following: stage?.following, floor: stage && kind !== "model",
    named: kind === "model" || kind === "drawing", mapping: kind === "maze" && !stage.learned && !comparing(), solved: stage?.solved,
    driving: racing(), comparing: comparing() && !editing.editor, editing: editing.editor, mapped: stage?.mapped, complete: playback.complete, shown: frame,
    searched: run.frames[0]?.searched, graph: frame?.graph ?? run.at(index - 1)?.graph, estimated: frame?.estimate && !frame.pose,
    beams: run.at(0)?.beams, way: frame?.way, unmapped: frame?.unmapped,
  };
  showWhen(["episode", ...Object.keys(modes).filter((mode) => modes[mode])]);
  $("hide").ariaPressed = hidden;
  $("drive").ariaPressed = racing();
  $("explore").ariaPressed = choice.planner === "explore";
  showStatus(run, frame);
  if (editing.editor) return editing.draw();
  if (!stage) return;

  const { scene } = stage, past = run.upTo(index);
  panes[0].show(run, scene, index, hidden);
  showFigures(scene, frame, run.frames[index - 1], believed(past).at(-1));
  say("meaning", explainValues(scene, stage.planner, frame));
  tree.show(run, index, playback.playing);
  if (modes.graph) showGraph(modes.graph);
  if (modes.solved) showBounds(bounds.get(choice.world));
  if (modes.driving) say("race", raceNote(run, other, scene));
  if (modes.comparing) showComparison(run, other);
  if (modes.mapping) {
    showMapping(scene, past);
    showCourse($("hits"), (f) => recentHits(run.frames, f.step), run.frames, [], index);
  } else {
    showCourse($("rewards"), (f) => f.total, run.frames, other?.frames.slice(0, playback.count) ?? [], index);
  }
}

/** @type {(run: Run, other: Run) => void} */
function showComparison(run, other) {
  panes[1].show(other, stage.scene, playback.index, hidden);
  const { step, text } = parting(run, other);
  say("parting", text);
  Object.assign($("to-parting"), { hidden: step === undefined, onclick: () => playback.seek(step) });
}

/** @type {(run: Run, frame: Frame | undefined) => void} */
function showStatus(run, frame) {
  const preparing = !run.frames.length && !run.complete, name = baseName(run.request.world);
  const waiting = !racing() && !stage?.following && !playback.complete && playback.index === playback.count - 1 && !frame?.end;
  const carried = Object.keys(run.request.carry ?? {}).findLast((step) => step > 0 && step <= playback.index);
  const details = [stage?.following && frame?.state, stage?.learned && "on the map that it has learned", run.request.edits && "edited", carried && `carried off at step ${carried}`];
  let [text, style] = [stage?.title ?? [name, ...details.filter(Boolean)].join(", "), waiting ? "busy" : ""];
  if (editing.editor) [text, style] = [`Editing ${name}`, ""];
  else if (!stage) [text, style] = preparing ? [`Opening ${name}`, "busy"] : [`${name} did not open`, "failed"];
  else if (preparing && !stage.following) [text, style] = [stage.episodes ? "Reading the trace" : "Preparing the planner", "busy"];
  else if (frame?.end && !comparing()) [text, style] = [`${outcome(frame.end, stage.scene.kind)} after ${steps(frame.step)}`, frame.end];
  say("status", text);
  $("status").className = style;
  say("clock", preparing && !editing.editor ? `${Math.floor((performance.now() - run.began) / 1000)} s` : "");
}
setInterval(() => $("clock").textContent && playback.refresh(), 250);

/** @param {number} progress */
function glide(progress) {
  if (!stage || stage.scene.kind === "model") return;
  if (editing.editor) return panes[0].floor.drawBeliefs(undefined, undefined, 1);
  panes[0].glide(runs[0], racing() ? runs[1] : undefined, playback.index, progress, hidden);
  if (comparing()) panes[1].glide(runs[1], undefined, playback.index, progress, hidden);
}

// Controls

$("world").onchange = () => {
  Object.assign(choice, { world: $("world").value, versus: "", mode: "", episode: 0 });
  stage = undefined;
  restart();
};
$("planner").onchange = () => changePlanner($("planner").value);
$("explore").onclick = () => changePlanner(choice.planner === "explore" ? "auto" : "explore");
for (const key of ["seed", "steps"]) {
  $(key).onchange = () => {
    const fault = choice.take(key);
    if (fault) notify(fault);
    else restart(key === "steps" ? runs[0].request.carry : undefined);
  };
}
$("episode").onchange = () => {
  choice.episode = $("episode").selectedIndex;
  restart();
};
$("next").onclick = next;
$("stop-comparing").onclick = stopComparing;
$("hide").onclick = () => {
  hidden = !hidden;
  playback.refresh();
};
$("drive").onclick = () => {
  const start = runs[0].request.carry?.[0];
  Object.assign(choice, { mode: racing() ? "" : "drive", versus: "" });
  restart(start && { 0: start });
};
$("edit").onclick = edit;
$("finish").onclick = () => {
  editing.finish();
  choice.mode = "";
  restart();
};
for (const [id, factor] of [["zoom-in", 1.5], ["zoom-out", 1 / 1.5]]) $(id).onclick = () => panes.forEach((pane) => pane.floor.camera.zoomBy(factor));
$("zoom-all").onclick = () => panes.forEach((pane) => pane.floor.camera.reset());
addEventListener("resize", () => playback.refresh());

// The second click of a double click must not go to a button that has just come under the pointer.
let clicked;
$("commands").addEventListener("click", (e) => {
  if (e.detail > 1 && e.target !== clicked) e.stopPropagation();
  else clicked = e.target;
}, true);

/** @type {Record<string, () => void>} */
const keys = {
  " ": () => playback.toggle(),
  arrowleft: () => playback.seek(playback.index - 1),
  arrowright: () => playback.seek(playback.index + 1),
  ",": () => playback.seek(playback.index - 1),
  ".": () => playback.seek(playback.index + 1),
  pageup: () => playback.seek(playback.index - 10),
  pagedown: () => playback.seek(playback.index + 10),
  home: () => playback.seek(0),
  end: () => playback.seek(Infinity),
  "-": () => playback.changeSpeed(-1),
  "+": () => playback.changeSpeed(1),
  "=": () => playback.changeSpeed(1),
  h: () => $("hide").click(),
  m: () => $("drive").hidden || $("drive").click(),
  n: () => $("next").click(),
};

onKeys((e) => {
  const key = e.key.toLowerCase(), command = e.ctrlKey || e.metaKey, editor = editing?.editor;
  if (editor && command && (key === "z" || key === "y")) return () => (key === "y" || e.shiftKey ? editor.redo() : editor.undo());
  if (editor || !stage || command || e.altKey) return undefined;
  const control = racing() && (placing || !runs[0].complete) ? (stage.controls?.findIndex((c) => c.keys.includes(e.code)) ?? -1) : -1;
  if (control >= 0) return () => steer(control);
  return Object.hasOwn(keys, key) ? keys[key] : undefined;
});
