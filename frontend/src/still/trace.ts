// A laid-out page as SVG: its boxes, its text line by line, its own SVG and what was drawn on its canvases.
import { svg } from "../host/dom";
import { freshId, gradient, isClear, paint, textStyle } from "./paint";
import { recordingOf } from "./pen";

const SVG_STYLES = ["fill", "stroke", "stroke-width", "stroke-linejoin", "vector-effect"];
const SIDES = ["top", "right", "bottom", "left"];
const FORBIDDEN = /[^\t\n\r -\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/gu; // in XML
const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;

const place = ({ x, y, width, height }: DOMRect) => ({ x, y, width, height });

export function pageAsSvg(fonts: string): string {
  const { body, documentElement: root } = document;
  const [width, height] = [body.clientWidth, Math.ceil(body.getBoundingClientRect().bottom) + 10];
  const picture = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}` },
    svg("title", {}, document.title),
    svg("style", {}, fonts, "text { font-variant: lining-nums no-contextual }"),
    svg("rect", { width, height, ...paint("fill", getComputedStyle(root).backgroundColor) }),
    ...trace(body, new DOMRect(0, 0, width, height)),
  );
  return new XMLSerializer().serializeToString(picture).replace(FORBIDDEN, "\ufffd");
}

/** `sight` is what its ancestors leave uncut. */
function trace(element: Element, sight: DOMRect): SVGElement[] {
  const [style, box] = [getComputedStyle(element), element.getBoundingClientRect()];
  if (!element.checkVisibility({ visibilityProperty: true }) || box.top >= sight.bottom) return [];
  if (element instanceof SVGSVGElement) return [fitted(withStyles(element), box)];
  if (element instanceof HTMLCanvasElement) {
    return [fitted(recordingOf(element) ?? svg("image", { href: element.toDataURL() }), box)];
  }
  const cuts = style.overflow !== "visible";
  const inside = [...(element.shadowRoot ?? element).childNodes].flatMap((child) =>
    child instanceof Element
      ? trace(child, cuts ? box : sight)
      : child instanceof Text
        ? lines(child, style, cuts ? box : sight)
        : [],
  );
  if (element.matches("select, [type=search]")) inside.push(chosen(element as HTMLSelectElement, style, box));
  const parts = [
    ...background(style, box),
    ...(cuts && inside.length ? cut(inside, box) : inside),
    ...borders(style, box),
  ];
  return style.opacity === "1" ? parts : [svg("g", { opacity: style.opacity }, ...parts)];
}

function fitted(picture: SVGElement, box: DOMRect): SVGElement {
  for (const [name, value] of Object.entries(place(box))) picture.setAttribute(name, `${value}`);
  picture.removeAttribute("style");
  return picture;
}

/** A copy that needs neither the page's style sheets nor its variables. */
function withStyles(picture: SVGSVGElement): SVGElement {
  const copy = picture.cloneNode(true) as SVGElement;
  const copies = copy.querySelectorAll<SVGElement>("*");
  for (const [at, part] of picture.querySelectorAll("*").entries()) {
    if (!(part instanceof SVGGeometryElement)) continue;
    const style = getComputedStyle(part);
    for (const name of SVG_STYLES) {
      copies[at].style.removeProperty(name);
      copies[at].setAttribute(name, style.getPropertyValue(name));
    }
  }
  return copy;
}

function cut(parts: SVGElement[], box: DOMRect): SVGElement[] {
  const id = freshId();
  return [
    svg("clipPath", { id }, svg("rect", place(box))),
    svg("g", { "clip-path": `url(#${id})` }, ...parts),
  ];
}

