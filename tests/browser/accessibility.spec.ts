import { expect, test } from "./harness";
import { Explore } from "./pages/explore";
import { expectUsable } from "./pages/usable";

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 360],
] as const) {
  test.describe(`${colorScheme}, ${String(width)} px`, () => {
    test.use({ colorScheme, viewport: { width, height: 800 } });

    test("no view has a serious axe finding, overflows, or breaks the security policy", async ({ page, site }) => {
      const refusals: string[] = [];
      page.on("console", (message) => {
        if (message.text().includes("Content Security Policy")) refusals.push(message.text());
      });
      await page.emulateMedia({ reducedMotion: "reduce" });
      const explore = await Explore.open(page, site);
      await page.getByText("More settings").click();
      await explore.tokens.first().click();
      await expectUsable(page);
      await page.keyboard.press("Escape");

      for (const opener of [explore.button("Share"), explore.device, explore.runButton]) {
        await opener.click();
        await expect(page.getByRole("dialog")).toBeVisible();
        await expectUsable(page);
        await page.keyboard.press("Escape");
      }

      await page.getByRole("link", { name: "Compare" }).click();
      for (const part of [".on-curve", ".summary", ".answers"]) await expect(page.locator(part).first()).toBeVisible();
      await expectUsable(page);

      await page.getByRole("link", { name: "Learn" }).click();
      await page.getByText("Check your prediction").click();
      await expectUsable(page);
      expect(refusals).toEqual([]);
    });
  });
}

test("the theme can be switched, and is remembered", async ({ page, site }) => {
  const explore = await Explore.open(page, site);
  await explore.button("Switch between light and dark").click();
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("color-scheme", "dark");
});
