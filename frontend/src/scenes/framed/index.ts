// Another page's view, inside this one.
import { el } from "../../host/dom";
import type { Host, Scene } from "../../host/host";
import type { FramedData } from "../../python";

export const css = "iframe { width: 100%; height: 100%; border: 1px solid var(--line); border-radius: 6px }";

/** A new frame for each link, as a frame that goes to another would add to the browser's history. */
export const create = (host: Host): Scene<FramedData> => ({
  update({ link, title }) {
    if (host.root.firstElementChild?.getAttribute("src") !== link)
      host.root.replaceChildren(el("iframe", { src: link, title }));
  },
});
