import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";

import { expect, FIXTURES, test } from "./harness";
import { calls, recordCalls } from "./harness/timeline";
import { Explore, type NamedFile } from "./pages/explore";

function named(name: string, buffer: Buffer): NamedFile {
  return { name, mimeType: "image/jpeg", buffer };
}

/** Opens a file under a JPEG's name, and gives the picture that the model would see, at 30 × 20. */
async function seen(explore: Explore, file: string): Promise<number[]> {
  await explore.upload(named("photo.jpg", readFileSync(path.join(FIXTURES, "pictures", file))));
  await explore.button("Not now").click();
  return explore.page.locator(".picture img").evaluate(async (image: HTMLImageElement) => {
    await image.decode();
    const context = new OffscreenCanvas(30, 20).getContext("2d");
    context?.drawImage(image, 0, 0, 30, 20);
    return [...(context?.getImageData(0, 0, 30, 20).data ?? [])];
  });
}

test("forms that Rust or only the browser can read give the plain picture", async ({ page, site }) => {
  const explore = await Explore.open(page, site);
  const plain = await seen(explore, "colour.png");
  const gap = (other: number[]) =>
    other.reduce((sum, level, at) => sum + Math.abs(level - plain[at]), 0) / other.length;
  expect(await seen(explore, "colour.lzw.tif")).toEqual(plain);
  for (const form of ["orientation-6.jpg", "cmyk.jpg", "lossy.avif"]) {
    expect(gap(await seen(explore, `colour.${form}`)), form).toBeLessThan(3);
  }
  expect(gap(await seen(explore, "grey.png"))).toBeGreaterThan(3);
});

test("what cannot or may not be read is refused with its cause", async ({ page, site }, info) => {
  await recordCalls(page);
  const explore = await Explore.open(page, site, {}, "#/explore?picture=coffee&method=greedy");

  // A browser would decode this GIF, whose screen is 12,000 × 12,000.
  const huge = Buffer.from("R0lGODlh4C7gLoAAAAAAAP///ywAAAAAAQABAAACAkQBADs=", "base64");
  await explore.upload(named("huge.gif", huge));
  await expect(explore.notice).toContainText(/huge\.gif.*12000 × 12000.*128 megapixels/);
  expect(await calls(page, "Prepare")).toHaveLength(1);

  await explore.upload(named("phone.heic", Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic")));
  await expect(explore.notice).toContainText(/phone\.heic.*HEIC.*JPEG or PNG/);

  const film = info.outputPath("film.jpg");
  writeFileSync(film, "");
  truncateSync(film, 3e9);
  await explore.upload(film);
  await expect(explore.notice).toContainText(/film\.jpg.*3000 MB.*512 MB/);
  await expect(explore.origin).toHaveText("Recording");
});
