import { expect, test } from "./harness";
import { withBrowser } from "./harness/browser";
import { Explore } from "./pages/explore";
import { mended, Script } from "./pages/script";

const RECORDING = "#/explore?picture=coffee&method=reverse";

test("a link opens in a fresh profile with its text, chart and score, and no model", async ({ page, site }) => {
  const sender = await Explore.open(page, site, {}, RECORDING);
  const [score, link] = [await sender.score(), await sender.link()];
  expect(link.length).toBeLessThan(2000);
  await withBrowser({}, async (fresh) => {
    const receiver = new Explore(fresh.pages()[0]);
    await receiver.page.goto(link);
    await expect(receiver.answer).toContainText("Not yet reproduced");
    expect(await receiver.text()).toBe(await sender.text());
    expect(await receiver.score()).toEqual(score);
    await expect(receiver.page.locator("path.below")).toHaveAttribute("d", /M/);
  });
  expect(site.hub.requests).toEqual([]);
});

test("a cut or altered link says so, and shows no other run", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, RECORDING);
  const link = await explore.link();
  await page.goto(link.slice(0, -40));
  await expect(explore.notice).toContainText("cut short");
  await expect(explore.transcript).toBeHidden();
  await page.goto(link.slice(0, -40) + (link.at(-40) === "A" ? "B" : "A") + link.slice(-39));
  await expect(explore.notice).toContainText("altered");
});

test("text in a run is only ever text, on the page and in the figure", async ({ page, site }) => {
  const markup = `<img/src=x/onerror="alert(1)">&amp;`;
  const explore = await Explore.open(page, site);
  await explore.upload(new Script().say(markup).file(markup));
  await expect(explore.origin).toHaveText("Shared run");
  await page.goto(await explore.link());
  await page.reload();
  await expect(explore.transcript).toHaveText(markup);
  await expect(explore.answer.getByRole("heading")).toContainText(markup);
  const svg = (await explore.save("Save SVG")).buffer.toString();
  const texts = await page.evaluate(
    (svg) =>
      [...new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("text")].map((it) => it.textContent),
    svg,
  );
  expect(texts).toContain(markup);
});

test("a run file and an exported PNG reopen with every detail", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, RECORDING);
  await expect(explore.origin).toHaveText("Recording");
  const text = await explore.text();
  for (const file of [await explore.save("Save run file"), await explore.save("Save PNG")]) {
    await explore.pick("Tabby cat");
    await expect(explore.origin).toHaveText("Recording");
    await explore.hand("drop", file);
    await expect(explore.origin).toHaveText("Shared run");
    expect(await explore.text()).toBe(text);
    await explore.tokens.first().click();
    await expect(explore.inspector.getByRole("listitem")).toHaveCount(10);
  }
});

test("an edited run file is refused, and the run on show stays", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, RECORDING);
  await expect(explore.origin).toHaveText("Recording");
  const file = mended().file();
  await explore.hand("paste", { ...file, buffer: Buffer.from(file.buffer.toString().replace("0.87", "0.01")) });
  await expect(explore.notice).toContainText("Could not open scripted.json: it was altered");
  await expect(explore.origin).toHaveText("Recording");
});

test("a teacher can hide parts and embed the rest", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, RECORDING);
  const frame = await explore.sharing(async (dialog) => {
    await dialog.getByText("For a course page").click();
    await dialog.getByLabel("Controls").check();
    await dialog.getByLabel("Score").check();
    return dialog.getByRole("textbox", { name: "Embed" }).inputValue();
  });
  // The stand-in hub is the other origin at hand.
  site.hub.fault = (_, response) => Boolean(response.writeHead(200, { "Content-Type": "text/html" }).end(frame));
  await page.goto(`${site.hub.origin}/course.html`);
  const embedded = page.frameLocator("iframe");
  await expect(embedded.locator(".chart")).toBeVisible();
  await expect(embedded.getByRole("link", { name: "Open in Doubletake" })).toBeVisible();
  for (const part of [".masthead", ".controls", ".scoring"]) await expect(embedded.locator(part)).toBeHidden();
});
