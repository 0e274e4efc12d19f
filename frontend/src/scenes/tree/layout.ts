// Where a tree's branches go, in pixels. A branch's likeliest child goes on in its line, so lines read as text.
import type { TextTree } from "../../python";

export const LINE = 17;
const [WIDEST, BEND, LETTER] = [84, 56, 7.9]; // a band of probability 1; the way down to another line; a character
const SMALLEST_REST = 0.02;

export interface Limb {
  /** Of the rest, its parent's. */
  path: number[];
  isRest: boolean;
  text: string;
  chance: number;
  probability: number;
  x: number;
  width: number;
  /** The top of its band, which lies under its text. */
  y: number;
  thickness: number;
  /** Where its band leaves its parent's. */
  from: [number, number];
  isLeaf: boolean;
}

export function limbsOf({ branches, labels }: TextTree): Limb[] {
  const children = Map.groupBy(branches, ({ path }) => `${path.slice(0, -1)}`);
  const limbs: Limb[] = [];
  let bottom = 0;

  function place(
    given: Pick<Limb, "path" | "isRest" | "text" | "chance" | "probability">,
    from: Limb["from"],
    inLine: boolean,
  ) {
    const { path, probability, isRest, text } = given;
    const own = isRest ? [] : (children.get(`${path}`) ?? []).toSorted((a, b) => b.chance - a.chance);
    const [x, y] = [from[0] + BEND, inLine ? from[1] : bottom + LINE];
    const [width, thickness] = [LETTER * columns(text), WIDEST * probability];
    if (path.length || isRest) bottom = Math.max(bottom, y + thickness + 3);
    limbs.push({ ...given, x, y, width, thickness, from, isLeaf: !own.length });
    let top = y;
    for (const [rank, child] of own.entries()) {
      place({ ...child, isRest: false, text: labels[child.path.at(-1) as number] }, [x + width, top], !rank);
      top += WIDEST * child.probability;
    }
    const chance = 1 - own.reduce((sum, child) => sum + child.chance, 0);
    if (own.length && chance * probability >= SMALLEST_REST)
      place(
        { path, isRest: true, text: "the rest", chance, probability: chance * probability },
        [x + width, top],
        false,
      );
  }

  place({ path: [], isRest: false, text: "…", chance: 1, probability: 1 }, [-BEND, LINE], true);
  return limbs;
}

/** East Asian characters are about twice as wide. */
const columns = (text: string) => [...text].reduce((sum, letter) => sum + (letter >= "\u2e80" ? 1.7 : 1), 0);
