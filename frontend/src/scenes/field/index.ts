// Vector FieldFrames: where each token on a grid over the vocabulary would lead next.
import { segmented } from "../../controls/inputs";
import { key, marker, scale, stroke } from "../../controls/legend";
import type { Scrubber } from "../../controls/scrubber";
import { type Child, el } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { FieldData, FieldFrames, Frame } from "../../python";
import { responseChances } from "../generation/data";
import { Desk, deskCss, type Pane } from "../generation/desk";
import { entry, remark, title } from "../generation/parts";
import { FieldPicture } from "./picture";

export const hasTokens = true;
export const css = deskCss;
export const create = (host: Host): Scene<FieldData> => new FieldDesk(host);

const MARKED = 6; // of the arrows that changed most

class FieldDesk extends Desk<FieldData, FieldPicture> {
  private readonly from: Scrubber;
  private readonly to: Scrubber;
  private full: boolean;
  private colours = new Map<string, string>();

  constructor(host: Host) {
    super(host);
    const onRelease = () => host.remember({ to: this.toLayer() });
    this.from = this.scrubber("from", { label: "From layer", min: 0, max: 0, value: 0 });
    this.to = this.scrubber("to", { label: "To layer", min: 1, max: 1, value: 999, onRelease });
    const chosen = host.choice("arrows", ["short", "full"]);
    this.full = chosen === "full";
    const arrows = segmented("Arrows", { short: "Short arrows", full: "Full arrows" }, chosen, (value) => {
      this.full = value === "full";
      host.go({ arrows: this.full ? value : null });
      this.refresh();
    });
    this.controls.append(this.from.element, this.to.element, arrows.element);
    const { ink, faint } = host.palette;
    this.legend.append(
      key(marker(faint), "Every token as dust, a few in italics"),
      key(el("span", { className: "marker" }, "○"), "Leads back to where it starts"),
      scale("Arrow’s probability", [`${ink}00`, ink], ["0", "25%", "100%"]),
      this.responseKeys,
    );
    this.responseKeys.prepend(key(stroke(ink, [2, 4]), "The response’s path"));
  }

  protected ends(): Record<string, number> {
    const layers = this.deepest;
    return { ...super.ends(), from: layers, to: layers };
  }

  protected canStep(): boolean {
    return this.host.live || this.holds("step");
  }

  protected refresh(): void {
    this.colour();
    for (const name of ["from", "to", "step"] as const) this[name].lock(!this.host.live && !this.holds(name));
    super.refresh();
  }

  protected picture(): FieldPicture {
    return new FieldPicture(this.host);
  }

  protected draw({ picture, rules }: Pane<FieldPicture>, index: number) {
    const field = this.data.results[index];
    const [from, to] = [this.frame(field, this.from), this.frame(field, this.to)];
    const chances = responseChances(field, rules().temperature);
    const current = to !== undefined && (from !== undefined || this.from.value === 0);
    if (current) {
      picture.show({
        field,
        coords: this.data.coords[index] ?? this.data.coords[0],
        regions: this.data.regions[index] ?? this.data.regions[0],
        from,
        to,
        rules: rules(),
        marked: this.contrastHolds() ? (this.data.contrast?.found.changes ?? []).slice(0, MARKED) : [],
        full: this.full,
        colours: this.colours,
        chances,
      });
    } else if ([this.from, this.to, this.step].some(({ busy }) => busy)) this.askForFrames();
    return { chances, current };
  }

  protected describe({ picture: { look }, element }: Pane<FieldPicture>): Child[] {
    if (!look || element.classList.contains("outdated")) return [remark("This layer or step is on its way…")];
    const { field, to } = look;
    const total = field.source_ids.length;
    return [
      title("Attractors"),
      remark(`Of ${total} sources, how many lead most likely to each.`),
      ...to.attractors.map(([id, sources]) =>
        entry(
          field.labels[id],
          `${sources}`,
          sources / to.attractors[0][1],
          this.colours.get(field.labels[id]),
        ),
      ),
    ];
  }

  private get deepest(): number {
    return Math.max(...this.data.results.map(({ layers }) => layers));
  }

  private toLayer(): number | null {
    return this.to.value === this.deepest ? null : this.to.value;
  }

  /** Python sends the frames that the address needs, so it hears of these controls before their release. */
  private askForFrames(): void {
    this.host.remember({ from: this.from.value || null, to: this.toLayer(), step: this.step.value || null });
  }

  /** Whether there are frames for every position of this control, with the other two where they are. */
  private holds(name: "from" | "to" | "step"): boolean {
    return this.data.results.every(({ frames, layers, response_ids }) => {
      const at = (step: number, layer: number) =>
        !layer || frames.some((frame) => frame.step === step && frame.layer === Math.min(layer, layers));
      return name === "step"
        ? [0, ...response_ids].every((_, step) => at(step, this.from.value) && at(step, this.to.value))
        : Array.from({ length: layers }).every((_, below) => at(this.step.value, below + 1));
    });
  }

  private frame(field: FieldFrames, { value: layer }: Scrubber): Frame | undefined {
    const step = Math.min(this.step.value, field.response_ids.length);
    return field.frames.find((frame) => frame.step === step && frame.layer === Math.min(layer, field.layers));
  }

  /** The strongest attractors of both sides get colours, and keep them for as long as they stay so. */
  private colour(): void {
    const { categories } = this.host.palette;
    const attractors = this.data.results.flatMap((field) =>
      (this.frame(field, this.to)?.attractors ?? []).map(
        ([id, sources]) => [field.labels[id], sources] as const,
      ),
    );
    const ids = [...new Set(attractors.sort((a, b) => b[1] - a[1]).map(([id]) => id))].slice(
      0,
      categories.length,
    );
    const kept = ids.map((id) => this.colours.get(id));
    const free = categories.filter((colour) => !kept.includes(colour));
    this.colours = new Map(ids.map((id, rank) => [id, kept[rank] ?? (free.shift() as string)]));
  }
}
