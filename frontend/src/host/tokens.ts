// Tokens as they are shown. Most begin with a space, so a word that does has no mark, and one that does not has a dot.

const JOINED = "·";
const WORD =
  /^(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}])[\p{L}\p{N}]/u;

export function quiet(label: string): string {
  if (label.startsWith("␣") && WORD.test(label.slice(1))) return label.slice(1);
  return WORD.test(label) ? JOINED + label : label;
}

/** Shown tokens as running text. */
export const asText = (labels: string[]) =>
  labels
    .map((label) =>
      WORD.test(label) ? ` ${label}` : label.replace(/^·(?=[\p{L}\p{N}])/u, "").replaceAll("␣", " "),
    )
    .join("");

/** Rewrites the tokens of a payload in place. A tokenizer that marks no spaces, such as BERT's, is left alone. */
export function quieten(node: unknown): void {
  if (typeof node !== "object" || !node || ArrayBuffer.isView(node)) return;
  const record = node as Record<string, unknown>;
  for (const [key, value] of Object.entries(record)) {
    if (key === "labels" || key === "examples") {
      const labels = value as Record<string, string>;
      if (key === "examples" || Object.values(labels).some((label) => label.startsWith("␣")))
        for (const id in labels) labels[id] = quiet(labels[id]);
    } else if ((key === "token" || (key === "where" && record.arrow)) && typeof value === "string")
      record[key] = quiet(value);
    else quieten(value);
  }
}
