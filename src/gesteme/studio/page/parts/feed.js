// A live source and its socket. Each message gets one reply, and few are ever unanswered, so nothing queues.

import { UNREACHABLE } from "./api.js";

// Two, so that one picture is being encoded while another is being tracked.
const MOST_UNANSWERED = 2;
const LONGEST_SIDE = { pixels: 480, body: 640, hands: 640 };
const CAMERA_FAULTS = {
  NotAllowedError: "The browser may not use the camera. Allow it, beside the address bar, and try again.",
  NotFoundError: "No camera was found. Plug one in, or use OSC or files.",
  NotReadableError: "The camera is busy. Close the other program that uses it, and try again.",
};

export class Feed {
  video = null;
  #socket;
  #stream;
  #unanswered = 0;
  #closed = false;
  #canvas = document.createElement("canvas");

  /** `handlers` has `onready(port)`, `onreply(reply)` and `onfail(message)`. */
  constructor(setup, camera, handlers) {
    Object.assign(this, { setup, handlers });
    this.#open(camera).catch((error) => this.#fail(CAMERA_FAULTS[error.name] ?? error.message));
  }

  send(message) {
    this.#unanswered++;
    this.#socket.send(JSON.stringify(message));
  }

  close() {
    this.#closed = true;
    this.#socket?.close();
    for (const track of this.#stream?.getTracks() ?? []) track.stop();
  }

  async #open(camera) {
    if (this.setup.source !== "osc") {
      const video = { width: 640, height: 480, frameRate: 30, ...(camera && { deviceId: { exact: camera } }) };
      this.#stream = await navigator.mediaDevices.getUserMedia({ video });
      if (this.#closed) return this.close();
      this.#stream.getTracks()[0].onended = () => this.#fail("The camera was switched off or unplugged.");
      this.video = Object.assign(document.createElement("video"), { srcObject: this.#stream, muted: true });
      await this.video.play();
    }
    if (this.#closed) return;
    this.#socket = new WebSocket(`ws://${location.host}/api/live`);
    this.#socket.onopen = () => this.send(this.setup);
    this.#socket.onmessage = (event) => this.#receive(JSON.parse(event.data));
    this.#socket.onclose = () => this.#fail(UNREACHABLE);
  }

  #receive(reply) {
    this.#unanswered--;
    if (this.#closed) return;
    if (reply.error) return this.#fail(reply.error);
    if (reply.ready) this.handlers.onready(reply.port);
    else this.handlers.onreply(reply);
    if (this.video && reply.ready) this.#capture();
    if (!this.video && !this.#unanswered) this.send({});
  }

  #capture() {
    this.video.requestVideoFrameCallback((now, { captureTime, width, height }) => {
      if (this.#closed) return;
      this.#capture();
      if (this.#unanswered >= MOST_UNANSWERED) return;
      const scale = Math.min(1, LONGEST_SIDE[this.setup.source] / Math.max(width, height));
      const canvas = Object.assign(this.#canvas, { width: width * scale, height: height * scale });
      canvas.getContext("2d", { willReadFrequently: true }).drawImage(this.video, 0, 0, canvas.width, canvas.height);
      this.send({ picture: canvas.toDataURL("image/jpeg", 0.85).split(",")[1], time: (captureTime ?? now) / 1000 });
    });
  }

  #fail(message) {
    if (this.#closed) return;
    this.close();
    this.handlers.onfail(message);
  }
}
