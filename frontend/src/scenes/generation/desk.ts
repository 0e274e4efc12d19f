// The frame of the three views: one picture or two, the tokens under each, and the controls beside them.
import { button, pngButton } from "../../controls/inputs";
import { Scrubber, type ScrubberOptions } from "../../controls/scrubber";
import { type Child, el, fill, fixed } from "../../host/dom";
import { downloadPng } from "../../host/download";
import type { Host, Scene } from "../../host/host";
import { asText } from "../../host/tokens";
import { type Passage, type Sides, SLIDERS } from "../../python";
import type { Stage } from "../../stage/stage";
import { videoButton } from "../../stage/video";
import { CUT_TITLES, CUTS, percent, type Rules, UNCUT } from "./data";
import { chanceScale, entry, remark, Strip, title } from "./parts";
import { costs, near, STRENGTH_SLIDER, sideName } from "./steering";

export { default as deskCss } from "./desk.css";

const SAVED_ONCE = "This file holds the list only for the settings that it opens with.";
const SIDES = ["A", "B"];

/** A value's name in the address, for one side. */
export const sided = (name: string, index: number) => (index ? `${name}2` : name);

export interface Pane<Picture> {
  picture: Picture;
  element: HTMLElement;
  strip: Strip;
  name: HTMLElement;
  sliders: Scrubber[];
  /** Where its sampler's sliders stand. */
  rules(): Rules;
  lock(locked: boolean): void;
}

