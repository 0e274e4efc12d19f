// The bundle's entry: mounts the scene that Python named, and keeps it alive across reruns.

import controlsCss from "./controls/controls.css";
import presentCss from "./controls/present.css";
import type { View } from "./host/address";
import { el, still } from "./host/dom";
import { fontsLoaded } from "./host/fonts";
import { Host, type Scene, type SceneModule } from "./host/host";
import { isDark } from "./host/palette";
import { quieten } from "./host/tokens";
import { headerOf, unpack } from "./host/unpack";
import type { Link } from "./host/view";
import { finished } from "./still";
import stillCss from "./still/still.css";

interface Payload {
  scene: string;
  height: string;
  /** An exported file has its view here, and no page. */
  page: string | null;
  carried: Link["carried"];
  view: View;
  data: unknown;
}

export interface Component {
  parentElement: HTMLElement | ShadowRoot;
  /** A large payload is fetched. */
  data: Uint8Array | { url: string };
  setTriggerValue?: (name: string, value: unknown) => void;
}

const mounts = new WeakMap<Node, Mount>();

class Mount {
  private readonly frame = el("div", { className: "frame" });
  /** Takes the page's background as its colour, so that a change of theme ends a transition on it. */
  private readonly probe = el("i", { className: "probe", ontransitionend: () => this.open() });
  private readonly link: Link = {
    page: null,
    carried: {},
    send: () => {},
    moved: (names) => this.moved(names),
  };
  private payload?: Payload;
  private module?: SceneModule<unknown>;
  private shown?: { host: Host; scene: Scene<unknown>; builtOn: string[] };
  private closed = false;
  private updates = 0;

  constructor(private readonly parent: Component["parentElement"]) {
    parent.append(this.frame);
  }

  async update({ data, setTriggerValue }: Component): Promise<void> {
    this.link.send = (event) => setTriggerValue?.("event", event);
    const turn = ++this.updates;
    const bytes = "url" in data ? await fetched(data.url) : data;
    if (!bytes) return;
    const payload = unpack<Payload>(bytes);
    this.module ??= await import(`./scenes/${payload.scene}/index.ts`);
    if (this.module?.hasTokens) quieten(payload.data);
    await fontsLoaded(headerOf(bytes));
    if (turn < this.updates) return; // a later one came while this one loaded
    this.payload = payload;
    Object.assign(this.link, { page: payload.page, carried: payload.carried });
    if (this.shown) this.shown.scene.update(this.payload.data);
    else this.open();
  }

  close(): void {
    this.closed = true;
    this.clear();
    this.frame.remove();
    mounts.delete(this.parent);
  }

  /** A scene is made again if it was built on one of these values. Any other, it reads as it updates. */
  private moved(names: string[]): void {
    if (!this.shown || !this.payload) return;
    const { host, scene, builtOn } = this.shown;
    if (names.some((name) => builtOn.includes(name))) this.open();
    else if (names.some((name) => host.read.has(name))) scene.update(this.payload.data);
    if (names.includes("camera")) for (const move of this.shown.host.cameras) move();
  }

  private open(): void {
    if (this.closed || !this.module || !this.payload) return;
    const view = this.shown?.host.view ?? this.payload.view;
    this.clear();
    const root = el("div", { className: still ? "root still" : "root" });
    root.style.setProperty("--height", this.payload.height);
    this.frame.replaceChildren(
      el("style", {}, controlsCss, this.module.css ?? "", presentCss, stillCss),
      this.probe,
      root,
    );
    const host = new Host(root, isDark(getComputedStyle(this.probe).color), view, this.link);
    try {
      this.shown = { host, scene: this.module.create(host), builtOn: [...host.read] };
    } catch (error) {
      if (!String(error).includes("WebGL")) throw error;
      root.replaceChildren(
        el("p", { className: "notice" }, "This view needs WebGL, which is off in this browser."),
      );
      return;
    }
    this.shown.scene.update(this.payload.data);
  }

  private clear(): void {
    this.shown?.scene.dispose?.();
    this.shown?.host.dispose();
    this.shown = undefined;
  }
}

/** Nothing, if a later run has already replaced it. */
async function fetched(url: string): Promise<Uint8Array | null> {
  const reply = await fetch(url);
  return reply.ok ? new Uint8Array(await reply.arrayBuffer()) : null;
}

/** Streamlit calls this on every new payload, and what it returns once, at unmount. */
export function render(component: Component): () => void {
  const mount = mounts.get(component.parentElement) ?? new Mount(component.parentElement);
  mounts.set(component.parentElement, mount);
  void mount.update(component);
  return () => mount.close();
}

/** A standalone page calls this. */
export async function show(data: Uint8Array): Promise<string | undefined> {
  const parentElement = (document.querySelector("main") as HTMLElement).attachShadow({ mode: "open" });
  await new Mount(parentElement).update({ parentElement, data });
  return finished();
}
