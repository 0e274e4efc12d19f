// First-person flight: W A S D R F, pointer lock where the browser grants it, and the key HUD.
import { button } from "../controls/inputs";
import { el } from "../host/dom";
import type { Stage } from "./stage";

const SPEED = 14; // units a second, from the home distance
const LONGEST_STEP = 0.033; // seconds
const MOVES: Record<string, [number, number, number]> = {
  KeyW: [0, 0, 1],
  KeyA: [-1, 0, 0],
  KeyS: [0, 0, -1],
  KeyD: [1, 0, 0],
  KeyR: [0, 1, 0],
  KeyF: [0, -1, 0],
};

export class Flight {
  readonly button = button("Fly", () => this.set(!this.on), "Look with the mouse, move with W A S D R F");
  readonly hud: HTMLElement;
  private readonly held = new Set<string>();
  private readonly caps = new Map<string, HTMLElement>();
  private readonly rate = el("span", { className: "mono muted rate" });

  constructor(private readonly stage: Stage) {
    const { canvas, host } = stage;
    for (const code of [...Object.keys(MOVES), "Escape"]) {
      this.caps.set(code, el("kbd", {}, code === "Escape" ? "Esc" : code.slice(3)));
    }
    this.hud = el("div", { className: "hud", ariaHidden: "true" }, ...this.caps.values(), this.rate);
    this.button.ariaPressed = "false";
    stage.onKey("keydown", (event) => this.press(event.code, !event.ctrlKey && !event.metaKey));
    stage.onKey("keyup", (event) => this.press(event.code, false));
    const letGo = () => {
      for (const code of this.held) this.press(code, false);
    };
    canvas.addEventListener("blur", letGo);
    for (const type of ["blur", "focusin"]) addEventListener(type, letGo, { signal: host.signal });
    // The browser takes Escape for itself while the pointer is locked.
    const unlocked = () => stage.gestures.locked || this.set(false);
    document.addEventListener("pointerlockchange", unlocked, { signal: host.signal });
  }

  get on(): boolean {
    return this.stage.gestures.looking;
  }

  set(on: boolean): void {
    this.stage.gestures.looking = on;
    this.button.ariaPressed = String(on);
    if (on) this.lock();
    else if (this.stage.gestures.locked) document.exitPointerLock();
    this.stage.invalidate();
  }

  /** A frame or a phone may refuse the lock. Dragging then looks around. */
  lock(): void {
    this.stage.canvas.focus();
    this.stage.canvas.requestPointerLock?.()?.catch(() => {});
  }

  /** True while a key is held. */
  step(seconds: number): boolean {
    const { rig, stats } = this.stage;
    const readout = `${stats.perSecond ? stats.perSecond.toFixed(0) : "–"} fps`;
    if (readout !== this.rate.textContent) this.rate.textContent = readout;
    const moves = [...this.held].filter((code) => code in MOVES);
    const pace = Math.sqrt(rig.pose.distance / rig.home.distance); // slower when zoomed in
    const length = SPEED * pace * Math.min(seconds, LONGEST_STEP);
    for (const [right, up, forward] of moves.map((code) => MOVES[code])) {
      rig.walk(right * length, up * length, forward * length);
    }
    if (moves.length) this.stage.moved();
    return moves.length > 0;
  }

  private press(code: string, down: boolean): void {
    if (!this.caps.has(code)) return;
    if (down) this.held.add(code);
    else this.held.delete(code);
    this.caps.get(code)?.classList.toggle("held", down);
    this.stage.invalidate();
  }
}
