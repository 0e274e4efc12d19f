// Vector Field: where each token on a grid over the vocabulary would lead next.
import { segmented } from "../../controls/inputs";
import { key, marker, scale, stroke } from "../../controls/legend";
import type { Scrubber } from "../../controls/scrubber";
import { type Child, el } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import { responseChances, type Shown } from "../generation/data";
import { Desk, deskCss, type Pane } from "../generation/desk";
import { chanceScale, entry, remark, title } from "../generation/parts";
import { type Field, FieldPicture, type Frame } from "./picture";

interface Data extends Shown<Field> {
  coords: Float32Array;
}

export const css = deskCss;
export const create = (host: Host): Scene<Data> => new FieldDesk(host);

class FieldDesk extends Desk<Data, FieldPicture> {
  private readonly from: Scrubber;
  private readonly to: Scrubber;
  private layers = 0;
  private full: boolean;
  private colours = new Map<number, string>();

  constructor(host: Host) {
    super(host);
    const onRelease = () => this.rememberLayers();
    this.from = this.scrubber("from", { label: "From layer", min: 0, max: 999, value: 0, onRelease });
    this.to = this.scrubber("to", { label: "To layer", min: 1, max: 999, value: 999, onRelease });
    const chosen = host.choice("arrows", ["short", "full"]);
    this.full = chosen === "full";
    const arrows = segmented("Arrows", { short: "Short arrows", full: "Full arrows" }, chosen, (value) => {
      this.full = value === "full";
      host.remember({ arrows: this.full ? value : null });
      this.refresh();
    });
    this.controls.append(this.from.element, this.to.element, arrows.element);
    const { ink, faint } = host.palette;
    this.legend.append(
      key(marker(faint), "Every token, as dust; dots are the grid"),
      key(el("span", { className: "marker" }, "○"), "Leads back to where it starts"),
      key(stroke(ink, [2, 4]), "The response’s path"),
      scale("Arrow’s probability", [`${ink}00`, ink], ["0", "25%", "100%"]),
      chanceScale(host),
    );
  }

  update(data: Data): void {
    const { layers } = data.results[0];
    this.from.set(this.from.value, layers);
    this.to.set(this.to.value === this.layers ? layers : this.to.value, layers);
    this.layers = layers;
    super.update(data);
  }

  protected refresh(): void {
    this.colour();
    super.refresh();
  }

  protected picture(): FieldPicture {
    return new FieldPicture(this.host);
  }

  protected draw({ picture, temperature: { value: temperature } }: Pane<FieldPicture>, index: number) {
    const field = this.data.results[index];
    const [from, to] = [this.frame(field, this.from), this.frame(field, this.to)];
    const chances = responseChances(field, temperature);
    const current = to !== undefined && (from !== undefined || this.from.value === 0);
    if (current) {
      picture.show({
        field,
        coords: this.data.coords,
        from,
        to,
        temperature,
        full: this.full,
        colours: this.colours,
        chances,
      });
    } else this.rememberLayers(); // which asks for the missing frames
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
        entry(field.labels[id], `${sources}`, sources / to.attractors[0][1], this.colours.get(id)),
      ),
    ];
  }

  private rememberLayers(): void {
    const [from, to] = [this.from.value, this.to.value];
    this.host.remember({
      from: from || null,
      to: to === this.layers ? null : to,
      step: this.step.value || null,
    });
  }

  private frame(field: Field, { value: layer }: Scrubber): Frame | undefined {
    const step = Math.min(this.step.value, field.response_ids.length);
    return field.frames.find((frame) => frame.step === step && frame.layer === layer);
  }

  /** The strongest attractors of both sides get colours, and keep them for as long as they stay so. */
  private colour(): void {
    const { categories } = this.host.palette;
    const attractors = this.data.results.flatMap((field) => this.frame(field, this.to)?.attractors ?? []);
    const ids = [...new Set(attractors.sort((a, b) => b[1] - a[1]).map(([id]) => id))].slice(
      0,
      categories.length,
    );
    const kept = ids.map((id) => this.colours.get(id));
    const free = categories.filter((colour) => !kept.includes(colour));
    this.colours = new Map(ids.map((id, rank) => [id, kept[rank] ?? (free.shift() as string)]));
  }
}
