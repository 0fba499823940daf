import { expect, test } from "./harness";
import { Explore } from "./pages/explore";
import { long, mended, Script } from "./pages/script";

let explore: Explore;

test.beforeEach(async ({ page, site }) => {
  explore = await Explore.open(page, site);
  await explore.upload(mended().file());
  await expect(explore.origin).toHaveText("Shared run");
});

test("a discarded attempt stays where it branched, with its ⟨UN⟩, attempt and temperature", async ({ page }) => {
  await expect(explore.transcript).toHaveText(
    "A cup✓.02 stands beside a dog✗.87 ↶ attempt 1, T 0 a spoon✓.20 on a table✓.05.",
  );
  await expect(explore.narration).toHaveText("1 phrase doubted, 1 rewind. 10 tokens kept in 12 steps.");
  await expect(explore.answer).toContainText("small head trained on the frozen model");
  await page.getByLabel("taken back").uncheck();
  await expect(explore.transcript).not.toContainText("dog");
});

test("the playhead steps both ways through a rewind, by keyboard too", async ({ page }) => {
  await explore.button("Next doubt").click();
  await expect(explore.narration).toHaveText("“a dog” is doubted: its ⟨UN⟩ of 0.87 is above τ = 0.3.");
  expect(await explore.text()).toBe("A cup stands beside a dog");
  await page.keyboard.press("ArrowRight");
  await expect(explore.narration).toContainText("Trying again at temperature 0.1");
  expect(await explore.text()).toBe("A cup stands beside");
  await page.keyboard.press("ArrowLeft");
  await expect(explore.rewinds).toHaveCount(0);

  await explore.playhead.fill("2");
  await expect(explore.transcript).toHaveText("A cup");
  await explore.playhead.press("Space");
  await expect(explore.narration).toContainText("kept in");
  await expect(explore.button("Play")).toBeVisible();
});

test("moving τ shows at once which phrases would fail", async ({ page }) => {
  const flagged = explore.transcript.locator(".mark.flagged");
  await explore.setTau(0.1);
  await expect(flagged).toHaveText(["?.20"]);
  await expect(explore.narration).toContainText("At τ = 0.1, 1 of 3 kept phrases would fail.");

  await page.getByRole("slider", { name: "Preview τ" }).hover();
  await page.mouse.down();
  await page.mouse.move(600, 5000);
  await page.mouse.up();
  await expect(flagged).toHaveCount(3);
});

test("a selected token shows its alternatives, its rule and the attention", async ({ page }) => {
  await explore.transcript.getByText("dog").click();
  await expect(explore.inspector).toContainText("Its phrase, “a dog”, has ⟨UN⟩ 0.87.");
  await expect(explore.inspector).toContainText("Taken because it is the likeliest.");
  await expect(explore.inspector.getByRole("listitem")).toHaveText(["dog50.0%chosen", "other25.0%"]);
  const picture = page.getByRole("figure");
  await expect(picture).toContainText("It is not proof");
  await expect(picture.locator("rect[opacity='0.00']")).toHaveAttribute("x", "5");

  await page.keyboard.press("ArrowRight");
  await expect(explore.inspector.getByRole("heading")).toHaveText("Token “a”");
  await page.keyboard.press("Escape");
  await expect(explore.inspector).toBeHidden();
});

test("the chart and the text point at each other", async ({ page }) => {
  await explore.transcript.getByText("stands").hover();
  const cursor = await page.locator(".chart .cursor").boundingBox();
  if (!cursor) throw new Error("the chart shows no cursor");
  await page.mouse.move(cursor.x + 1.5 * cursor.width, cursor.y + 10);
  await expect(explore.transcript.locator(".marked")).toHaveText("beside");
});

test("a run with no rewind says so, and offers a stricter τ", async () => {
  await explore.upload(new Script().phrase("A cup", 0.25).say(".").file());
  await expect(explore.narration).toContainText("Nothing was doubted at τ = 0.3.");
  await expect(explore.narration.getByRole("button")).toHaveText(/^Try τ = 0\.[012]/);
});

test("running out of attempts is stated", async () => {
  await explore.upload(mended().file(undefined, "out_of_attempts"));
  await expect(explore.narration).toContainText("It ran out of attempts");
});

test("scrubbing 1,024 tokens with 50 rewinds touches only what changes", async () => {
  await explore.upload(long().file());
  await expect(explore.tokens).toHaveCount(1024);
  await expect(explore.rewinds).toHaveCount(50);

  const added = await explore.playhead.evaluate(async (slider: HTMLInputElement) => {
    let added = 0;
    const observer = new MutationObserver((changes) => (added += changes.flatMap((it) => [...it.addedNodes]).length));
    observer.observe(document.querySelector(".transcript") as Element, { childList: true, subtree: true });
    for (let step = 60; step > 0; step--) {
      slider.value = String(Number(slider.max) - step);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise(requestAnimationFrame);
    }
    return added;
  });
  expect(added).toBeGreaterThan(0);
  expect(added).toBeLessThan(400);
});
