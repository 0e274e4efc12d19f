// Controls that work on data the browser already has.
import { type Child, el } from "../host/dom";
import type { Host } from "../host/host";

export function button(text: Child, onclick: () => void, title = ""): HTMLButtonElement {
  return el("button", { type: "button", onclick, title }, text);
}

export interface Control<T> {
  element: HTMLElement;
  set(value: T): void;
}

/** A row of buttons of which one is pressed. `options` maps each value to its text. */
export function segmented<T extends string>(
  label: string,
  options: Record<T, string>,
  value: T,
  onChange: (value: T) => void,
): Control<T> {
  const values = Object.keys(options) as T[];
  const buttons = values.map((option) =>
    button(options[option], () => {
      set(option);
      onChange(option);
    }),
  );
  const set = (chosen: T) => {
    for (const [i, option] of values.entries()) buttons[i].ariaPressed = String(option === chosen);
  };
  set(value);
  return { element: el("div", { className: "segmented", role: "group", ariaLabel: label }, ...buttons), set };
}

export function toggle(
  label: string,
  checked: boolean,
  onChange: (checked: boolean) => void,
): Control<boolean> {
  const input = el("input", { type: "checkbox", checked, onchange: () => onChange(input.checked) });
  return {
    element: el("label", { className: "toggle" }, input, label),
    set: (value) => {
      input.checked = value;
    },
  };
}

/** A button that unfolds a panel of less used controls. */
export function menu(host: Host, label: string, ...rows: Child[]): HTMLElement {
  const panel = el("div", { className: "menu-panel card" }, ...rows);
  const details = el("details", { className: "menu" }, el("summary", {}, label), panel);
  const closeIfOutside = (event: Event) => {
    if (!event.composedPath().includes(details)) details.open = false;
  };
  document.addEventListener("pointerdown", closeIfOutside, { signal: host.signal });
  details.onkeydown = (event) => {
    if (event.key === "Escape") details.open = false;
  };
  return details;
}

export function row(label: string, ...children: Child[]): HTMLElement {
  return el("div", { className: "row" }, el("span", {}, label), el("div", {}, ...children));
}

export const pngButton = (save: () => void) => button("PNG", save, "Save the picture");