function background(style: CSSStyleDeclaration, box: DOMRect): SVGElement[] {
  const shape = { ...place(box), rx: Number.parseFloat(style.borderTopLeftRadius) };
  const plain = isClear(style.backgroundColor)
    ? []
    : [svg("rect", { ...shape, ...paint("fill", style.backgroundColor) })];
  if (!style.backgroundImage.includes("linear-gradient")) return plain;
  const width = Number.parseFloat(style.backgroundSize) || box.width; // a narrower one is a centred rule
  const ramp = gradient(style.backgroundImage, box);
  return [
    ...plain,
    ramp,
    svg("rect", { ...shape, x: box.x + (box.width - width) / 2, width, fill: `url(#${ramp.id})` }),
  ];
}

function borders(style: CSSStyleDeclaration, box: DOMRect): SVGElement[] {
  const corners = [
    [box.left, box.top],
    [box.right, box.top],
    [box.right, box.bottom],
    [box.left, box.bottom],
  ];
  const drawn = SIDES.flatMap((side, at) => {
    const [width, kind, colour] = ["width", "style", "color"].map((part) =>
      style.getPropertyValue(`border-${side}-${part}`),
    );
    const look = { fill: "none", "stroke-width": width, "stroke-dasharray": kind === "dashed" ? 3 : "none" };
    return width === "0px"
      ? []
      : [{ d: `M${corners[at]}L${corners[(at + 1) % 4]}`, look: { ...look, ...paint("stroke", colour) } }];
  });
  if (drawn.length < SIDES.length) return drawn.map(({ d, look }) => svg("path", { d, ...look }));
  return [svg("rect", { ...place(box), rx: Number.parseFloat(style.borderTopLeftRadius), ...drawn[0].look })];
}

/** One text element for each line of it that is wholly in sight. */
function lines(node: Text, style: CSSStyleDeclaration, sight: DOMRect): SVGElement[] {
  const [range, upright] = [new Range(), style.writingMode === "horizontal-tb"];
  const starts: { at: number; box: DOMRect }[] = [];
  for (const { index, segment } of new Intl.Segmenter().segment(node.data)) {
    range.setStart(node, index);
    range.setEnd(node, index + segment.length);
    const [box, last] = [[...range.getClientRects()].at(-1), starts.at(-1)?.box];
    if (!box?.width || !box.height) continue;
    if (!last || Math.abs(upright ? box.y - last.y : box.x - last.x) > 2) starts.push({ at: index, box });
  }
  return starts.flatMap(({ at }, line) => {
    range.setStart(node, at);
    range.setEnd(node, starts[line + 1]?.at ?? node.length);
    const [box, text] = [range.getBoundingClientRect(), range.toString()];
    const hidden = box.top < sight.top - 4 || box.bottom > sight.bottom + 4;
    const shown = style.whiteSpaceCollapse === "preserve" ? text : text.replace(/[ \t\n]+/g, " ");
    return (hidden && upright) || !text.trim() ? [] : [written(shown, style, box, upright)];
  });
}

/** What a text box or a menu shows. */
function chosen(
  control: HTMLInputElement | HTMLSelectElement,
  style: CSSStyleDeclaration,
  box: DOMRect,
): SVGElement {
  const text =
    control instanceof HTMLSelectElement ? (control.selectedOptions[0]?.text ?? "") : control.value;
  return written(
    text,
    style,
    new DOMRect(box.x + Number.parseFloat(style.paddingLeft), box.y, 0, box.height),
    true,
  );
}

/** Text that is not upright reads from the bottom up. */
function written(text: string, style: CSSStyleDeclaration, box: DOMRect, upright: boolean): SVGElement {
  ruler.font = `${style.fontStyle} ${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  const { fontBoundingBoxAscent: ascent, fontBoundingBoxDescent: descent } = ruler.measureText(text);
  const baseline = ((upright ? box.height : box.width) + ascent - descent) / 2;
  const where: Record<string, string | number> = upright
    ? { x: box.x.toFixed(2), y: (box.y + baseline).toFixed(2) }
    : { transform: `translate(${box.x + baseline} ${box.bottom}) rotate(-90)` };
  const look = {
    ...textStyle(style),
    ...paint("fill", style.color),
    "text-decoration": style.textDecorationLine,
  };
  return svg("text", { ...where, ...look }, text);
}
