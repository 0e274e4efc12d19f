import { Scrubber } from "../../controls/scrubber";
import type { Host } from "../../host/host";

const USUAL = 10;

/** The scrubber for K. It moves along `ks`, and remembers its K even where a layout lacks it. */
export class KScrubber {
  readonly element: HTMLElement;
  private readonly scrubber: Scrubber;
  private ks = [USUAL];
  private wanted: number;

  constructor(host: Host, onInput: () => void) {
    this.wanted = host.number("k", USUAL);
    this.scrubber = new Scrubber(host, {
      label: "K",
      min: 0,
      max: 0,
      value: 0,
      format: (step) => `${this.ks[step]}`,
      onInput: (step) => {
        this.wanted = this.ks[step];
        onInput();
      },
      onRelease: () => host.remember({ k: this.wanted === USUAL ? null : this.wanted }),
    });
    this.element = this.scrubber.element;
    this.element.title = "How many neighbours count as near";
  }

  get step(): number {
    return this.scrubber.value;
  }

  offer(ks: number[]): void {
    this.ks = ks;
    this.scrubber.set(
      Math.max(
        0,
        ks.findLastIndex((k) => k <= this.wanted),
      ),
      ks.length - 1,
    );
  }
}
