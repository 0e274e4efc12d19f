// Probabilities at any temperature, from the results that the three views are sent.
import { type FieldFrames, type Forecast, HOTTEST, NORM_UNIT, type SphereFrames, STOPS } from "../../python";
/** The model's probability of a token in this row, from how far its logit is below the row's highest. */
export function chance(forecast: Forecast, row: number, gap: number, temperature: number, first: boolean) {
  if (temperature === 0) return Number(first);
  const logNorm = forecast.log_norms[row * STOPS + Math.round((temperature / HOTTEST) * STOPS) - 1];
  return Math.exp(-gap / temperature - logNorm / NORM_UNIT);
}

export interface Candidate {
  id: number;
  p: number;
}

/** A row's likeliest tokens, in order. */
export function candidates(forecast: Forecast, row: number, temperature: number): Candidate[] {
  const k = (forecast.ids.length * STOPS) / forecast.log_norms.length;
  return Array.from(forecast.ids.subarray(row * k, (row + 1) * k), (id, rank) => ({
    id,
    p: chance(forecast, row, forecast.gaps[row * k + rank], temperature, rank === 0),
  }));
}

export function responseChances(
  { along, response_gaps }: FieldFrames | SphereFrames,
  temperature: number,
): number[] {
  return along
    ? Array.from(response_gaps, (gap, row) => chance(along, row, gap, temperature, gap === 0))
    : [];
}

export const remainder = (list: { p: number }[]) => Math.max(0, 1 - list.reduce((sum, { p }) => sum + p, 0));

/** Three significant digits, which keeps the rounding within half a per cent of the value. */
export function percent(p: number): string {
  if (p === 0) return "0%";
  return p < 1e-5 ? "<0.001%" : `${(100 * p).toPrecision(3)}%`;
}
