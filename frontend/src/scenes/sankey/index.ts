// Sankey: many sampled continuations, flowing from token to token.
import { button, segmented } from "../../controls/inputs";
import { key, stroke } from "../../controls/legend";
import type { Scrubber } from "../../controls/scrubber";
import { type Child, still } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { SankeyData } from "../../python";
import { ENDED } from "../../python";
import { percent, sameRules } from "../generation/data";
import { Desk, deskCss, type Pane } from "../generation/desk";
import { entry, oneLine, remark, title } from "../generation/parts";
import type { Order } from "./layout";
import { bandName, type Node, SankeyPicture } from "./picture";

export const hasTokens = true;
export const css = `${deskCss} .pictures { grid-auto-flow: row } .pair .tokens { height: 26px }`;
export const create = (host: Host): Scene<SankeyData> => new SankeyDesk(host);

const ORDERS = { probability: "By probability", id: "By token id" };

class SankeyDesk extends Desk<SankeyData, SankeyPicture> {
  private order: Order;
  private readonly length: Scrubber;

  constructor(host: Host) {
    super(host);
    this.order = host.choice<Order>("order", ["probability", "id"]);
    const orders = segmented("Row order", ORDERS, this.order, (order) => {
      this.order = order;
      host.go({ order: order === "id" ? order : null });
      this.refresh();
    });
    this.length = this.scrubber("length", { label: "List length", min: 1, max: 1, value: 3 });
    this.controls.append(this.length.element, orders.element);
    const { ink, accent, categories } = host.palette;
    this.legend.append(
      key(stroke(ink), "Particles that drew the token"),
      key(stroke(accent), "The model’s mean probability"),
      key(stroke(categories[0]), "Colour: a particle’s first token"),
      this.responseKeys,
    );
    this.responseKeys.prepend(key(stroke(ink, [3, 3]), "The response"));
  }

  protected ends(): Record<string, number> {
    return { ...super.ends(), length: this.data.results[0].steps };
  }

  protected get plays(): boolean {
    return false;
  }

  protected picture(): SankeyPicture {
    return new SankeyPicture(this.host, (picture, node) => this.select(picture, node));
  }

  protected draw({ picture, rules, lock }: Pane<SankeyPicture>, index: number) {
    const swarm = this.data.results[index];
    // A node is kept as side, position and token, which still mean the same when the rows have changed.
    const [side, step, token] = (this.host.text("node") ?? "").split("_").map(Number);
    const row = swarm.columns[step]?.bands.findIndex((band) => band.token === token) ?? -1;
    picture.selected = side === index && row >= 0 ? { step, row } : undefined;
    lock(!this.host.live); // each setting is another swarm
    picture.show(swarm, this.order, this.step.value, this.colours());
    return {
      chances: swarm.response_probabilities,
      current: !!this.data.fixed || sameRules(swarm.sampler, rules()),
    };
  }

  protected comparing(): boolean {
    return super.comparing() && !this.panes.some(({ picture }) => picture.selected);
  }

  protected describe(): Child[] {
    const side = this.data.results.findIndex((_, index) => this.panes[index].picture.selected);
    if (side >= 0) return this.followers(side, this.panes[side].picture.selected as Node);
    const { continuations, texts, particles } = this.data.results[0];
    const list = continuations[Math.min(this.length.value, continuations.length) - 1];
    const soFar = texts.length < particles ? ` so far, of ${particles}` : "";
    return [
      title("Commonest continuations"),
      remark(`Of ${texts.length} particles${soFar}.${still ? "" : " Click a bar for what follows it."}`),
      ...list.map(({ text, count, probability }) =>
        Object.assign(entry(oneLine(text), `${count}`, count / list[0].count), {
          title: `The model’s probability: ${percent(probability)}`,
        }),
      ),
    ];
  }

  /** The likeliest first tokens of both sides, so that a token has one colour. */
  private colours(): Map<string, string> {
    const { categories } = this.host.palette;
    const named = this.data.results
      .flatMap(({ columns, labels }) =>
        columns[0].bands.map((band) => ({ ...band, label: labels[band.token] })),
      )
      .filter(({ token }) => token >= 0)
      .sort((a, b) => b.probability - a.probability);
    const first = [...new Set(named.map(({ label }) => label))].slice(0, categories.length);
    return new Map(first.map((label, rank) => [label, categories[rank]]));
  }

  private followers(side: number, { step, row }: Node): Child[] {
    const swarm = this.data.results[side];
    const band = swarm.columns[step].bands[row];
    const append = button("Append to the prompt", () => this.host.send({ side, step, token: band.token }));
    append.className = "append";
    const rest = band.follows.reduce((left, [, count]) => left - count, band.count);
    const path = band.path_count > 0 && [
      remark(`The commonest way here, taken by ${band.path_count}:`),
      entry(oneLine(band.path), "", 1),
      this.host.live && append,
    ];
    return [
      title(`After ${bandName(band, swarm)} at position ${step + 1}`),
      remark(
        `What its ${band.count} particles drew next${band.follows.length || band.token === ENDED ? "" : ": nothing yet"}.`,
      ),
      ...band.follows.map(([id, count]) => entry(swarm.labels[id], `${count}`, count / band.count)),
      band.follows.length > 0 && rest > 0 && entry("(other)", `${rest}`, rest / band.count, "var(--faint)"),
      ...(path || []),
    ];
  }

  private select(picture: SankeyPicture, node?: Node): void {
    const side = this.panes.findIndex((pane) => pane.picture === picture);
    const token = node && this.data.results[side].columns[node.step].bands[node.row].token;
    this.host.go({ node: node ? `${side}_${node.step}_${token}` : null });
    this.refresh();
  }
}
