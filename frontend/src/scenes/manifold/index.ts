// Manifold: words or texts as a cloud to orbit and fly through, or as a flat map.
import { segmented, toggle } from "../../controls/inputs";
import { Scrubber } from "../../controls/scrubber";
import { Search } from "../../controls/search";
import { el, fill } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { ManifoldData, Scored } from "../../python";
import { Flight } from "../../stage/flight";
import { PointCloud } from "../../stage/points";
import { ScreenPoints } from "../../stage/screen";
import { Stage } from "../../stage/stage";
import { Tween } from "../../stage/tween";
import { videoButton } from "../../stage/video";
import { detailOf, naming, probe } from "../inspector/data";
import inspectorCss from "../inspector/inspector.css";
import { KScrubber } from "../inspector/k";
import { Inspector } from "../inspector/panel";
import { parcel } from "../parcel";
import { LAYERS, type Layer, type Look, legend, paint, stars } from "./colours";
import { Furniture } from "./furniture";
import manifoldCss from "./manifold.css";
import { Minimap } from "./minimap";
import { Overlay, RETICLE } from "./overlay";
import { Selection } from "./selection";
import { FLAT_HOME, HOME, Settings } from "./settings";
import { Texts } from "./texts";
import { TopicList } from "./topics";

export const css = inspectorCss + manifoldCss;
export const create = (host: Host): Scene<ManifoldData> => new Manifold(host, false);

const MORPH_SECONDS = 1.3;
const IN_3D = "Points in 3D. Arrow keys turn; W A S D R F fly.";
const IN_2D = "Points on a flat map. Arrow keys move; + and − zoom.";

export class Manifold implements Scene<ManifoldData> {
  private data!: Scored;
  private readonly look: Look = { layer: "category", step: 0, point: -1 };
  private frames: Scored[] = [];
  private stars: number[] = [];
  private depth?: Scrubber;
  private probing: boolean;
  private awaited?: string;
  private readonly positions = new Tween();
  private readonly screen = new ScreenPoints();
  private readonly legend = el("div", { className: "legend" });
  private readonly search = new Search("Find a word", (index) => this.visit(index));
  private readonly stage: Stage;
  private readonly cloud: PointCloud;
  private readonly flight: Flight;
  private readonly settings: Settings;
  private readonly furniture: Furniture;
  private readonly minimap: Minimap;
  private readonly overlay: Overlay;
  private readonly inspector: Inspector;
  private readonly k: KScrubber;
  private readonly texts: Texts;
  private readonly selection: Selection;
  private readonly topics: TopicList;
  private readonly layers;

  constructor(
    private readonly host: Host,
    flat: boolean,
  ) {
    const stage = new Stage(host, flat ? FLAT_HOME : HOME, flat ? IN_2D : IN_3D);
    this.stage = stage;
    if (flat) stage.rig.flatten();
    this.texts = new Texts(host, stage);
    const pointed = (row: number) => {
      this.screen.hovered = row;
      stage.invalidate();
    };
    const changed = () => this.show(this.data, 0);
    this.selection = new Selection(host, stage, { changed, pointed, picked: (row) => this.visit(row) });
    const picked = (topic: string) => this.selection.possible && this.selection.set({ topic, lasso: null });
    this.topics = new TopicList(host, { changed, pointed, picked });
    this.cloud = new PointCloud(stage);
    this.flight = new Flight(stage);
    this.settings = new Settings(host, stage, () => this.refresh());
    this.furniture = new Furniture(stage, this.settings);
    this.minimap = new Minimap(stage);
    this.overlay = new Overlay(stage, this.screen, this.positions);
    this.inspector = new Inspector(host, (index) => this.visit(index));
    this.k = new KScrubber(host, () => this.refresh());
    this.layers = segmented("Colour", LAYERS, this.look.layer, (layer) => this.setLayer(layer));
    this.probing = host.text("probe") !== "off";
    const probing = toggle("Probe the chosen word's neighbours", this.probing, (on) => {
      this.probing = on;
      host.go({ probe: on ? null : "off" });
      this.refresh();
    });
    this.settings.menu.lastElementChild?.append(probing.element);
    const png = stage.pngButton(() => ({ name: "manifold", caption: this.data.caption }));
    const tools = el(
      "div",
      { className: "tools push" },
      this.selection.menu,
      !flat && this.flight.button,
      this.settings.menu,
      png,
    );
    stage.top.append(this.search.element, this.layers.element, this.k.element, tools);
    stage.bottom.append(
      this.legend,
      el("div", { className: "corner push" }, this.flight.hud, this.minimap.element),
    );
    host.root.append(el("div", { className: "manifold" }, stage.element, this.inspector.element));
    Object.assign(stage.element, { manifold: this });
    this.listen();
  }

