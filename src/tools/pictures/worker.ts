// The thread that checks one picture, and scales it down if need be.
import { parentPort, workerData } from "node:worker_threads";
import { PhotonImage, resize, SamplingFilter } from "@silvia-odwyer/photon-node";
import { imageSize } from "image-size";
import type { Task, Verdict } from ".";

/** The strictest API's limit, which applies once a request has many pictures. */
const MAX_SIDE = 2000;
/** As base64 this is the 5 MiB that the strictest API takes. */
const MAX_BYTES = 3.75 * 2 ** 20;
/** Scaling holds about 20 bytes for each. */
const MAX_PIXELS = 25_000_000;
const JPEG_QUALITY = 85;
const DAMAGED: Verdict = { problem: "it is damaged or cut short" };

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
  return new PhotonImage(new Uint8Array(target.buffer), turned ? height : width, turned ? width : height);
}

/** JPEG has no transparency, and what lies under a clear pixel is often black. */
function onWhite(picture: PhotonImage): PhotonImage {
  const pixels = picture.get_raw_pixels();
  const flat = pixels.map((value, index) =>
    index % 4 === 3 ? 255 : 255 - ((255 - value) * (pixels[index | 3] as number)) / 255,
  );
  return new PhotonImage(flat, ...sizeOf(picture));
}

/** PNG keeps text and lines sharp, so it is tried first for all but photographs. */
function encode(picture: PhotonImage, photograph: boolean): Task {
  const png = photograph ? undefined : picture.get_bytes();
  if (png && png.length <= MAX_BYTES) return { bytes: png, mediaType: "image/png" };
  return { bytes: (photograph ? picture : onWhite(picture)).get_bytes_jpeg(JPEG_QUALITY), mediaType: "image/jpeg" };
}

function judge({ bytes, mediaType }: Task): Verdict {
  const { width, height, orientation = 1 } = imageSize(bytes);
  if (width * height > MAX_PIXELS) return { problem: `at ${width}×${height} it is too large: scale it down first` };
  // The decoder fills in what a lossy WebP lacks, but its header has the whole length.
  if (mediaType === "image/webp" && Buffer.from(bytes.subarray(0, 8)).readUInt32LE(4) + 8 > bytes.length)
    return DAMAGED;
  const picture = PhotonImage.new_from_byteslice(bytes);
  const stored = sizeOf(picture);
  if (stored.includes(0)) return { problem: "it is empty" };
  const size: [number, number] = orientation > 4 ? [stored[1], stored[0]] : stored;
  if (Math.max(...size) <= MAX_SIDE && bytes.length <= MAX_BYTES) return { size };
  for (let scale = Math.min(1, MAX_SIDE / Math.max(...size)); ; scale *= 0.75) {
    const [across, down] = stored.map((side) => Math.max(1, Math.round(side * scale))) as [number, number];
    const small = upright(resize(picture, across, down, SamplingFilter.Triangle), orientation);
    const encoded = encode(small, mediaType === "image/jpeg");
    if (encoded.bytes.length <= MAX_BYTES) return { size, smaller: { ...encoded, size: sizeOf(small) } };
  }
}

try {
  parentPort?.postMessage(judge(workerData));
} catch {
  // The decoder reports every fault as a bare WebAssembly trap.
  parentPort?.postMessage(DAMAGED);
}
