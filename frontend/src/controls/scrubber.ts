import { clamp, el } from "../host/dom";
import type { Host } from "../host/host";
import { button } from "./inputs";

export interface ScrubberOptions {
  label: string;
  min: number;
  max: number;
  step?: number;
  value: number;
  format?: (value: number) => string;
  /** On every movement. */
  onInput: (value: number) => void;
  /** When the hand lets go or play stops: the moment to call `host.remember`. */
  onRelease?: (value: number) => void;
  /** Units a second. Adds a play button. */
  playRate?: number;
}

const USUAL_SECONDS = 6; // for a slider with no rate of its own to play through

/** A slider that acts while it moves, which Streamlit's cannot. */
export class Scrubber {
  readonly element: HTMLElement;
  private readonly input: HTMLInputElement;
  private readonly output = el("output", { ariaHidden: "true" });
  private readonly playButton = button("▶", () => (this.frame ? this.stop() : this.play()), "Play or pause");
  private frame = 0;
  private held = false;
  private played?: () => void;

  constructor(
    private readonly host: Host,
    private readonly options: ScrubberOptions,
  ) {
    const { label, min, max, step = 1, value, playRate } = options;
    this.input = el("input", {
      type: "range",
      min: `${min}`,
      max: `${max}`,
      step: `${step}`,
      ariaLabel: label,
    });
    this.input.oninput = () => {
      this.pause();
      this.held = true;
      host.scrubbed = this;
      this.move(this.value);
    };
    this.input.onchange = this.input.onpointerup = () => {
      if (this.held) this.stop();
    };
    this.playButton.ariaLabel = `Play ${label}`;
    const parts = [playRate !== undefined && this.playButton, el("span", {}, label), this.input, this.output];
    this.element = el("div", { className: "scrubber" }, ...parts);
    this.set(value);
    host.signal.addEventListener("abort", () => this.pause());
  }

  get value(): number {
    return this.input.valueAsNumber;
  }

  /** A hand or the play button has it just now. */
  get busy(): boolean {
    return this.held || this.frame !== 0;
  }

  /** Go where the view says, unless it is busy. */
  follow(value: number, max?: number): void {
    this.set(this.busy ? this.value : value, max);
  }

  /** Leave only the name and the value, for a file that holds no other. */
  lock(locked: boolean): void {
    for (const part of [this.input, this.playButton]) part.style.visibility = locked ? "hidden" : "";
  }

  /** Move the handle without calling back. */
  set(value: number, max = Number(this.input.max)): void {
    this.input.max = `${max}`;
    this.input.value = `${value}`;
    const text = this.options.format?.(this.value) ?? this.input.value;
    this.output.textContent = this.input.ariaValueText = text;
  }

  private move(value: number): void {
    this.set(value);
    this.options.onInput(this.value);
  }

  get caption(): string {
    return `${this.options.label} ${this.output.textContent}`;
  }

  rewind(): void {
    this.pause();
    this.move(this.options.min);
  }

  /** Until it reaches the end, or is stopped. */
  play(): Promise<void> {
    this.host.scrubbed = this;
    const { min, playRate = (Number(this.input.max) - min) / USUAL_SECONDS } = this.options;
    const from = this.value >= Number(this.input.max) ? min : this.value;
    const began = performance.now();
    const tick = () => {
      const max = Number(this.input.max);
      const value = clamp(from + ((performance.now() - began) / 1000) * playRate, min, max);
      const before = this.value;
      this.set(value);
      if (this.value !== before) this.options.onInput(this.value);
      if (value < max) this.frame = requestAnimationFrame(tick);
      else this.stop();
    };
    this.playButton.textContent = "❚❚";
    this.frame = requestAnimationFrame(tick);
    return new Promise((done) => {
      this.played = done;
    });
  }

  private pause(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    this.played?.();
    this.playButton.textContent = "▶";
  }

  private stop(): void {
    this.held = false;
    this.pause();
    this.options.onRelease?.(this.value);
  }
}