  update({ frames, layers, addable, selectable, selected }: ManifoldData): void {
    this.search.offers = (typed, isLabel) => {
      const adding =
        addable && this.host.live && !isLabel
          ? [{ title: `+ Add “${typed}”`, run: () => this.add(typed) }]
          : [];
      const selecting = this.selection.offers(typed);
      return this.data.prose || this.texts.onDemand ? [selecting, []] : [adding, selecting];
    };
    this.selection.offer(selectable);
    this.selection.receive(selected);
    this.frames = frames;
    if (layers) this.depth ??= this.layerScrubber();
    this.depth?.follow(this.host.number("depth", 0), frames.length - 1);
    this.show(frames[this.depth?.value ?? 0], MORPH_SECONDS);
  }

  private layerScrubber(): Scrubber {
    const scrubber = new Scrubber(this.host, {
      label: "Layer",
      min: 0,
      max: 0,
      value: 0,
      playRate: 1,
      onInput: (layer) => this.show(this.frames[layer], 0.9),
      onRelease: (layer) => this.host.remember({ depth: layer || null }),
    });
    const video = videoButton(
      this.host,
      () => "layers",
      () => [this.stage],
      () => scrubber,
    );
    scrubber.element.append(el("span", { className: "tools" }, video));
    scrubber.element.classList.add("layers");
    this.legend.before(scrubber.element);
    return scrubber;
  }

  private show(data: Scored, seconds: number): void {
    const before: Scored | undefined = this.data;
    this.data = data;
    this.texts.open(data);
    this.unwrap();
    this.stage.element.parentElement?.classList.toggle("prose", data.prose);
    const { target } = this.positions;
    if (target.length !== data.positions.length || target.some((value, i) => value !== data.positions[i])) {
      this.positions.to(data.positions, seconds, this.departures(before));
      this.cloud.setPositions(this.positions.values);
    }
    const [word, row] = [this.host.text("word"), this.host.number("row", -1)];
    const named = row in data.labels && (word === undefined || data.labels[row] === word);
    this.look.point = named ? row : word === undefined ? -1 : data.labels.indexOf(word);
    const newcomer = data.added.find(({ typed }) => typed === word);
    if (newcomer) this.look.point = newcomer.first;
    this.screen.hovered = -1;
    this.search.setLabels(
      this.texts.onDemand ? [] : data.labels,
      data.prose ? "Search the texts" : "Find a word",
    );
    this.k.offer(data.ks);
    this.stars = stars(data);
    const layers: Layer[] = [
      data.usualLayer,
      "category",
      "thermal",
      "kept",
      data.regionCodes ? "region" : "category",
    ];
    this.look.layer = this.host.choice("layer", layers);
    this.layers.set(this.look.layer);
    (this.layers.element.firstElementChild as HTMLElement).hidden = !data.regionCodes;
    this.refresh();
    if (newcomer && word === this.awaited) {
      this.awaited = undefined;
      this.visit(newcomer.first);
    }
  }

