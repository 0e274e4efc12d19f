// Chances under any temperature and cuts, from the ladders of generation/forecast.py.

import type { SphereFrames } from "../../python";
import { type FieldFrames, type Ladder, RUNG_UNIT, type Sampler, type TopLogits } from "../../python";

/** What follows the hand. The penalty is Python's. */
export type Rules = Omit<Sampler, "repetition_penalty">;
export const CUTS = ["top_k", "top_p", "min_p"] as const;
export const UNCUT = { top_k: 0, top_p: 1, min_p: 0 };
export const CUT_TITLES = { top_k: "Top-k", top_p: "Top-p", min_p: "Min-p" };

export interface Outcome {
  /** The sum of exp(-gap / T) over the survivors, and the gap of the last of them. */
  total: number;
  widest: number;
  entropy: number;
  /** Those in use. `removed` is a share of the uncut mass. */
  cuts: { rule: (typeof CUTS)[number]; survivors: number; removed: number }[];
}

/** A ladder with no rungs holds chances that are already whole. */
export function outcome({ rungs, sizes }: Ladder, row: number, rules: Rules): Outcome {
  if (!sizes.length) return { total: 1, widest: Infinity, entropy: Number.NaN, cuts: [] };
  if (!rules.temperature) return { total: 1, widest: 0, entropy: 0, cuts: [] };
  const gaps = Array.from(sizes, (_, at) => (rungs[row * sizes.length + at] / RUNG_UNIT) ** 2);
  const weights = gaps.map((gap) => Math.exp(-gap / rules.temperature));
  let ranked = 0;
  /** The rank at the middle of each rung. Between two, gaps are taken to grow evenly. */
  const middles = Array.from(sizes, (size) => {
    ranked += size;
    return ranked - (size - 1) / 2;
  });
  const sum = (tokens: number, value = (at: number) => weights[at]) => {
    let total = 0;
    for (let at = 0; at < sizes.length && tokens > 0; tokens -= sizes[at++])
      total += Math.min(tokens, sizes[at]) * value(at);
    return total;
  };
  const holding = (mass: number) => {
    let [tokens, at] = [0, 0];
    for (; at < sizes.length - 1 && sizes[at] * weights[at] < mass; mass -= sizes[at] * weights[at++])
      tokens += sizes[at];
    return Math.max(1, tokens + Math.ceil(mass / weights[at]));
  };
  const within = (gap: number) => {
    const next = gaps.findIndex((other) => other > gap);
    if (next < 0) return Infinity;
    const share = (gap - gaps[next - 1]) / (gaps[next] - gaps[next - 1]);
    return Math.floor(middles[next - 1] + share * (middles[next] - middles[next - 1]));
  };
  const whole = sum(Infinity);
  let survivors = ranked;
  const limits = {
    top_k: () => rules.top_k,
    top_p: () => holding(rules.top_p * sum(survivors)),
    min_p: () => within(-rules.temperature * Math.log(rules.min_p)),
  };
  const cuts = CUTS.filter((rule) => rules[rule] !== UNCUT[rule]).map((rule) => {
    const before = sum(survivors);
    survivors = Math.min(survivors, limits[rule]());
    return { rule, survivors, removed: (before - sum(survivors)) / whole };
  });
  const total = sum(survivors);
  const mean = sum(survivors, (at) => weights[at] * gaps[at]) / total / rules.temperature;
  const after = middles.findIndex((middle) => middle > survivors);
  const share = (survivors - middles[after - 1]) / (middles[after] - middles[after - 1]);
  const last = after < 0 ? Infinity : gaps[after - 1] + share * (gaps[after] - gaps[after - 1]);
  const widest = (Math.sqrt(last) + 0.501 / RUNG_UNIT) ** 2; // all that rounds to its rung
  return { total, widest, entropy: (Math.log(total) + mean) / Math.LN2, cuts };
}

const chance = (gap: number, temperature: number, { total, widest }: Outcome) =>
  gap > widest ? 0 : temperature ? Math.exp(-gap / temperature) / total : 1;

export interface Candidate {
  id: number;
  /** The model's probability. */
  p: number;
  /** The sampler's. */
  q: number;
}

/** A row's likeliest tokens, in the model's order. */
export function candidates(forecast: TopLogits, row: number, rules: Rules): Candidate[] {
  const [{ temperature }, drawn, k] = [rules, forecast.penalised ?? forecast, forecast.named];
  const own = outcome(forecast, row, { ...UNCUT, temperature });
  const cut = isPlain(forecast, rules) ? own : outcome(drawn, row, rules);
  return Array.from(forecast.ids.subarray(row * k, (row + 1) * k), (id, rank) => ({
    id,
    p: chance(forecast.gaps[row * k + rank], temperature, own),
    q: chance(drawn.gaps[row * k + rank], temperature, cut),
  }));
}

/** Whether the sampler draws by the model's own probabilities. */
export const isPlain = (forecast: TopLogits, rules: Rules) =>
  !forecast.penalised && CUTS.every((rule) => rules[rule] === UNCUT[rule]);

export const sameRules = (one: Rules, other: Rules) =>
  (["temperature", ...CUTS] as const).every((rule) => Math.abs(one[rule] - other[rule]) < 1e-6);

export function responseChances(
  { along, response_gaps }: FieldFrames | SphereFrames,
  temperature: number,
): number[] {
  const rules = { ...UNCUT, temperature };
  return along
    ? Array.from(response_gaps, (gap, row) => chance(gap, temperature, outcome(along, row, rules)))
    : [];
}

/** What is left once a cut has taken all the others is only rounding. */
export function remainder(list: Candidate[], kind: "p" | "q"): number {
  const left = 1 - list.reduce((sum, candidate) => sum + candidate[kind], 0);
  return left > (list.some(({ p, q }) => p !== q) && kind === "q" ? 1e-3 : 0) ? left : 0;
}

/** Three significant digits, which keeps the rounding within half a per cent of the value. */
export function percent(p: number): string {
  if (p === 0) return "0%";
  return p < 1e-5 ? "<0.001%" : `${(100 * p).toPrecision(3)}%`;
}
