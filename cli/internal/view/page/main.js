// Asks the Go side for what the user chooses, and shows the answers.

/** @import {Bounds, Frame, Menu, Message, Plan, Point, Pose, Stage} from "./types.js" */
/** @import {Gesture} from "./floor.js" */
import { $, html, say, showWhen } from "./dom.js";
import { Editor } from "./editor.js";
import { Floor } from "./floor.js";
import { showBounds, showCourse, showFigures, showFolder, showLesson, showStates, showValues } from "./panels.js";
import { Playback } from "./playback.js";
import { baseName, fixed, outcome } from "./words.js";

/** What the user has chosen, besides the fields at the top. */
const chosen = {
  /** @type {Map<string, Plan>} the edited rooms, by world */
  plans: new Map(),
  /** @type {Pose | undefined} */
  start: undefined,
  byHand: false,
  hidden: false,
};

/** What has come of the latest request. */
const episode = {
  id: 0,
  began: 0,
  /** The world of the stage, which stays up while another loads. */
  world: "",
  /** @type {Stage | undefined} */
  stage: undefined,
  /** @type {Frame | undefined} */
  preview: undefined,
  /** @type {Frame[]} */
  frames: [],
  /** @type {Frame[]} */
  rivals: [],
};

/** @type {Map<string, Bounds>} by world */
const bounds = new Map();
/** @type {Editor | undefined} */
let editor;
/** @type {Pose | undefined} where the robot is being placed */
let aim;
/** Whether the editor is to open once the stage has come. */
let reverting = false;

const socket = new WebSocket(`ws://${location.host}/socket`);
const playback = new Playback(show, glide);
const floor = new Floor($("floor"), () => playback.refresh());

// Requests

/** @param {"show" | "check"} op */
function request(op) {
  if (socket.readyState !== WebSocket.OPEN) return;
  const world = $("world").value;
  socket.send(JSON.stringify({
    id: ++episode.id, op, world, planner: $("planner").value, seed: $("seed").value, steps: Math.trunc($("steps").value),
    episode: Math.max(0, $("episode").selectedIndex), plan: editor?.changed ? editor.plan : chosen.plans.get(world), start: chosen.start, byHand: chosen.byHand,
  }));
}

function restart() {
  if (socket.readyState !== WebSocket.OPEN || !$("steps").reportValidity()) return;
  if (editor?.changed) chosen.plans.set($("world").value, editor.plan);
  editor = undefined;
  Object.assign(episode, { began: performance.now(), preview: undefined, frames: [], rivals: [] });
  notify("");
  playback.reset();
  request("show");
}

function next() {
  if (episode.stage?.episodes) $("episode").selectedIndex = ($("episode").selectedIndex + 1) % $("episode").length;
  else $("seed").value = /^\d+$/.test($("seed").value) ? BigInt($("seed").value) + 1n : 1;
  chosen.start = undefined;
  restart();
}

/** @param {number} control */
function steer(control) {
  if (!playback.complete) socket.send(JSON.stringify({ op: "steer", control }));
}

/** @type {(from: Point) => Gesture | undefined} */
floor.onPress = (from) => {
  if (editor) return editor.press(from);
  if (!episode.stage?.controls || $("drive").disabled) return undefined;
  const heading = current()?.pose[2] ?? 0;
  return ([x, y], released) => {
    const dragged = Math.hypot(x - from[0], y - from[1]) * floor.scale > 8;
    aim = [...from, dragged ? Math.atan2(y - from[1], x - from[0]) : heading];
    playback.refresh();
    if (!released) return;
    chosen.start = aim;
    restart();
  };
};
$("floor").addEventListener("lostpointercapture", () => (aim = undefined));

// Editing

function edit() {
  if (!episode.stage) return;
  chosen.start = undefined;
  chosen.byHand = false;
  floor.setScene(episode.stage.scene, 0.15);
  editor = new Editor(floor, episode.stage.mapped ?? false, check);
  playback.seek(0);
  pickTool($("tools").firstElementChild);
  check();
}

/** Asks whether the plan is a room. Until that is answered it can be neither run nor saved. */
function check() {
  $("finish").disabled = $("download").disabled = true;
  playback.refresh();
  request("check");
}

/** @param {HTMLButtonElement} picked */
function pickTool(picked) {
  for (const button of $("tools").children) button.ariaPressed = button === picked;
  say("tool-hint", picked.dataset.hint ?? "");
  if (editor) editor.tool = picked.value;
}

function revert() {
  editor = undefined;
  reverting = true;
  chosen.plans.delete($("world").value);
  restart();
}