  /** What came apart from the cloud: texts, the selection, and a large layout's neighbours of the chosen point. */
  private unwrap(): void {
    const [{ data }, { latest }] = [this, parcel];
    if (!this.host.live || latest?.caption !== data.caption) return;
    data.detail = latest.detail ?? data.detail;
    this.selection.receive(latest.selected);
    this.texts.receive([...latest.rows, ...(latest.selected?.rows ?? [])]);
  }

  /** Python places it, and the camera then goes there. */
  private add(word: string): void {
    this.awaited = word.replaceAll("|", " ");
    const add = [this.host.view.add, this.awaited].filter(Boolean).join("|");
    this.host.go({ add, word: this.awaited, row: null });
  }

  /** Each word starts from where it is now. A newcomer starts at its own place. */
  private departures(before?: Scored): Float32Array {
    const { labels, positions } = this.data;
    const from = positions.slice();
    if (this.texts.onDemand)
      return this.positions.values.length === from.length ? this.positions.values.slice() : from;
    const rows = new Map(before?.labels.map((label, row) => [label, row]));
    for (const [i, label] of labels.entries()) {
      const row = before?.labels[i] === label ? i : rows.get(label);
      if (row !== undefined) from.set(this.positions.values.subarray(3 * row, 3 * row + 3), 3 * i);
    }
    return from;
  }

