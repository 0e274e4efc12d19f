// Elements are built from nodes and strings, never from markup, so tokens and users' text stay text.
export type Child = Node | string | false | null | undefined;
type Props<E> = Partial<Omit<E, "style" | "innerHTML" | "outerHTML">> & { style?: string };

const present = (children: Child[]) => children.filter((child): child is Node | string => Boolean(child));

export function el<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  props: Props<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), props);
  element.append(...present(children));
  return element;
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Record<string, string | number> = {},
  ...children: Child[]
): SVGElementTagNameMap[K] {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...present(children));
  return element;
}

/** If the focus was on a button among the old children, the one that takes its place gets it. */
export function fill(element: Element, ...children: Child[]): void {
  const buttons = () => [...element.querySelectorAll("button")];
  const place = element.matches(":focus-within") ? buttons().findIndex((each) => each.matches(":focus")) : -1;
  element.replaceChildren(...present(children));
  if (place >= 0) (buttons()[place] ?? buttons().at(-1))?.focus({ preventScroll: true });
}

/** A number with a real minus sign; `signed` adds a plus. */
export function fixed(value: number, digits: number, signed = false): string {
  const text = Math.abs(value).toFixed(digits);
  return Number(text) === 0 ? text : `${value < 0 ? "−" : signed ? "+" : ""}${text}`;
}

export const clamp = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value));
/** The page is being drawn once, for print: with no controls and no motion, and in vectors. */
export const still = "still" in document.documentElement.dataset;
export const reducedMotion = () => still || matchMedia("(prefers-reduced-motion: reduce)").matches;
export const count = (value: number) => value.toLocaleString("en");
export const percent = (share: number) => `${Math.round(100 * share)}%`;
