import { expect, test } from "./harness";
import { Explore } from "./pages/explore";
import { openTiny } from "./pages/model";
import { siteFile } from "./pages/recorded";

test("both probes show their recordings, and are fetched only once opened", async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  const explore = await Explore.open(page, site, {}, "#/explore?picture=dogs");
  await expect(explore.origin).toHaveText("Recording");
  expect(requests.filter((url) => url.endsWith("probes.json"))).toEqual([]);
  await page.getByText("Picture or habit?").click();

  for (const [id, title] of [
    ["dogs", "Two spaniels"],
    ["coffee", "Espresso"],
  ]) {
    await explore.pick(title);
    const { weights, passage } = JSON.parse(siteFile(`recordings/${id}/probes.json`).toString()) as {
      weights: { seen: number; blank: number }[];
      passage: string;
    };
    await expect(page.getByLabel("A passage that is false")).toHaveValue(passage);
    const doubled = weights.filter(({ seen, blank }) => seen - blank >= Math.LN2).length;
    await expect(page.locator(".reading")).toContainText(
      `${String(doubled)} of these ${String(weights.length)} tokens`,
    );
    await expect(page.locator(".answers dd")).toHaveText([/\w/, /\w/]);
  }
  await page.locator(".weighed span").first().hover();
  await expect(page.locator(".reading")).toContainText(/^“\w+”: .* with the picture, .* without\.$/);
  expect(site.hub.requests).toEqual([]);
});

test("the probes run live, on the run on show and on an edited passage", async ({ page, site }) => {
  const explore = await openTiny(page, site, { device: "cpu" });
  await explore.describe({ download: true });
  await page.getByText("Picture or habit?").click();
  await expect(page.locator(".answers")).toBeVisible();
  await explore.button("Weigh the run on show").click();
  await expect(page.getByRole("region", { name: "Blank the picture" })).toContainText("Live on this device");
  await expect(page.locator(".weighed span")).toHaveCount(await explore.tokens.count());

  const [form, passage] = [page.getByRole("form", { name: "Mislead the model" }), "There is a <b>zebra</b>."];
  await form.getByLabel("A passage that is false").fill(passage);
  await expect(page.locator(".answers")).toBeHidden();
  await explore.button("Ask with and without it").click();
  await expect(form).toContainText(/Live on this device.*The answer (moved|did not move)/);
  await page.reload();
  await expect(form.getByLabel("A passage that is false")).toHaveValue(passage);
});
