// The visitor's two chosen axes: one for the spectrum and the scatter's width, one for the scatter's height.
import { button } from "../../controls/inputs";
import { el, fill } from "../../host/dom";
import type { Host } from "../../host/host";
import type { FittedAxis, Placed } from "../../python";
import type { Scale } from "./figures";
import { agreementText, asTyped } from "./parts";

export interface NamedScale extends Scale {
  name: string;
  about: string;
}

export const scalesOf = ({ axes, labels, positions }: Placed): NamedScale[] =>
  axes.map((axis, column) => ({
    ...axis,
    about: agreementText(axis),
    values: labels.map((_, row) => positions[row * axes.length + column]),
  }));

/** A menu of scales, kept in the address under `key` once the visitor has used it. */
export class ScaleMenu {
  readonly element: HTMLSelectElement;

  constructor(
    private readonly host: Host,
    private readonly key: string,
    label: string,
    private readonly onChange: () => void,
  ) {
    this.element = el("select", { ariaLabel: label, onchange: () => this.choose(this.element.value) });
  }

  choose(name: string): void {
    this.host.go({ [this.key]: name });
    this.onChange();
  }

  /** List these scales and return the chosen one, or else the one at `fallback`. */
  offer(scales: NamedScale[], fallback: number): NamedScale | undefined {
    const chosen =
      scales.find(({ name }) => name === this.host.text(this.key)) ?? scales[fallback] ?? scales[0];
    const names = scales.map(({ name }) => name).sort();
    fill(
      this.element,
      ...names.map((name) => el("option", { value: name, defaultSelected: name === chosen.name }, name)),
    );
    return chosen;
  }

  /** A button that steers a model along the chosen axis. */
  steerButton(axes: () => FittedAxis[]): HTMLElement | false {
    const steer = () => {
      const { high, low, pairs } = axes().find(({ name }) => name === this.element.value) as FittedAxis;
      const [toward, away] = [0, 1].map((end) => [...new Set(pairs.map((pair) => asTyped(pair[end])))]);
      this.host.open("thought_sphere", {
        steer: JSON.stringify({ name: `${high}, not ${low}`, toward, away }),
      });
    };
    return this.host.live && Object.assign(button("Steer with this", steer), { className: "steer" });
  }

  /** Make these buttons choose the scale that each has as its value. */
  adopt(buttons: HTMLButtonElement[]): HTMLButtonElement[] {
    for (const button of buttons) {
      button.onclick = () => this.choose(button.value);
      button.classList.toggle("chosen", button.value === this.element.value);
    }
    return buttons;
  }
}