function download() {
  const href = URL.createObjectURL(new Blob([$("room-file").textContent], { type: "application/yaml" }));
  html("a", { href, download: `${baseName($("world").value).replace(/\.[^.]*$/, "")}-edited.yaml` }).click();
  URL.revokeObjectURL(href);
}

// Answers

/** @param {string} text */
function notify(text) {
  $("notice").hidden = !text;
  say("notice", text);
}

/** @type {(id: string, values: string[], selected: string) => void} */
function setOptions(id, values, selected) {
  $(id).replaceChildren(...values.map((value) => new Option(baseName(value), value, false, value === selected)));
}

/** @param {Menu} menu */
function begin(menu) {
  setOptions("world", menu.worlds, menu.world);
  setOptions("planner", [menu.planner], menu.planner);
  $("seed").value = menu.seed;
  Object.assign($("steps"), { value: menu.steps || "", max: menu.maxSteps });
  restart();
}

/** @param {Stage} stage */
function setStage(stage) {
  Object.assign(episode, { stage, world: $("world").value });
  document.title = `${baseName($("world").value)} · reckon`;
  if (stage.planners) setOptions("planner", stage.planners, stage.planner);
  if (stage.warning) notify(stage.warning);
  if (stage.episodes) {
    const selectedIndex = Math.max(0, $("episode").selectedIndex);
    $("episode").replaceChildren(...stage.episodes.map((e) => new Option(`${e.index}: ${outcome(e.end).toLowerCase()}, ${e.steps} steps, ${fixed(e.total, 1)}`)));
    $("episode").selectedIndex = selectedIndex;
  }
  $("steps").placeholder = stage.steps ?? "";
  $("pad").replaceChildren(...(stage.controls ?? []).map(({ sign, label, keys }, i) =>
    Object.assign(html("button", { title: label, "aria-label": label }, sign, html("kbd", {}, keys[0].slice(-1))), { onclick: () => steer(i) })));
  if (stage.scene.kind !== "model") floor.setScene(stage.scene);
  if (reverting) edit();
  reverting = false;
}

/** @param {string} error */
function fail(error) {
  // The robot may not fit where it was put, and then the episode goes on without that.
  if (chosen.start && !current()) {
    chosen.start = undefined;
    restart();
  } else {
    playback.complete = true;
  }
  notify(error[0].toUpperCase() + error.slice(1));
}

/** @param {MessageEvent} event */
socket.onmessage = ({ data }) => {
  /** @type {Message} */
  const m = JSON.parse(data);
  if (m.id !== 0 && m.id !== episode.id) return;
  if (m.menu) begin(m.menu);
  if (m.bounds) bounds.set(m.bounds.world, m.bounds);
  if (m.stage) setStage(m.stage);
  if (m.preview) episode.preview = m.preview;
  if (m.rival) episode.rivals.push(m.rival);
  if (m.frame) {
    episode.frames.push(m.frame);
    playback.add();
    if (chosen.byHand) playback.seek(m.frame.step);
  }
  if (m.folder) {
    episode.stage = undefined;
    showWhen(["folder"]);
    showFolder(m.folder);
  }
  if (m.roomFile) {
    say("room-file", m.roomFile);
    notify("");
    $("finish").disabled = $("download").disabled = false;
  }
  if (m.done) playback.complete = true;
  if (m.error) fail(m.error);
  playback.refresh();
};

/** @param {CloseEvent} event */
socket.onclose = ({ reason }) => {
  notify(reason || "The viewer has stopped. What has arrived can still be played.");
  playback.complete = true;
  playback.refresh();
};

// A page that is kept for the Back button would keep its work going.
addEventListener("pagehide", () => socket.close());
addEventListener("pageshow", (e) => e.persisted && location.reload());

// Drawing

/** @returns {Frame | undefined} */
const current = () => episode.frames[playback.index] ?? episode.preview;

function show() {
  const { stage, frames, rivals } = episode, { index } = playback, frame = current();
  if (!stage) return;
  const { scene } = stage, past = frames.length ? frames.slice(0, index + 1) : [episode.preview ?? []].flat();
  const modes = { driving: chosen.byHand, editing: editor, mapped: stage.mapped, complete: playback.complete, shown: frame };
  showWhen(["episode", scene.kind, stage.episodes ? "trace" : "live", ...Object.entries(modes).filter(([, on]) => on).map(([mode]) => mode)]);
  $("choices").disabled = Boolean(editor);
  $("edit").disabled = $("drive").disabled = episode.world !== $("world").value;
  $("hide").ariaPressed = chosen.hidden;
  $("drive").ariaPressed = chosen.byHand;
  showStatus(stage, frame);
  if (editor) return editor.draw();
  showFigures(scene, frame, frames[index - 1]);
  showValues(frame);
  if (chosen.byHand) say("race", race(frames.at(-1), rivals.at(-1)));
  if (scene.kind === "maze") {
    showLesson(scene, past);
    showCourse($("hits"), (f) => f.lesson?.hits ?? 0, frames, [], index);
  } else {
    showCourse($("rewards"), (f) => f.total, frames, rivals, index);
  }
  if (scene.kind === "model") {
    showStates(past, chosen.hidden);
    showBounds(bounds.get($("world").value));
  }
}

