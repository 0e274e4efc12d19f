// What a scene is given: a place to draw, the palette, and its view.
import type { Scrubber } from "../controls/scrubber";
import type { View } from "./address";
import { type Palette, paletteFor } from "./palette";
import { type Link, SceneView } from "./view";

export interface Scene<Data> {
  /** Called for new data, and again when the address changes from outside. */
  update(data: Data): void;
  dispose?(): void;
}

/** What each scenes/NAME/index.ts exports. */
export interface SceneModule<Data> {
  create(host: Host): Scene<Data>;
  css?: string;
  /** Its data holds a model's tokens, whose spaces are then shown quietly. */
  hasTokens?: boolean;
}

export class Host extends SceneView {
  readonly palette: Palette;
  /** Called when the address has moved the camera. */
  readonly cameras: (() => void)[] = [];
  /** The slider that was last moved. */
  scrubbed?: Scrubber;
  readonly presenting = this.text("present") === "true";

  constructor(
    readonly root: HTMLElement,
    readonly dark: boolean,
    view: View,
    link: Link,
  ) {
    super(root, view, link);
    this.palette = paletteFor(dark);
    root.classList.toggle("present", this.presenting);
    root.style.colorScheme = dark ? "dark" : "light";
    for (const [name, colour] of Object.entries(this.palette)) {
      if (typeof colour === "string") root.style.setProperty(`--${name}`, colour);
    }
    // Streamlit reruns on R and offers to clear its cache on C, wherever the focus is.
    for (const type of ["keydown", "keyup", "keypress"])
      root.addEventListener(type, (e) => e.stopPropagation());
  }
}
