import { el } from "./dom";

export function download(name: string, blob: Blob): void {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name.replace(/[^\p{L}\p{N}._-]+/gu, "_") }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

/** Pictures as one: tall ones side by side, wide ones one above the other. */
export function downloadPng(name: string, pictures: HTMLCanvasElement[]): void {
  const { width, height } = pictures[0];
  const [across, down] = width > height ? [1, pictures.length] : [pictures.length, 1];
  const out = el("canvas", { width: across * width, height: down * height });
  for (const [at, picture] of pictures.entries()) {
    out.getContext("2d")?.drawImage(picture, (at % across) * width, (at % down) * height, width, height);
  }
  out.toBlob((blob) => blob && download(`${name}.png`, blob));
}

/** As base/spreadsheet.py writes it, which an offline page cannot ask: an apostrophe disarms a formula. */
export function downloadCsv(name: string, rows: (string | number)[][]): void {
  const cell = (value: string | number) =>
    typeof value === "number"
      ? value
      : `"${value.replace(/^(?= *[=+\-@\t\r'])/, "'").replaceAll('"', '""')}"`;
  const text = rows.map((row) => `${row.map(cell).join(",")}\r\n`).join("");
  download(name, new Blob(["\ufeff", text], { type: "text/csv" }));
}
