import { expect, test } from "./harness";
import { Explore } from "./pages/explore";

test("the first screen plays a recorded rewind, and downloads no model or engine", async ({ page, site }) => {
  const requests: string[] = [];
  page.on("request", (request) => requests.push(request.url()));
  const explore = await Explore.open(page, site);
  await expect(explore.origin).toHaveText("Recording");
  await expect(explore.button("Pause")).toBeVisible();
  await expect(explore.rewinds.first()).toBeVisible();
  await expect(explore.device).toHaveText("No model");
  expect(requests.filter((url) => url.includes("/engine/"))).toEqual([]);
  expect(site.hub.requests).toEqual([]);
});

test("with reduced motion the recording is shown whole and still", async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const explore = await Explore.open(page, site);
  await expect(explore.origin).toHaveText("Recording");
  await expect(explore.narration).toContainText("kept in", { timeout: 1000 });
});

test("every photograph has a credit and a scored recording", async ({ page, site }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  const explore = await Explore.open(page, site);
  const thumbnails = await page.getByRole("group", { name: "Gallery" }).getByRole("button").all();
  expect(thumbnails.length).toBeGreaterThanOrEqual(12);
  for (const thumbnail of thumbnails) {
    await thumbnail.click();
    await expect(page.locator("figcaption")).toContainText(`${String(await thumbnail.getAttribute("title"))} · `);
    await expect(explore.narration).toContainText("kept in");
    expect(await explore.score()).toHaveLength(3);
  }
});

test("the controls snap to recordings, and Back and reload keep the view", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, "#/explore?picture=coffee&method=greedy");
  await expect(explore.answer).toContainText("Greedy ·");
  await explore.setMethod("reverse");
  await expect(page).toHaveURL(/method=reverse/);
  const milder = page.url();
  await page.getByRole("slider", { name: "Threshold τ" }).press("ArrowLeft");
  await expect(page).not.toHaveURL(milder);
  await expect(explore.origin).toHaveText("Recording");

  await explore.playhead.fill("20");
  await explore.tokens.first().click();
  const text = await explore.text();
  await page.reload();
  await expect(explore.inspector).toBeVisible();
  expect(await explore.text()).toBe(text);

  await page.goBack();
  await expect(page).toHaveURL(milder);
  await page.goBack();
  await expect(explore.answer).toContainText("Greedy ·");
});

test("the score follows the playhead", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, "#/explore?picture=coffee&method=greedy");
  const list = (name: string) => explore.scoring.getByRole("list", { name });
  expect((await explore.score())[2]).toBeGreaterThan(0);
  await expect(list("Matched")).toContainText("cup");
  await explore.playhead.fill("3");
  await expect(explore.scoring).toContainText("Of the text so far");
  // "The image depicts" names nothing. Recall need not fall: an omitted object counts only once.
  await expect(list("Matched")).not.toContainText("cup");
  await expect(list("Omitted")).toContainText("cup");
  expect((await explore.score())[2]).toBe(0);
});

test("the download asks first, with size and time, and can be declined", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, "#/explore?load=1");
  await expect(explore.consent).toContainText("513 MB");
  await expect(explore.consent).toContainText(/\d+ seconds at 100 Mbit\/s/);
  await explore.button("Not now").click();
  await explore.runButton.click();
  await expect(explore.consent).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(explore.origin).toHaveText("Recording");
  expect(site.hub.requests).toEqual([]);
});

test("an address that names nothing says so", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, "#/explore?picture=unicorn");
  await expect(explore.notice).toContainText("no picture called “unicorn”");
  await page.goto(site.url({}, "#/explore?picture=coffee&tau=7"));
  await expect(explore.notice).toContainText("tau must be a number from 0 to 1");
  await explore.pick("Espresso");
  await expect(explore.origin).toHaveText("Recording");
});
