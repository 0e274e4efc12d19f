// On a page's request, draws a still standalone page out of sight and saves it as SVG.
import { el } from "./host/dom";
import { download } from "./host/download";

interface Order {
  page: string;
  name: string;
  width: number;
  height: number;
}

export function render({ data: { page, name, width, height } }: { data: Order }): () => void {
  const style = `position: fixed; top: 0; width: ${width}px; height: ${height}px; border: 0; opacity: 0`;
  const frame = el("iframe", { srcdoc: page, inert: true, style });
  frame.onload = async () => {
    try {
      const { drawn } = frame.contentWindow as Window & { drawn?: Promise<string> };
      download(name, new Blob([await (drawn as Promise<string>)], { type: "image/svg+xml" }));
    } finally {
      frame.remove();
    }
  };
  document.body.append(frame);
  return () => {};
}
