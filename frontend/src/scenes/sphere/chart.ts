// The next token's list: the model's probability beside the sampler's, and where each rule cuts.
import { type Child, count, el, percent } from "../../host/dom";
import type { SphereFrames } from "../../python";
import { type Candidate, CUT_TITLES, isPlain, outcome, type Rules, UNCUT } from "../generation/data";
import { distribution, remark, title } from "../generation/parts";

const LISTED = 9;

export function chart(sphere: SphereFrames, step: number, peaks: Candidate[], rules: Rules): Child[] {
  const { along, labels } = sphere;
  const before = outcome(along, step, { ...UNCUT, temperature: rules.temperature }).entropy;
  const { cuts, entropy } = outcome(along.penalised ?? along, step, rules);
  const lines: Child[] = distribution(peaks.slice(0, LISTED - cuts.length), labels);
  const named = lines.length - 1;
  let last = 0;
  for (const { rule, survivors, removed } of cuts) {
    const text = `${CUT_TITLES[rule]} leaves ${count(survivors)}, removes ${percent(removed)}`;
    // Under a penalty the sampler's order is no longer the list's.
    const place =
      along.penalised || survivors > named ? lines.length : survivors + Number(survivors === last);
    lines.splice(place, 0, el("p", { className: "cut" }, text));
    last = survivors;
  }
  const plain = isPlain(along, rules);
  const bits = plain ? before.toFixed(2) : `${before.toFixed(2)} → ${entropy.toFixed(2)}`;
  return [
    title(plain ? "The next token" : "Next: model → sampler"),
    ...lines,
    !Number.isNaN(before) && remark(`Entropy ${bits} bits.`),
  ];
}
