// The rows' texts: fetching those that were too many to send, and showing the one under the pointer.
import { Tooltip } from "../../controls/tooltip";
import { el } from "../../host/dom";
import type { Host } from "../../host/host";
import type { Scored, ShownRow } from "../../python";
import type { ScreenPoints } from "../../stage/screen";
import type { Stage } from "../../stage/stage";

const RESTING = 120; // milliseconds, before a text is asked for
const fetched = new WeakSet<Scored>();

export class Texts {
  private data!: Scored;
  private readonly known = new Map<number, ShownRow>();
  private readonly tooltip: Tooltip;
  private hovered = -1;
  private timer = 0;

  constructor(
    private readonly host: Host,
    stage: Stage,
  ) {
    this.tooltip = new Tooltip(stage.element);
  }

  get onDemand(): boolean {
    return fetched.has(this.data);
  }

  /** Labels that were not sent are empty until they come. */
  open(data: Scored): void {
    if (data.caption !== this.data?.caption) this.known.clear();
    this.data = data;
    if (data.labels.length) return;
    fetched.add(data);
    data.labels = new Array(data.positions.length / 3).fill("");
    this.receive([...this.known.values()]);
  }

  receive(rows: ShownRow[]): void {
    for (const each of rows) {
      this.known.set(each.row, each);
      if (this.onDemand) this.data.labels[each.row] = each.label;
    }
  }

  of(row: number): ShownRow | undefined {
    return this.known.get(row);
  }

  hover(row: number, screen: ScreenPoints): void {
    const text = this.data.labels[row];
    if (row !== this.hovered) {
      clearTimeout(this.timer);
      if (text === "" && this.onDemand)
        this.timer = setTimeout(() => this.host.send({ hovered: row }), RESTING);
    }
    this.hovered = row;
    const [x, y] = screen.at(Math.max(row, 0));
    if (text && this.data.prose)
      this.tooltip.show(x, y, el("span", { className: "clamped", dir: "auto" }, text));
    else this.tooltip.hide();
  }
}