export abstract class Desk<Data extends Sides<Passage>, Picture extends { stage: Stage }>
  implements Scene<Data>
{
  protected data!: Data;
  protected readonly panes: Pane<Picture>[] = [];
  protected readonly step: Scrubber;
  protected readonly strength: Scrubber;
  /** A view adds its own controls to the first, and says how to read it in the second. */
  protected readonly controls = el("div", { className: "controls" });
  protected readonly legend = el("div", { className: "keys" });
  /** The part of the legend that is about the response, and shows only with one. */
  protected readonly responseKeys = el("div", { className: "response-keys" });
  private readonly readout = el("div", { className: "readout" });
  private readonly pictures = el("div", { className: "pictures" });
  private readonly costs = el("div", { className: "costs" });
  private readonly cuts = el("details", { className: "cuts" }, el("summary", {}, "Top-k, top-p, min-p"));
  private readonly scrubbers = new Map<string, Scrubber>();
  private readonly usual = new Map<string, number>();
  private pose = "";

  constructor(protected readonly host: Host) {
    const format = (step: number) => `${step}/${this.data ? this.ends().step : 0}`;
    this.step = this.scrubber("step", {
      label: "Response",
      min: 0,
      max: 0,
      value: 0,
      format,
      playRate: 1.1,
    });
    this.cuts.open = CUTS.some((name) => name in host.view || sided(name, 1) in host.view) && host.live;
    this.strength = this.scrubber("strength", STRENGTH_SLIDER);
    this.controls.append(this.strength.element, this.cuts, this.step.element);
    this.responseKeys.append(chanceScale(host));
    const side = el("div", { className: "side" }, this.controls, this.readout, this.legend);
    host.root.append(
      Object.assign(el("div", { className: "desk" }, this.pictures, this.costs, side), { desk: this }),
    );
  }

  protected abstract picture(): Picture;
  /** Draw one result. Returns its response's probabilities, and false if it does not match the controls. */
  protected abstract draw(
    pane: Pane<Picture>,
    index: number,
  ): { chances: ArrayLike<number>; current: boolean };
  protected abstract describe(pane: Pane<Picture>): Child[];

  update(data: Data): void {
    this.data = data;
    while (this.panes.length < data.results.length) this.addPane();
    for (const [index, { element, sliders, name }] of this.panes.entries()) {
      element.hidden = index >= data.results.length;
      for (const slider of sliders) slider.element.hidden = element.hidden || (index > 0 && this.oneSampler);
      name.textContent = sideName(data, index);
    }
    this.strength.element.hidden = (data.steered?.strength ?? null) === null;
    this.strength.lock(!this.host.live && !this.morphs);
    this.costs.hidden = !data.steered;
    fill(this.costs, ...costs(data.steered?.cost ?? null));
    this.cuts.hidden = !!data.fixed;
    this.host.root.classList.toggle("pair", data.results.length > 1);
    this.step.element.hidden = this.responseKeys.hidden = !data.results[0].response_ids.length;
    const ends = this.ends();
    for (const [name, scrubber] of this.scrubbers) {
      scrubber.follow(this.host.number(name, this.usual.get(name) as number), ends[name]);
    }
    // In a presentation one slider stays: the one that the view has moved.
    const main = ["strength", "layer", "to", "step"].find((name) => name in this.host.view);
    const presented = this.scrubbers.get(main ?? (data.steered ? "strength" : "temperature"));
    for (const scrubber of this.scrubbers.values())
      scrubber.element.classList.toggle("main", scrubber === presented);
    this.refresh();
  }

  /** The last value of each control whose range depends on the result. */
  protected ends(): Record<string, number> {
    return { step: Math.max(...this.data.results.map(({ response_ids }) => response_ids.length)) };
  }

  /** Whether a click on one of the response's tokens can be shown. */
  protected canStep(): boolean {
    return true;
  }

  /** Whether its sliders move the picture with no new computation. */
  protected get plays(): boolean {
    return !this.data.fixed;
  }

  /** Whether it can show other strengths than the one that it was computed for. */
  protected get morphs(): boolean {
    return false;
  }

  protected get strengthHolds(): boolean {
    return near(this.data.steered?.strength ?? this.strength.value, this.strength.value);
  }

  /** Steered beside plain, with no Compare: one set of sliders serves both sides. */
  private get oneSampler(): boolean {
    return this.host.live && !!this.data.steered && this.host.view.compare !== "true";
  }

  protected refresh(): void {
    if (this.oneSampler)
      for (const [at, slider] of this.panes[1].sliders.entries()) slider.set(this.panes[0].sliders[at].value);
    this.costs.classList.toggle("behind", !this.strengthHolds);
    for (const [index, result] of this.data.results.entries()) {
      const pane = this.panes[index];
      const { chances, current } = this.draw(pane, index);
      pane.strip.show(result, chances, this.step.value, this.canStep());
      pane.element.classList.toggle("outdated", !current || !(this.morphs || this.strengthHolds));
    }
    this.tell();
  }

  protected tell(): void {
    fill(this.readout, ...(this.comparing() ? this.changes() : this.describe(this.panes[0])));
  }

  protected comparing(): boolean {
    return this.data.results.length > 1;
  }

  /** A live control that keeps its value in the address under `name`. Its first `value` is the default. */
  protected scrubber(name: string, options: Omit<ScrubberOptions, "onInput">): Scrubber {
    const scrubber = new Scrubber(this.host, {
      onInput: () => this.refresh(),
      onRelease: (value) => this.host.remember({ [name]: value === options.value ? null : value }),
      ...options,
    });
    this.scrubbers.set(name, scrubber);
    this.usual.set(name, options.value);
    return scrubber;
  }

  private addPane(): void {
    const index = this.panes.length;
    const picture = this.picture();
    const { stage } = picture;
    const strip = new Strip(this.host, (step) => {
      this.step.set(step);
      this.host.go({ step: step || null });
      this.refresh();
    });
    const png = pngButton(() => {
      const sides = this.data.results.map((_, at) =>
        this.panes[at].picture.stage.photograph(this.caption(at)),
      );
      downloadPng(this.data.name, sides);
    });
    const home = button("Reset", () => stage.glide(stage.rig.home), "Put the camera back");
    const shown = () => this.data.results.map((_, at) => this.panes[at].picture.stage);
    const usual = () => (this.step.element.hidden ? this.panes[0].sliders[0] : this.step);
    const video = !index && this.plays && videoButton(this.host, () => this.data.name, shown, usual);
    const name = el("b", { className: "which" });
    stage.top.append(name, el("div", { className: "tools push" }, home, png, video));
    const element = el("div", { className: "pane" }, stage.element, strip.element);
    this.pictures.append(element);
    this.panes.push({ picture, element, strip, name, ...this.sampler(index) });
    this.shareCamera(stage);
  }

  private sampler(index: number): Pick<Pane<Picture>, "sliders" | "rules" | "lock"> {
    const sliders = (["temperature", ...CUTS] as const).map((name) => {
      const [value, min, max, step] = SLIDERS[name];
      const label = (name === "temperature" ? "Temperature" : CUT_TITLES[name]) + (index ? " B" : "");
      const format = (at: number) => {
        if (name === "temperature") return this.data.fixed ? `${this.data.fixed[index]}` : at.toFixed(2);
        return at === UNCUT[name] ? "off" : at.toFixed(step < 1 ? 2 : 0);
      };
      return this.scrubber(sided(name, index), { label, value, min, max, step, format });
    });
    const [temperature, top_k, top_p, min_p] = sliders;
    const lock = (locked: boolean) => {
      for (const slider of sliders) slider.lock(locked);
    };
    lock(!!this.data.fixed);
    this.cuts.before(temperature.element);
    this.cuts.append(top_k.element, top_p.element, min_p.element);
    const rules = () => ({
      temperature: temperature.value,
      top_k: top_k.value,
      top_p: top_p.value,
      min_p: min_p.value,
    });
    return { sliders, rules, lock };
  }

  private shareCamera(stage: Stage): void {
    const { pose } = Object.assign(stage.rig, { pose: this.panes[0].picture.stage.rig.pose });
    const draw = stage.onOverlay;
    stage.onOverlay = (seconds) => {
      const now = JSON.stringify(pose);
      for (const { picture } of this.panes)
        if (now !== this.pose && picture.stage !== stage) picture.stage.invalidate();
      this.pose = now;
      return draw(seconds);
    };
  }

  private caption(index: number): string {
    const { prompt_ids, response_ids, labels } = this.data.results[index];
    const read = [...prompt_ids, ...response_ids.subarray(0, this.step.value)];
    const text = asText(read.slice(-16).map((id) => labels[id])).trimStart();
    const settings = [...this.scrubbers]
      .filter(([, slider]) => !slider.element.hidden)
      .filter(([, slider]) => this.oneSampler || !this.panes[1 - index]?.sliders.includes(slider))
      .map(([, { element }]) =>
        [...element.querySelectorAll("span, output")].map((part) => part.textContent).join(" "),
      )
      .filter((setting) => !setting.endsWith(" off"));
    return `${[this.data.titles[index], this.data.steered?.names[index]].filter(Boolean).join(", ")} after “${read.length > 16 ? "…" : ""}${text}” · ${settings.join(" · ")}`;
  }

  /** Whether it was worked out for the controls as they stand. */
  protected contrastHolds(): boolean {
    const { contrast, fixed: temperatures } = this.data;
    const stands = ([name, value]: [string, number]) => near(this.scrubbers.get(name)?.value ?? 0, value);
    return (
      !!contrast && this.strengthHolds && (!!temperatures || Object.entries(contrast.view).every(stands))
    );
  }

  private changes(): Child[] {
    const { contrast, fixed: temperatures } = this.data;
    if (temperatures && !contrast)
      return this.panes.flatMap((pane, at) => [title(SIDES[at]), ...this.describe(pane).slice(1, 7)]);
    if (!contrast || !this.contrastHolds())
      return [title("What changed most"), remark(this.host.live ? "Comparing…" : SAVED_ONCE)];
    const { changes, distance, divergence, along, notes } = contrast.found;
    const lines = changes.map(({ where, token, first, second }) => {
      const value = `${fixed(100 * first, 1)} → ${fixed(100 * second, 1)}%`;
      const colour = this.host.palette.categories[second > first ? 1 : 0];
      return entry(where ? `${where} › ${token}` : token, value, Math.abs(second - first), colour);
    });
    const bits = divergence === null ? "" : ` KL divergence: ${fixed(divergence, 2)} bits.`;
    return [
      title("What changed most, A → B"),
      remark([`${percent(distance)} ${contrast.about}${bits}`, ...notes].join(" ")),
      ...lines,
      along.length > 0 && title("Moved before each response token"),
      ...along.map((moment) => entry(moment.token, percent(moment.distance), moment.distance)),
    ];
  }
}
