import palettes from "../../../ensy_core/ui/palette.json";
import { clamp } from "./dom";

export type Palette = typeof palettes.light;
export type Rgb = [number, number, number];

export const THERMAL_STOPS = palettes.thermalStops;

export const paletteFor = (dark: boolean): Palette => (dark ? palettes.dark : palettes.light);

export const isDark = (cssColour: string) => Number(cssColour.match(/\d+/g)?.[1] ?? 255) < 128;

/** "#rrggbb" as three numbers from 0 to 1, still in sRGB. */
export const rgb = (hex: string) =>
  [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255) as Rgb;

export const css = (colour: ArrayLike<number>) =>
  `rgb(${Math.round(colour[0] * 255)} ${Math.round(colour[1] * 255)} ${Math.round(colour[2] * 255)})`;

export const mix = (a: Rgb, b: Rgb, t: number) => a.map((value, i) => value + (b[i] - value) * t) as Rgb;

/** A colour scale through `colours`, which sit at `stops` (evenly over 0 to 1 by default). */
export function ramp(colours: string[], stops = colours.map((_, i) => i / (colours.length - 1))) {
  const parsed = colours.map(rgb);
  return (value: number): Rgb => {
    const above = stops.findIndex((stop, i) => i > 0 && (stop >= value || i === stops.length - 1));
    const t = (value - stops[above - 1]) / (stops[above] - stops[above - 1]);
    return mix(parsed[above - 1], parsed[above], clamp(t, 0, 1));
  };
}

/** Black or white, whichever has more contrast by WCAG's luminance. */
export function inkOn(colour: Rgb): string {
  const [r, g, b] = colour.map((value) =>
    value > 0.04045 ? ((value + 0.055) / 1.055) ** 2.4 : value / 12.92,
  );
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.179 ? "#000" : "#fff";
}
