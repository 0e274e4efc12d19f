// A slider played from end to end, recorded from the stages as they draw.
import { button } from "../controls/inputs";
import type { Scrubber } from "../controls/scrubber";
import { el } from "../host/dom";
import { download } from "../host/download";
import { SERIF } from "../host/fonts";
import type { Host } from "../host/host";
import type { Stage } from "./stage";

const BAND = 44; // pixels, for the caption
const REST = 900; // milliseconds at each end
const TYPES = ["video/webm;codecs=vp9", "video/webm", "video/mp4"];

const rest = () => new Promise((done) => setTimeout(done, REST));

/** It plays the slider that was last moved, or else `usual`. */
export function videoButton(
  host: Host,
  name: () => string,
  stages: () => Stage[],
  usual: () => Scrubber,
): HTMLElement {
  const element = button(
    "Video",
    async () => {
      Object.assign(element, { disabled: true, textContent: "Recording…" });
      try {
        const video = await record(host, stages(), host.scrubbed ?? usual());
        if (!host.signal.aborted) download(`${name()}.${video.type.includes("mp4") ? "mp4" : "webm"}`, video);
      } finally {
        Object.assign(element, { disabled: false, textContent: "Video" });
      }
    },
    "Play the slider that you last moved, and save it as a video",
  );
  return element;
}

async function record({ palette }: Host, stages: Stage[], scrubber: Scrubber): Promise<Blob> {
  const { width, height, ratio } = stages[0];
  const [across, down] = width > 1.6 * height ? [1, stages.length] : [stages.length, 1];
  const even = (size: number) => 2 * Math.floor((ratio * size) / 2); // as encoders ask
  const film = el("canvas", { width: even(across * width), height: even(down * height + BAND) });
  const pen = film.getContext("2d", { alpha: false }) as CanvasRenderingContext2D;
  pen.scale(ratio, ratio);
  for (const [at, stage] of stages.entries()) {
    const [x, y] = [(at % across) * width, (at % down) * height];
    stage.onDrawn = (layers) => {
      Object.assign(pen, { globalAlpha: 1, fillStyle: palette.background });
      pen.fillRect(x, y, width, height);
      pen.fillRect(0, down * height, across * width, BAND);
      Object.assign(pen, { fillStyle: palette.ink, font: `24px ${SERIF}` });
      pen.fillText(scrubber.caption, 16, down * height + 30);
      pen.globalAlpha = Number(getComputedStyle(stage.canvas).opacity); // one that is out of date stays dimmed
      for (const layer of layers) pen.drawImage(layer, x, y, width, height);
    };
  }
  const redrawing = setInterval(() => stages.map((stage) => stage.invalidate()), 100);
  const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
  const recorder = new MediaRecorder(film.captureStream(30), { mimeType, videoBitsPerSecond: 8e6 });
  const recorded = new Promise<BlobEvent>((done) => recorder.addEventListener("dataavailable", done));
  scrubber.rewind();
  await rest();
  recorder.start();
  await rest();
  await scrubber.play();
  await rest();
  recorder.stop();
  clearInterval(redrawing);
  for (const stage of stages) stage.onDrawn = undefined;
  return (await recorded).data;
}
