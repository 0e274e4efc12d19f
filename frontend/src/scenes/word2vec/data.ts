// Small things that Word2Vec's parts share.
import type { Word2VecData } from "../../python";

export type Question = keyof NonNullable<Word2VecData["answers"]>;
