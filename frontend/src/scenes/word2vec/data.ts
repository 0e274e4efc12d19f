// What ensy_core/ui/training/view.py sends. Lists "by step" have one entry for each of `epochs`.
export type Question = "neighbors" | "similarity" | "analogy";
export type Ranking = [word: string, cosine: number][];

export interface Atlas {
  words: string[];
  /** x and y of every word, for each step mapped so far. */
  coords: Float32Array;
  trust: number[];
  trust_k: number;
  clusters: Uint8Array;
  cluster_words: string[][];
  vocabulary: number;
}

export interface Report {
  settings: Record<
    "dimensions" | "window" | "negatives" | "epochs" | "min_count" | "subsample" | "learning_rate",
    number
  >;
  words_read: number;
  distinct_read: number;
  words: number;
  vocabulary: number;
  odds: { word: string; count: number; kept: number; share: number; noise: number }[];
  example: {
    passage: [word: string, role: string][];
    centre: string;
    targets: string[];
    beliefs: number[][];
  };
  wordsim: { spearman: number | null; pairs: number; total: number }[];
  /** These three start at epoch 1. */
  losses: number[];
  survivors: number[];
  pairs: number[];
}

export interface Closeness {
  cosines: number[];
  typical: number[];
}

export interface Standings {
  rankings: Ranking[];
  ranks: Record<string, (number | null)[]>;
}

export interface Answer {
  words: string[];
  history: Closeness | Standings | null;
  /** What it waits for, or why it failed. */
  message: string;
}

export interface Data {
  title: string;
  engine: "tsne" | "pca";
  epochs: number[];
  training: boolean;
  report: Report | null;
  atlas: Atlas | null;
  answers: Record<Question, Answer> | null;
}

export const count = (value: number) => value.toLocaleString("en");
