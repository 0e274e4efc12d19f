// In a standalone page of charts, this follows plotly.js in place of main.ts.
import { el } from "./host/dom";
import { fontsLoaded } from "./host/palette";

declare const Plotly: { newPlot(place: HTMLElement, figure: object): void };

interface Chart {
  title: string;
  alt: string;
  figure: { layout: { paper_bgcolor: string; font: { color: string } } };
  config: object;
}

export async function render({ data }: { data: Uint8Array }): Promise<void> {
  const charts: Chart[] = JSON.parse(new TextDecoder().decode(data));
  const places = charts.map(() => el("div"));
  const frames = charts.map(({ title, alt }, at) =>
    el("figure", { ariaLabel: alt }, el("figcaption", {}, title), places[at]),
  );
  document.body.append(el("section", {}, ...frames));
  await fontsLoaded();
  for (const [at, { figure, config }] of charts.entries()) {
    const { paper_bgcolor, font } = figure.layout; // the page takes the colours that they were made in
    document.documentElement.style.cssText = `background: ${paper_bgcolor}; color: ${font.color}`;
    Plotly.newPlot(places[at], { ...figure, config });
  }
}
