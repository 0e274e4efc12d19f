import { Scrubber } from "../../controls/scrubber";
import type { Host } from "../../host/host";
import { TABLE_K } from "../../python";

/** The scrubber for K. It moves along `ks`, and stands at the nearest below where a layout lacks its K. */
export class KScrubber {
  readonly element: HTMLElement;
  private readonly scrubber: Scrubber;
  private ks = [TABLE_K];

  constructor(
    private readonly host: Host,
    onInput: () => void,
  ) {
    this.scrubber = new Scrubber(host, {
      label: "K",
      min: 0,
      max: 0,
      value: 0,
      format: (step) => `${this.ks[step]}`,
      onInput,
      onRelease: (step) => host.remember({ k: this.ks[step] === TABLE_K ? null : this.ks[step] }),
    });
    this.element = this.scrubber.element;
    this.element.title = "How many neighbours count as near";
  }

  get step(): number {
    return this.scrubber.value;
  }

  offer(ks: number[]): void {
    this.ks = ks;
    const wanted = this.host.number("k", TABLE_K);
    this.scrubber.follow(
      ks.findLastIndex((k) => k <= wanted),
      ks.length - 1,
    );
  }
}