/** @type {(stage: Stage, frame: Frame | undefined) => void} */
function showStatus(stage, frame) {
  const preparing = !episode.frames.length && !playback.complete;
  const waiting = !chosen.byHand && !playback.complete && playback.index === playback.count - 1 && !frame?.end;
  const world = $("world").value;
  let [text, style] = [stage.title ?? `${baseName(world)}${chosen.plans.has(world) ? ", edited" : ""}`, waiting ? "busy" : ""];
  if (editor) [text, style] = [`Editing ${baseName(world)}`, ""];
  else if (preparing) [text, style] = [stage.episodes ? "Reading the trace" : "Preparing the planner", "busy"];
  else if (frame?.end) [text, style] = [`${outcome(frame.end)} after ${frame.step} ${frame.step === 1 ? "step" : "steps"}`, frame.end];
  say("status", text);
  $("status").className = style;
  say("clock", preparing && !editor ? `${Math.floor((performance.now() - episode.began) / 1000)} s` : "");
}
setInterval(() => $("clock").textContent && playback.refresh(), 250);

/** @type {(user: Frame | undefined, rival: Frame | undefined) => string} */
function race(user, rival) {
  if (!rival?.end) return "The planner is driving from the same start.";
  const score = `${outcome(rival.end)} after ${rival.step} steps, the planner has ${fixed(rival.total, 2)}.`;
  if (!user?.end) return score;
  const lead = user.total - rival.total;
  return `${score} ${Math.abs(lead) < 1e-9 ? "It is a draw." : lead > 0 ? "You win." : "It wins."}`;
}

/** @param {number} progress */
function glide(progress) {
  const { stage, frames, rivals } = episode, { index } = playback;
  if (!stage || stage.scene.kind === "model") return;
  if (editor) return floor.drawBeliefs(undefined, undefined, 1);
  /** @type {(list: Frame[]) => Pose[]} the path so far, whose last step is under way */
  const path = (list) => {
    const poses = list.slice(0, index + 1).map((f) => f.pose), [from, to] = [poses[index - 1], poses[index]];
    if (from && to) {
      const turn = Math.atan2(Math.sin(to[2] - from[2]), Math.cos(to[2] - from[2]));
      poses[index] = [from[0] + (to[0] - from[0]) * progress, from[1] + (to[1] - from[1]) * progress, from[2] + turn * Math.min(1, 3 * progress)];
    }
    return poses;
  };
  floor.drawBeliefs(frames[index - 1]?.belief, current()?.belief, progress);
  if (aim) floor.drawRobots([{ poses: [aim] }]);
  else floor.drawRobots(chosen.hidden ? [] : [{ poses: path(rivals), rival: true }, { poses: path(frames.length ? frames : [episode.preview ?? []].flat()) }]);
}

// Controls

$("world").onchange = () => {
  Object.assign(chosen, { start: undefined, byHand: false });
  restart();
};
$("planner").onchange = $("steps").onchange = $("episode").onchange = $("finish").onclick = restart;
$("seed").onchange = () => {
  chosen.start = undefined;
  restart();
};
$("next").onclick = next;
$("hide").onclick = () => {
  chosen.hidden = !chosen.hidden;
  playback.refresh();
};
$("drive").onclick = () => {
  chosen.byHand = !chosen.byHand;
  restart();
};
$("edit").onclick = edit;
$("undo").onclick = () => editor?.undo();
$("revert").onclick = revert;
$("download").onclick = download;
for (const button of $("tools").children) button.onclick = () => pickTool(button);
addEventListener("resize", () => playback.refresh());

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
  n: next,
};

addEventListener("keydown", (e) => {
  const target = /** @type {Element} */ (e.target), key = e.key.toLowerCase(), command = e.ctrlKey || e.metaKey;
  if (editor && command && key === "z") return editor.undo();
  if (editor || !episode.stage || command || e.altKey || target.matches(`select, [type=number]${key === " " ? ", button" : ""}`)) return;
  const control = chosen.byHand ? (episode.stage.controls?.findIndex((c) => c.keys.includes(e.code)) ?? -1) : -1;
  if (control >= 0) steer(control);
  else if (Object.hasOwn(keys, key)) keys[key]();
  else return;
  e.preventDefault();
});
