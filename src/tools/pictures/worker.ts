// The thread that checks one picture, and scales it down if need be.
import { once } from "node:events";
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { PhotonImage } from "@silvia-odwyer/photon-node";
import { imageSize } from "image-size";
import type { Need, Task, Verdict } from ".";
import { loadDecoder } from "./decoder";

/** The strictest API's limit, which applies once a request has many pictures. */
const MAX_SIDE = 2000;
/** As base64 this is the 5 MiB that the strictest API takes. */
const MAX_BYTES = 3.75 * 2 ** 20;
const MAX_PIXELS = 25_000_000;
const JPEG_QUALITY = 85;
const DAMAGED: Verdict = { problem: "it is damaged or cut short" };

/** What a thread takes before it does anything. */
const THREAD_BYTES = 16 * 2 ** 20;

let photon: ReturnType<typeof loadDecoder>;

/** The decoder holds copies of the file and of the pixels, and scales through rows of floating-point numbers. */
function decoderBytes(fileBytes: number, pixels: number): number {
  return 8 * 2 ** 20 + 3 * fileBytes + 20 * pixels + 24 * Math.min(pixels, MAX_SIDE ** 2);
}

const sizeOf = (picture: PhotonImage): [number, number] => [picture.get_width(), picture.get_height()];

/** Applies an EXIF orientation, since the new file has no EXIF. From 5 on, rows become columns. */
function upright(picture: PhotonImage, orientation: number): PhotonImage {
  if (orientation < 2 || orientation > 8) return picture;
  const [width, height] = sizeOf(picture);
  const [mirrorX, mirrorY] = [
    [2, 3, 7, 8],
    [3, 4, 6, 7],
  ].map((kinds) => kinds.includes(orientation));
  const turned = orientation > 4;
  const source = new Uint32Array(picture.get_raw_pixels().buffer);
  const target = new Uint32Array(source.length);
  source.forEach((pixel, index) => {
    const [column, row] = [index % width, Math.floor(index / width)];
    const [x, y] = [mirrorX ? width - 1 - column : column, mirrorY ? height - 1 - row : row];
    target[turned ? x * height + y : y * width + x] = pixel;
  });
  return new photon.PhotonImage(new Uint8Array(target.buffer), turned ? height : width, turned ? width : height);
}

/** JPEG has no transparency, and what lies under a clear pixel is often black. */
function onWhite(picture: PhotonImage): PhotonImage {
  const pixels = picture.get_raw_pixels();
  const flat = pixels.map((value, index) =>
    index % 4 === 3 ? 255 : 255 - ((255 - value) * (pixels[index | 3] as number)) / 255,
  );
  return new photon.PhotonImage(flat, ...sizeOf(picture));
}

/** PNG keeps text and lines sharp, so it is tried first for all but photographs. */
function encode(picture: PhotonImage, photograph: boolean): Task {
  const png = photograph ? undefined : picture.get_bytes();
  if (png && png.length <= MAX_BYTES) return { bytes: png, mediaType: "image/png" };
  return { bytes: (photograph ? picture : onWhite(picture)).get_bytes_jpeg(JPEG_QUALITY), mediaType: "image/jpeg" };
}

function fit({ bytes, mediaType }: Task, orientation: number): Verdict {
  const picture = photon.PhotonImage.new_from_byteslice(bytes);
  const stored = sizeOf(picture);
  if (stored.includes(0)) return { problem: "it is empty" };
  const size: [number, number] = orientation > 4 ? [stored[1], stored[0]] : stored;
  if (Math.max(...size) <= MAX_SIDE && bytes.length <= MAX_BYTES) return { size };
  for (let scale = Math.min(1, MAX_SIDE / Math.max(...size)); ; scale *= 0.75) {
    const [across, down] = stored.map((side) => Math.max(1, Math.round(side * scale))) as [number, number];
    const small = upright(photon.resize(picture, across, down, photon.SamplingFilter.Triangle), orientation);
    const encoded = encode(small, mediaType === "image/jpeg");
    if (encoded.bytes.length <= MAX_BYTES) return { size, smaller: { ...encoded, size: sizeOf(small) } };
    small.free();
  }
}

/** The decoder reports every fault as a bare WebAssembly trap, and running out of memory too. */
function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

async function judge(task: Task, port: MessagePort): Promise<Verdict> {
  const { bytes, mediaType } = task;
  const header = attempt(() => imageSize(bytes));
  if (!header) return DAMAGED;
  const { width, height, orientation = 1 } = header;
  if (width * height > MAX_PIXELS) return { problem: `at ${width}×${height} it is too large: scale it down first` };
  // The decoder fills in what a lossy WebP lacks, but its header has the whole length.
  if (mediaType === "image/webp" && Buffer.from(bytes.subarray(0, 8)).readUInt32LE(4) + 8 > bytes.length)
    return DAMAGED;
  const maxBytes = decoderBytes(bytes.length, width * height);
  port.postMessage({ needsBytes: THREAD_BYTES + bytes.length + maxBytes } satisfies Need);
  await once(port, "message");
  photon = loadDecoder(maxBytes);
  return attempt(() => fit(task, orientation)) ?? DAMAGED;
}

if (parentPort) judge(workerData, parentPort).then((verdict) => parentPort?.postMessage(verdict));
