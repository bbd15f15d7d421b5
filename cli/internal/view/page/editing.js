// @ts-check

/** @import {Point} from "./types.js" */
/** @import {Edits, Menu, Robot, Shape, Stage} from "./messages.js" */
/** @import {Connection} from "./connection.js" */
/** @import {History} from "./editor.js" */
/** @import {Floor} from "./floor.js" */
import { $, html, notify, say } from "./dom.js";
import { Editor } from "./editor.js";
import { baseName } from "./words.js";

/** @typedef {{history?: History, applied?: Edits}} Saved a room's drawing, and the edits that were last run */

/** Editing opens the editor on a room, has each change checked, and keeps every room's drawing in the browser. */
export class Editing {
  /** @type {Editor | undefined} while it is open */
  editor;
  #world = "";
  /** @type {Map<string, Saved>} by world */
  #saved = new Map();
  /** @type {Point[][]} */
  #faults = [];
  #checkId = 0;

  /**
   * @param {Floor} floor
   * @param {Connection} connection
   * @param {Menu} menu
   * @param {() => void} onChange
   */
  constructor(floor, connection, menu, onChange) {
    this.floor = floor;
    this.connection = connection;
    this.menu = menu;
    this.onChange = onChange;
    $("undo").onclick = () => this.editor?.undo();
    $("redo").onclick = () => this.editor?.redo();
    $("revert").onclick = () => this.editor?.revert();
    $("download").onclick = () => this.#download();
    for (const button of $("tools").children) button.onclick = () => this.#pickTool(button);
    /** @param {Event} e */
    $("robot").onchange = (e) => {
      const { name, value } = /** @type {HTMLInputElement} */ (e.target);
      const number = name === "beams" ? Math.round(Number(value)) : Number(value);
      this.editor?.setRobot({ [name]: name === "sensor" ? value : number });
    };
  }

  /**
   * A drawing belongs to a room as it was opened, so a file that has changed starts afresh.
   * @param {string} world
   */
  #key(world) {
    return `reckon room ${world} ${world === this.menu.world ? this.menu.digest : ""}`;
  }

  /**
   * @param {string} world
   * @returns {Saved}
   */
  saved(world) {
    try {
      return this.#saved.get(world) ?? JSON.parse(localStorage.getItem(this.#key(world)) ?? "{}");
    } catch {
      return {}; // the browser allows no storage, which #save reports
    }
  }

  /** @param {Saved} changes */
  #save(changes) {
    const saved = { ...this.saved(this.#world), ...changes };
    this.#saved.set(this.#world, saved);
    try {
      localStorage.setItem(this.#key(this.#world), JSON.stringify(saved));
      say("storage-note", "This browser keeps the drawing, and its history, over a reload.");
    } catch {
      say("storage-note", "This browser cannot keep the drawing. Download it before you reload.");
    }
  }

  /**
   * @param {string} world
   * @param {Stage} stage of a room
   */
  open(world, { scene, original }) {
    if (!original) return;
    this.#world = world;
    this.floor.camera.drawing = true;
    this.floor.setScene(scene, 0.15);
    this.editor = new Editor(this.floor, original, this.saved(world).history, () => this.#check());
    this.#pickTool($("tools").firstElementChild);
    this.#check();
  }

  /** Makes the drawing the room that is run. */
  finish() {
    this.#save({ applied: this.editor?.edits });
    this.editor = undefined;
    this.floor.camera.drawing = false;
  }

  /** Asks whether the drawing is a room. Until that is answered it can be neither run nor downloaded. */
  #check() {
    if (!this.editor) return;
    const { history, edits, robot } = this.editor;
    this.#save({ history });
    this.#showRobot(robot);
    this.#faults = [];
    $("undo").disabled = !history.earlier.length;
    $("redo").disabled = !history.later.length;
    $("revert").disabled = !edits;
    $("finish").disabled = $("download").disabled = true;
    this.onChange();
    this.connection.forget(this.#checkId);
    this.#checkId = this.connection.ask({ op: "check", world: this.#world, edits }, ({ roomFile, error, where = [] }) => {
      if (roomFile) {
        say("room-file", roomFile);
        notify("");
        $("finish").disabled = $("download").disabled = false;
      } else if (error) {
        notify(where.length ? `${error}. It is marked in red.` : error);
        this.#faults = where;
        this.onChange();
      }
    });
  }

  /** @param {Robot} robot */
  #showRobot(robot) {
    for (const [name, value] of Object.entries(robot)) $("robot").elements[name].value = value;
    $("robot").elements.beams.disabled = robot.sensor !== "lidar";
  }

  draw() {
    if (!this.editor) return;
    this.editor.faults = this.#faults.map((points) =>
      ({ kind: points.length > 1 ? "line" : "disc", color: "red", points, style: { width: 14, opacity: 0.6 } }));
    this.editor.draw();
  }

  /** @param {HTMLButtonElement} picked */
  #pickTool(picked) {
    for (const button of $("tools").children) button.ariaPressed = button === picked;
    say("tool-hint", picked.dataset.hint ?? "");
    if (this.editor) this.editor.tool = picked.value;
  }

  #download() {
    const href = URL.createObjectURL(new Blob([$("room-file").textContent], { type: "application/yaml" }));
    html("a", { href, download: `${baseName(this.#world).replace(/\.[^.]*$/, "")}-edited.yaml` }).click();
    URL.revokeObjectURL(href);
  }
}
