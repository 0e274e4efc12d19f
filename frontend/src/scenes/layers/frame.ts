// The frame of the Layers page's views: one panel or two, and the controls and a readout beside them.
import { pngButton } from "../../controls/inputs";
import { Scrubber } from "../../controls/scrubber";
import { type Child, el, fill } from "../../host/dom";
import type { Host } from "../../host/host";
import { snapshot } from "../../host/snapshot";
import { type Passage, type Sides, STRENGTH } from "../../python";
import deskCss from "../generation/desk.css";
import { near, STRENGTH_SLIDER, sideName } from "../generation/steering";
import own from "./layers.css";

export const frameCss = deskCss + own;

export class Frame {
  readonly controls = el("div", { className: "controls" });
  readonly readout = el("div", { className: "readout" });
  readonly legend = el("div", { className: "keys" });
  private readonly panels = el("div", { className: "pictures" });
  private readonly strength: Scrubber;
  private computedFor: number | null = null;

  constructor(
    private readonly host: Host,
    name: string,
  ) {
    this.strength = new Scrubber(host, {
      ...STRENGTH_SLIDER,
      onInput: () => this.dim(),
      onRelease: (value) => host.remember({ strength: value === STRENGTH ? null : value }),
    });
    this.strength.lock(!host.live);
    const tools = el(
      "div",
      { className: "tools" },
      pngButton(() => snapshot(host, `ensy-${name}.png`)),
    );
    const top = el("div", { className: "top" }, this.controls, tools);
    const side = el("div", { className: "side" }, top, this.strength.element, this.readout, this.legend);
    host.root.append(el("div", { className: `desk layers ${name}` }, this.panels, side));
  }

  /** Call on every update. */
  follow({ steered }: Sides<Passage>): void {
    this.computedFor = steered?.strength ?? null;
    this.strength.element.hidden = this.computedFor === null;
    this.strength.follow(this.host.number("strength", STRENGTH));
    this.dim();
  }

  /** A panel for each result. */
  show(data: Sides<Passage>, contents: Child[]): void {
    this.host.root.classList.toggle("pair", contents.length > 1);
    const panels = contents.map((content, index) =>
      el(
        "div",
        { className: "panel" },
        el("b", { className: "which" }, sideName(data, index)),
        content,
        el("div", { className: "notes", role: "note" }, data.results[index].notes.join(" ")),
      ),
    );
    fill(this.panels, ...panels);
  }

  private dim(): void {
    const behind = this.computedFor !== null && !near(this.computedFor, this.strength.value);
    for (const part of [this.panels, this.readout]) part.classList.toggle("behind", behind);
  }
}

export const tokensOf = ({ prompt_ids, response_ids, labels }: Passage) =>
  [...prompt_ids, ...response_ids].map((id) => labels[id]);
