// A grid of coloured cells, with layer 0 at the bottom. A click, a tap or the arrow keys choose a cell.
import { type Child, el } from "../../host/dom";
import { css, inkOn, type Rgb } from "../../host/palette";

export interface Cell {
  text: string;
  /** None for a cell that holds no value. */
  colour?: Rgb;
}

export interface HeatmapOptions {
  rows: number;
  rowName: string;
  columns: Child[][];
  /** The least width of a column, in pixels. */
  narrowest: number;
  cell(row: number, column: number): Cell;
  onPick(row: number, column: number): void;
}

const STEPS: Record<string, number[]> = {
  ArrowUp: [1, 0],
  ArrowDown: [-1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};

export class Heatmap {
  readonly element: HTMLElement;
  private readonly cells: HTMLElement[][];
  private chosen: number[] = [];

  constructor(private readonly options: HeatmapOptions) {
    const { rows, rowName, columns, narrowest, onPick } = options;
    this.cells = Array.from({ length: rows }, (_, row) =>
      columns.map((_, column) => el("div", { className: "cell", onclick: () => onPick(row, column) })),
    );
    const lines = this.cells.map((cells, row) => [el("div", { className: "number" }, `${row}`), ...cells]);
    const feet = columns.map((parts) => el("div", { className: "foot" }, ...parts));
    const grid = el(
      "div",
      {
        className: "cells mono",
        style: `--rows: ${rows}; --columns: ${columns.length}; --narrowest: ${narrowest}px`,
      },
      ...lines.toReversed().flat(),
      el("div", { className: "number foot" }, rowName),
      ...feet,
    );
    const onkeydown = (event: KeyboardEvent) => {
      const [row, column] = this.chosen.map((at, axis) => at + (STEPS[event.key]?.[axis] ?? Number.NaN));
      if (!this.cells[row]?.[column]) return;
      event.preventDefault();
      onPick(row, column);
    };
    const ariaLabel = "A grid of layers. Arrow keys choose a cell.";
    this.element = el(
      "div",
      { className: "heatmap", tabIndex: 0, role: "group", ariaLabel, onkeydown },
      grid,
    );
    this.paint();
  }

  paint(): void {
    for (const [row, cells] of this.cells.entries())
      for (const [column, element] of cells.entries()) {
        const { text, colour } = this.options.cell(row, column);
        element.textContent = text;
        element.style.cssText = colour ? `background: ${css(colour)}; color: ${inkOn(colour)}` : "";
      }
  }

  choose(row: number, column: number): void {
    const cell = this.cells[row]?.[column];
    if (cell?.classList.contains("chosen")) return;
    this.element.querySelector(".chosen")?.classList.remove("chosen");
    this.chosen = [row, column];
    if (!cell) return;
    cell.classList.add("chosen");
    const { scrollLeft, clientWidth } = this.element;
    const least = cell.offsetLeft + cell.offsetWidth - clientWidth + 4;
    this.element.scrollLeft = Math.max(least, Math.min(scrollLeft, cell.offsetLeft - 50));
  }
}
