// In a standalone page of charts, this follows plotly.js in place of main.ts.

import { el, still } from "./host/dom";
import { fontsLoaded } from "./host/fonts";
import { finished } from "./still";

declare const Plotly: { newPlot(place: HTMLElement, figure: object): Promise<void> };

interface Chart {
  title: string;
  alt: string;
  figure: { layout: { paper_bgcolor: string; font: { color: string } } };
  config: object;
}

export async function show(data: Uint8Array): Promise<string | undefined> {
  const charts: Chart[] = JSON.parse(new TextDecoder().decode(data));
  const places = charts.map(() => el("div"));
  const frames = charts.map(({ title, alt }, at) =>
    el("figure", { ariaLabel: alt }, el("figcaption", {}, title), places[at]),
  );
  document.body.append(el("section", {}, ...frames));
  await fontsLoaded(JSON.stringify(charts));
  for (const [at, { figure, config }] of charts.entries()) {
    const { paper_bgcolor, font } = figure.layout; // the page takes the colours that they were made in
    document.documentElement.style.cssText = `background: ${paper_bgcolor}; color: ${font.color}`;
    await Plotly.newPlot(places[at], { ...figure, config: { ...config, staticPlot: still } });
  }
  return finished();
}
