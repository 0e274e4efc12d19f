// What a scene is given: a place to draw, the palette, its view from the URL, and a line back to Python.
import { clamp } from "./dom";
import { type Palette, paletteFor } from "./palette";

export type View = Record<string, string>;

export interface Scene<Data> {
  update(data: Data): void;
  dispose?(): void;
}

/** What each scenes/NAME/index.ts exports. */
export interface SceneModule<Data> {
  create(host: Host): Scene<Data>;
  css?: string;
}

export interface Link {
  live: boolean;
  report(view: View): void;
  send(event: Record<string, unknown>): void;
}

export class Host {
  readonly palette: Palette;
  readonly view: View;
  private readonly ended = new AbortController();
  private timer = 0;
  private reported: string[];

  constructor(
    readonly root: HTMLElement,
    readonly dark: boolean,
    view: View,
    private readonly link: Link,
  ) {
    this.view = { ...view };
    this.reported = Object.keys(view);
    this.palette = paletteFor(dark);
    root.style.colorScheme = dark ? "dark" : "light";
    for (const [name, colour] of Object.entries(this.palette)) {
      if (typeof colour === "string") root.style.setProperty(`--${name}`, colour);
    }
    // Streamlit reruns on R and offers to clear its cache on C, wherever the focus is.
    for (const type of ["keydown", "keyup", "keypress"])
      root.addEventListener(type, (e) => e.stopPropagation());
  }

  /** False in an exported file, where no Python listens. */
  get live(): boolean {
    return this.link.live;
  }

  /** Pass to `addEventListener` on anything outside `root`. */
  get signal(): AbortSignal {
    return this.ended.signal;
  }

  /** A number from the view, held to a range. */
  number(name: string, fallback: number, low = -Infinity, high = Infinity): number {
    const value = Number.parseFloat(this.view[name]);
    return Number.isFinite(value) ? clamp(value, low, high) : fallback;
  }

  /** One of `options` from the view; the first is the default. */
  choice<T extends string>(name: string, options: readonly T[]): T {
    return options.find((option) => option === this.view[name]) ?? options[0];
  }

  /** Put values in the URL; null takes one out. Call it on release, never while a control is moving. */
  remember(values: Record<string, string | number | null>, delay = 250): void {
    const before = JSON.stringify(this.view);
    for (const [name, value] of Object.entries(values)) {
      if (value === null) delete this.view[name];
      else this.view[name] = String(value);
    }
    if (JSON.stringify(this.view) === before) return;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.report(), delay);
  }

  /** Tell the page of a click. It gets the event once, as `scene(...).event`. */
  send(event: Record<string, unknown>): void {
    this.link.send(event);
  }

  /** Go to another page, such as `open("semantic_axes", { word })`. */
  open(page: string, query: View): void {
    this.send({ open: page, query });
  }

  private report(): void {
    if (!this.live) return;
    // Python is about to write the same address. Being there already spares the Back button an entry.
    const url = new URL(location.href);
    for (const name of this.reported) if (!(name in this.view)) url.searchParams.delete(name);
    for (const [name, value] of Object.entries(this.view)) url.searchParams.set(name, value);
    history.replaceState(history.state, "", url);
    this.reported = Object.keys(this.view);
    this.link.report({ ...this.view });
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.ended.abort();
  }
}
