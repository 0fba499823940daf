import { expect, test, TINY_MODEL } from "./harness";
import { Explore } from "./pages/explore";
import { setBudget } from "./pages/model";
import { recordedTokens } from "./pages/recorded";
import { expectUsable } from "./pages/usable";

const at = (method: string, token: number) => `#/explore?picture=dogs&method=${method}&token=${String(token)}`;

test("VCD shows its noised picture, both distributions, and the tokens that it changed", async ({ page, site }) => {
  const changed = recordedTokens("dogs/vcd").filter(({ detail }) => detail.rank > 1);
  const explore = await Explore.open(page, site, {}, at("vcd", changed[0].event));
  await expect(explore.transcript.locator(".token:has(.acted)").first()).toHaveAttribute(
    "data-event",
    String(changed[0].event),
  );
  await expect(explore.inspector).toContainText(/With the noised picture the model would say .* displaces/);
  await expect(explore.inspector.locator(".headings")).toHaveText(/Model\s*Noised\s*Result/);
  const best = Math.max(...(changed[0].detail.insight?.contrast?.result ?? []));
  const result = await explore.inspector.locator(".chosen .cell").last().textContent();
  expect(parseFloat(String(result))).toBeCloseTo(100 * best, 0);
  await expect(page.getByRole("figure").locator(".noised")).toHaveJSProperty("naturalWidth", 256);
  await expect(page.locator(".lane-label").last()).toContainText("Contrast");
  await expectUsable(page);
});

test("SID shows the patches that it keeps, and DoLa its early exit", async ({ page, site }) => {
  const [sid, dola] = ["sid", "dola"].map((method) => recordedTokens(`dogs/${method}`)[5]);
  const explore = await Explore.open(page, site, {}, at("sid", sid.event));
  const clear = page.getByRole("figure").locator(".rival rect[opacity='0.00']");
  const patches = sid.detail.insight?.contrast?.rival.patches ?? [];
  await expect(clear).toHaveCount(patches.length);
  const places = await clear.evaluateAll((cells: SVGRectElement[]) =>
    cells.map(({ x, y }) => 8 * y.baseVal.value + x.baseVal.value),
  );
  expect(new Set(places)).toEqual(new Set(patches));

  await page.goto(site.url({}, at("dola", dola.event)));
  await expect(explore.inspector).toContainText(
    `After only ${String(dola.detail.insight?.contrast?.rival.exit)} block`,
  );
  await expect(page.locator(".rival")).toHaveCount(0);
});

test("LEAD shows its mode and blend, and MemVR the block that looked again", async ({ page, site }) => {
  const latent = recordedTokens("dogs/lead").filter(({ detail }) => detail.insight?.mode?.latent);
  const explore = await Explore.open(page, site, {}, at("lead", latent[1].event));
  await expect(explore.transcript.locator(".acted")).toHaveCount(latent.length);
  await expect(explore.inspector).toContainText("Latent mode");
  await expect(explore.inspector.locator(".blend")).toBeVisible();

  const [looked] = recordedTokens("dogs/memvr").filter(({ detail }) => detail.insight?.look?.block);
  await page.goto(site.url({}, at("memvr", looked.event)));
  await expect(explore.inspector).toContainText(`so block ${String(looked.detail.insight?.look?.block)} looked`);
  expect(site.hub.requests).toEqual([]);
});

test("a base under rewinding brings its own settings, which a live run keeps", async ({ page, site }) => {
  const explore = await Explore.open(page, site, { model: TINY_MODEL, device: "cpu" }, "#/explore?picture=dogs");
  await page.getByLabel("Base decoder").selectOption({ label: "VCD" });
  await expect(page).toHaveURL(/base=vcd/);
  await expect(explore.answer).toContainText("over VCD");
  await expect(page.getByRole("slider", { name: "Contrast α" })).toBeVisible();
  // The tiny model has no verifier to rewind by.
  await explore.setMethod("vcd");
  await expect(page).toHaveURL(/method=vcd/);
  await page.getByRole("slider", { name: "Contrast α" }).fill("2");
  await setBudget(explore, 12);
  await explore.describe({ download: true });
  await explore.tokens.first().click();
  await expect(explore.inspector).toContainText("With the noised picture");

  await page.reload();
  await expect(page.getByRole("slider", { name: "Contrast α" })).toHaveValue("2");
  await explore.button("Reproduce").click();
  await expect(explore.answer).toContainText("Identical.");
});