  private listen(): void {
    const { stage, flight } = this;
    const delivered = () => {
      if (!this.data) return;
      this.unwrap();
      this.refresh();
    };
    parcel.addEventListener("arrived", delivered, { signal: this.host.signal });
    stage.onStep = (seconds) => this.step(seconds);
    stage.onOverlay = (seconds) => this.draw(seconds);
    this.screen.listen(stage, (point) => (flight.on ? flight.lock() : this.select(point)));
    const keys: Record<string, () => void> = {
      t: () => this.setLayer(this.look.layer === "thermal" ? this.data.usualLayer : "thermal"),
      h: () => this.settings.set("hud", !this.settings.has("hud")),
      p: () => console.info("ENSy", this.diagnostics()),
      escape: () => this.letGo(),
    };
    stage.onKey("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.repeat) keys[event.key.toLowerCase()]?.();
    });
  }

  private letGo(): void {
    if (this.stage.gestures.tracing) this.selection.lasso.take();
    else if (this.flight.on) this.flight.set(false);
    else if (this.look.point >= 0) this.select(-1);
    else if (this.selection.asked && this.host.live) this.selection.clear();
  }

  private setLayer(layer: Layer): void {
    this.look.layer = layer;
    this.layers.set(layer);
    this.host.go({ layer: layer === this.data.usualLayer ? null : layer });
    this.refresh();
  }

  private select(point: number): void {
    if (point === this.look.point) return;
    this.look.point = point;
    if (this.flight.on)
      this.host.remember(naming(this.data, point), 250); // once the reticle rests
    else this.host.go(naming(this.data, point));
    this.refresh();
  }

  private visit(point: number): void {
    const [x, y, z] = this.positions.target.subarray(3 * point);
    const count = this.data.labels.length;
    const close = Math.min(26, this.stage.rig.flat ? 900 / Math.sqrt(count) : 160 / Math.cbrt(count));
    this.select(point);
    this.stage.glide({ x, y, z, distance: Math.min(this.stage.rig.pose.distance, close) });
    this.stage.canvas.focus({ preventScroll: true });
  }

  private refresh(): void {
    const { data, look, settings, cloud } = this;
    look.step = this.k.step;
    const detail = this.probing && detailOf(data, look.point);
    look.probing = detail ? probe(detail, look.point, data.ks[look.step]) : undefined;
    look.selected = this.selection.current;
    paint(cloud, data, look, this.host.palette);
    const count = this.filter();
    cloud.repaint();
    const filtered = count < data.labels.length && `${count} of ${data.labels.length} shown`;
    const onClass = this.selection.possible
      ? (condition: string) => this.selection.toggle(condition)
      : undefined;
    fill(this.legend, ...legend(data, look, this.host.palette, onClass), filtered && el("i", {}, filtered));
    this.inspector.show(data, look.point, look.step, {
      selection:
        this.selection.asked && (this.selection.possible || look.selected)
          ? this.selection.panel(data)
          : undefined,
      topics: data.regions.length ? this.topics.panel(data, look.layer === "region") : undefined,
      shown: this.texts.of(look.point),
    });
    this.flight.hud.hidden = !settings.has("hud");
    this.minimap.element.hidden = !settings.has("map");
    this.minimap.stale = true;
  }

  /** Hide the points outside the chosen octant, except those being probed. Returns how many are left. */
  private filter(): number {
    const { sizes } = this.cloud;
    if (this.settings.octant === "all") return sizes.length;
    const sign = this.settings.octant === "positive" ? 1 : -1;
    const probed = new Set(
      Object.values(this.look.probing ?? {}).flatMap((list) => list.map((n) => n.index)),
    );
    for (let i = 0; i < sizes.length; i++) {
      const inside = [0, 1, 2].every((axis) => sign * this.data.positions[3 * i + axis] >= 0);
      if (!inside && i !== this.look.point && !probed.has(i)) sizes[i] = 0;
    }
    return sizes.filter(Boolean).length;
  }

  private step(seconds: number): boolean {
    const morphing = this.positions.advance();
    if (morphing) this.cloud.setPositions(this.positions.values);
    this.minimap.stale ||= morphing;
    this.furniture.step();
    const start = Math.max(0, this.stage.rig.eye.length() - 8);
    this.cloud.uniforms.mist.value.set(start, this.settings.has("fog") ? 0.05 : 0);
    return (!this.stage.rig.flat && this.flight.step(seconds)) || morphing;
  }

  private draw(seconds: number): boolean {
    const { stage, overlay, settings, look } = this;
    if (!this.data) return false;
    this.screen.update(stage, this.positions.values, this.cloud.sizes);
    this.furniture.drawAxes();
    if (settings.has("trails")) overlay.trails(this.cloud.sizes);
    if (this.flight.on) this.aim();
    overlay.links(look);
    const featured = overlay.featured(this.data, look, this.screen.hovered);
    overlay.starred(this.data.labels, this.stars, this.cloud.tints, featured);
    const standBack = look.probing || this.stars.length > this.data.added.length ? 0.5 : 1;
    const strength = settings.has("labels") ? standBack * overlay.regions(this.data) : 0;
    const fading = overlay.words(this.data.labels, featured, strength, seconds);
    this.furniture.labelAxes();
    this.selection.lasso.draw();
    this.texts.hover(this.screen.hovered, this.screen);
    if (settings.has("map")) this.minimap.draw(this.positions.values, this.cloud);
    return fading;
  }

  /** In flight, the word in the reticle is chosen, and stays so until another comes into it. */
  private aim(): void {
    const [x, y] = [this.stage.width / 2, this.stage.height / 2];
    const aimed = this.screen.pick(x, y, RETICLE);
    this.overlay.ring(x, y, RETICLE, this.host.palette[aimed < 0 ? "muted" : "accent"]);
    if (aimed >= 0) this.select(aimed);
  }

  private diagnostics(): object {
    const { stage, data, look } = this;
    const buffers = Object.values(this.cloud.object.geometry.attributes);
    return {
      points: data.labels.length,
      bufferBytes: buffers.reduce((sum, buffer) => sum + buffer.array.byteLength, 0),
      drawCalls: stage.renderer.info.render.calls,
      ...stage.stats,
      labels: stage.labels.placed.length,
      inReticle: data.labels[this.screen.pick(stage.width / 2, stage.height / 2, RETICLE)],
      chosen: data.labels[look.point],
      camera: { eye: stage.rig.eye.toArray(), ...stage.rig.pose },
      gridSpacing: this.furniture.spacing,
    };
  }
}
