import { type Child, el, fill } from "../host/dom";

/** A card that follows the pointer and stays inside `parent`. */
export class Tooltip {
  private readonly card = el("div", { className: "tooltip card", hidden: true });

  constructor(private readonly parent: HTMLElement) {
    parent.append(this.card);
  }

  show(x: number, y: number, ...content: Child[]): void {
    fill(this.card, ...content);
    this.card.hidden = false;
    const place = (at: number, size: number, room: number) =>
      `${Math.max(0, at + 14 + size > room ? at - 14 - size : at + 14)}px`;
    this.card.style.left = place(x, this.card.offsetWidth, this.parent.clientWidth);
    this.card.style.top = place(y, this.card.offsetHeight, this.parent.clientHeight);
  }

  hide(): void {
    this.card.hidden = true;
  }
}
