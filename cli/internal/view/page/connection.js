// @ts-check

/** @import {Message, Request} from "./messages.js" */

/** @typedef {(message: Message) => void} Listener */

/** Connection is the tab's socket. The Go side works only on the requests that someone still listens to. */
export class Connection {
  #socket = new WebSocket(`ws://${location.host}/socket`);
  /** @type {Map<number, Listener>} by the request's id */
  #listeners = new Map();
  #lastId = 0;

  /**
   * @param {Listener} onNews is given the messages that answer no request
   * @param {(reason: string) => void} onClose
   */
  constructor(onNews, onClose) {
    this.#socket.onmessage = ({ data }) => {
      /** @type {Message} */
      const message = JSON.parse(data);
      const listener = message.id === 0 ? onNews : this.#listeners.get(message.id);
      if (message.done || message.error) this.#listeners.delete(message.id);
      listener?.(message);
    };
    this.#socket.onclose = ({ reason }) => onClose(reason);
    // A page that is kept for the Back button would keep its work going.
    addEventListener("pagehide", () => this.#socket.close());
    addEventListener("pageshow", (e) => e.persisted && location.reload());
  }

  get open() {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /**
   * Sends a request, and returns its id.
   * @param {Request} request
   * @param {Listener} listener
   */
  ask(request, listener) {
    const id = ++this.#lastId;
    this.#send({ ...request, id, keep: [...this.#listeners.keys()] });
    this.#listeners.set(id, listener);
    return id;
  }

  /**
   * Drops a request's answers. Its work ends with the next request.
   * @param {number} id
   */
  forget(id) {
    this.#listeners.delete(id);
  }

  /**
   * @param {number} id of an episode that is driven by hand
   * @param {number} control
   */
  steer(id, control) {
    this.#send({ op: "steer", id, control });
  }

  /** @param {object} request */
  #send(request) {
    if (this.open) this.#socket.send(JSON.stringify(request));
  }
}
