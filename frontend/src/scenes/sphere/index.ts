// Thought Sphere: a surface that reaches toward the tokens that the model may say next.
import { toggle } from "../../controls/inputs";
import { key, marker, scale, stroke } from "../../controls/legend";
import type { Scrubber } from "../../controls/scrubber";
import { type Child, el, fill } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import { EXAGGERATION, EXAGGERATIONS, type SphereData, type SphereFrames } from "../../python";
import { percent, responseChances, sameRules } from "../generation/data";
import { Desk, deskCss, type Pane } from "../generation/desk";
import { remark } from "../generation/parts";
import { near } from "../generation/steering";
import { chart } from "./chart";
import { framing } from "./framing";
import { SpherePicture } from "./picture";
import { heightColours } from "./surface";

export const hasTokens = true;
export const css = `${deskCss} .desk .quality { margin-top: 10px }`;
export const create = (host: Host): Scene<SphereData> => new SphereDesk(host);

class SphereDesk extends Desk<SphereData, SpherePicture> {
  private readonly exaggeration: Scrubber;
  private readonly layer: Scrubber;
  private readonly heights = el("div");
  private readonly arrowSwitch: HTMLElement;
  private arrows: boolean;
  private faced = "";

  constructor(host: Host) {
    super(host);
    const format = (value: number) => (value === 1 ? "none" : value.toFixed(1));
    this.exaggeration = this.scrubber("exaggeration", {
      label: "Exaggeration",
      min: EXAGGERATIONS[0],
      max: EXAGGERATIONS[1],
      step: 0.1,
      value: EXAGGERATION,
      format,
    });
    // Its value stays in the address even at the last layer, as that is what has the others computed.
    const onRelease = (layer: number) => host.remember({ layer });
    this.layer = this.scrubber("layer", {
      label: "Layer",
      min: 0,
      max: 0,
      value: 999,
      playRate: 3,
      onRelease,
    });
    this.arrows = host.text("arrows") !== "off";
    const arrows = toggle("Arrows to where likely tokens lead", this.arrows, (on) => {
      this.arrows = on;
      host.go({ arrows: on ? null : "off" });
      this.refresh();
    });
    this.arrowSwitch = arrows.element;
    this.controls.append(this.layer.element, this.exaggeration.element, this.arrowSwitch);
    this.legend.append(
      key(marker(host.palette.faint), "Every token as dust, a few in italics"),
      key(stroke(host.palette.ink), "Where a peak leads; bolder is likelier"),
      this.heights,
      this.responseKeys,
    );
  }

  protected picture(): SpherePicture {
    return new SpherePicture(this.host);
  }

  protected ends(): Record<string, number> {
    return { ...super.ends(), layer: Math.max(...this.data.results.map(({ layers }) => layers)) };
  }

  protected get morphs(): boolean {
    return true;
  }

  protected comparing(): boolean {
    return super.comparing() && this.strengthHolds && this.layer.value === this.ends().layer;
  }

  /** What was computed for the layer and the strength that the sliders stand at, with its step there. */
  private computed(index: number, step: number): [SphereFrames, number] | undefined {
    const [own, stops] = [this.data.results[index], this.data.stops[index]];
    const atLayer = ({ layer }: SphereFrames) => layer === Math.min(this.layer.value, own.layers);
    const asGiven = this.strengthHolds || this.data.steered?.names[index] === "plain";
    if (asGiven && atLayer(own)) return [own, step];
    const stop = stops.find(
      (each) =>
        each.step === step &&
        atLayer(each.sphere) &&
        (each.strength === null ? asGiven : near(each.strength, this.strength.value)),
    );
    return stop && [stop.sphere, 0];
  }

  protected draw({ picture, rules }: Pane<SpherePicture>, index: number) {
    const [sphere, shaped] = [this.data.results[index], this.data.surfaces[index]];
    const step = Math.min(this.step.value, sphere.response_ids.length);
    const exaggeration = this.data.fixed && shaped ? shaped.exaggeration : this.exaggeration.value;
    this.exaggeration.element.hidden = this.arrowSwitch.hidden = !!this.data.fixed;
    this.layer.element.hidden = !!this.data.fixed || !(this.host.live || "layer" in this.host.view);
    if (this.layer.busy && !("layer" in this.host.view)) this.host.remember({ layer: this.layer.value }, 0);
    const computed = this.computed(index, step);
    const matches =
      computed?.[0] === sphere &&
      shaped?.step === step &&
      sameRules(shaped.sampler, rules()) &&
      shaped.exaggeration === exaggeration;
    const chances = responseChances(sphere, rules().temperature);
    const vertices = matches ? shaped.vertices : undefined;
    const [shown, row] = computed ?? [picture.look?.sphere ?? sphere, picture.look?.step ?? step];
    picture.show({
      sphere: shown,
      directions: this.data.directions[index] ?? this.data.directions[0],
      regions: this.data.regions[index] ?? this.data.regions[0],
      step: row,
      rules: rules(),
      exaggeration,
      chances,
      vertices,
      arrows: this.arrows,
    });
    if (index === 0) {
      const name = exaggeration === 1 ? "Height, to scale" : `Height h, exaggerated to h^(1/${exaggeration})`;
      const colours = heightColours(this.host);
      fill(
        this.heights,
        scale(matches && shaped.relaxed ? `${name}; relaxed` : name, colours, [
          "0",
          percent(0.5 ** exaggeration),
          "100%",
        ]),
      );
    }
    return { chances, current: !!computed };
  }

  protected refresh(): void {
    super.refresh();
    const read = JSON.stringify(this.data.results.map((_, index) => this.panes[index].picture.leaders()));
    if (read !== this.faced) this.face();
    this.faced = read;
  }

  protected describe(): Child[] {
    const { look, peaks } = this.panes[this.data.results.length - 1].picture;
    const inner = look && look.sphere.layer < look.sphere.layers;
    return [
      inner && remark(`Layer ${look.sphere.layer}, through the logit lens: a rough reading.`),
      this.data.results.length > 1 && remark("Side B:"),
      ...(look ? chart(look.sphere, look.step, peaks, look.rules) : []),
      el("p", { className: "muted quality" }, this.data.quality),
    ];
  }

  /** Turn the peaks to the viewer, aside where there is room, so that their heights show. A camera that was moved stays. */
  private face(): void {
    const peaks = this.data.results.flatMap((_, index) => this.panes[index].picture.leaders());
    const { stage } = this.panes[0].picture;
    const { clientWidth: width, clientHeight: height } = stage.element;
    const facing = framing(peaks, stage.rig.home.distance, stage.rig.fov, width / height || 1);
    for (const { picture } of this.panes) picture.stage.rig.home = { ...stage.rig.home, ...facing };
    if (this.host.view.camera) return;
    if (this.faced) stage.rig.glide(facing);
    else Object.assign(stage.rig.pose, facing);
    stage.invalidate();
  }
}
