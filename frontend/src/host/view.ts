// A scene's values in the address: it reads them, changes them, and hears when something else does.
import { addressed, type Changes, isOn, REWRITTEN, travel, type View, withChanges } from "./address";
import { clamp } from "./dom";

export interface Link {
  /** The path of the scene's page. An exported file has none, as no Python listens there. */
  page: string | null;
  /** By page, what goes along to it with a word: the model that the word was found in. */
  carried: Record<string, Record<string, string>>;
  send(event: Record<string, unknown>): void;
  /** The address has changed these values, and the scene did not do it. */
  moved(names: string[]): void;
}

const TYPED_IN = "textarea, input:is([type=text], [type=number]):not([role=combobox])";
const STAGING = ["present", "talk"]; // which go along to any page
const PATIENCE = 2000; // milliseconds

export class SceneView {
  /** The names that the scene has read. */
  readonly read = new Set<string>();
  view: View;
  private readonly ended = new AbortController();
  private unwritten: Changes = {};
  private anAct = false;
  /** Leaving a box that was typed in puts its text into the address by way of Python. A change from here waits. */
  private awaited = { text: "", until: 0 };
  private timer = 0;

  constructor(
    root: HTMLElement,
    view: View,
    private readonly link: Link,
  ) {
    this.view = this.live ? addressed() : { ...view };
    if (!this.live) return;
    const on = (type: string, listener: (event: Event) => void) =>
      addEventListener(type, listener, { signal: this.signal, capture: true });
    const outside = (event: Event) => !event.composedPath().includes(root);
    on("popstate", (event) => this.follow(event.isTrusted));
    for (const type of ["pointerdown", "focusin"]) on(type, (event) => outside(event) && this.write());
    on(REWRITTEN, () => this.follow(false));
    on("change", ({ target }) => {
      if (!(target instanceof Element && target.matches(TYPED_IN))) return;
      this.awaited = { text: (target as HTMLInputElement).value, until: Date.now() + PATIENCE };
    });
  }

  get live(): boolean {
    return this.link.page !== null;
  }

  /** Pass to `addEventListener` on anything outside the scene. */
  get signal(): AbortSignal {
    return this.ended.signal;
  }

  text(name: string): string | undefined {
    this.read.add(name);
    return this.view[name];
  }

  /** Held to a range. */
  number(name: string, fallback: number, low = -Infinity, high = Infinity): number {
    const value = Number.parseFloat(this.text(name) ?? "");
    return Number.isFinite(value) ? clamp(value, low, high) : fallback;
  }

  /** One of `options`; the first is the default. */
  choice<T extends string>(name: string, options: readonly T[]): T {
    return options.find((option) => option === this.text(name)) ?? options[0];
  }

  /** An act of the visitor's, such as a click: a new entry in the history. */
  go(changes: Changes): void {
    if (!this.anAct) this.write();
    this.note(changes, 0);
    this.anAct = true;
  }

  /** An act that takes these values out, and leaves it to the scene to follow. */
  reset(names: string[]): void {
    const set = names.filter((name) => name in this.view);
    this.go(Object.fromEntries(set.map((name) => [name, null])));
    this.write();
    this.link.moved(set);
  }

  /** For scrubbing and the camera, which replace the entry. Call it on release, not on every movement. */
  remember(changes: Changes, delay = 150): void {
    this.note(changes, this.anAct ? 0 : delay);
  }

  /** Tell the page of a click that only Python can act on. */
  send(event: Record<string, unknown>): void {
    this.write();
    this.link.send(event);
  }

  /** Go to a view of another page, such as `open("semantic_axes", { word })`. The home page is "". */
  open(page: string, query: Record<string, string | string[]>): void {
    const staging = Object.fromEntries(Object.entries(this.view).filter(([name]) => STAGING.includes(name)));
    const pairs = Object.entries({ ...staging, ...this.link.carried[page], ...query }).flatMap(
      ([name, values]) => [values].flat().map((value) => [name, value]),
    );
    this.write();
    travel(`./${page}?${new URLSearchParams(pairs)}`, "pushState");
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.ended.abort();
  }

  /** A scene stays on screen for a moment after the address has gone to another page. */
  private get onItsPage(): boolean {
    return this.link.page !== null && isOn(this.link.page);
  }

  private note(changes: Changes, delay: number): void {
    this.view = changed(this.view, changes);
    Object.assign(this.unwritten, changes);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.write(), delay);
  }

  private write(): void {
    if (Object.values(addressed()).includes(this.awaited.text)) this.awaited.until = 0;
    if (Date.now() < this.awaited.until) {
      this.note({}, 50);
      return;
    }
    const { unwritten, anAct } = this;
    Object.assign(this, { unwritten: {}, anAct: false });
    if (!this.onItsPage || !differing(addressed(), changed(addressed(), unwritten)).length) return;
    travel(withChanges(unwritten), anAct ? "pushState" : "replaceState");
  }

  /** What the visitor did just before Back or Forward belongs to the entry that was left. */
  private follow(travelled: boolean): void {
    if (travelled) this.unwritten = {};
    if (!this.onItsPage) return;
    const before = this.view;
    this.view = changed(addressed(), this.unwritten);
    const names = differing(before, this.view);
    if (names.length) this.link.moved(names);
  }
}

function changed(view: View, changes: Changes): View {
  const entries = Object.entries({ ...view, ...changes });
  return Object.fromEntries(entries.flatMap(([name, value]) => (value === null ? [] : [[name, `${value}`]])));
}

const differing = (one: View, other: View) =>
  Object.keys({ ...one, ...other }).filter((name) => one[name] !== other[name]);
