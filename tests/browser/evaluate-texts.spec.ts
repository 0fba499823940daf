import { expect, test, TINY_MODEL } from "./harness";
import { EvaluatePage } from "./pages/evaluate";

test("two texts get their concepts lit, both graphs and a link, without the model", async ({ page, site }) => {
  const view = await new EvaluatePage(page, site).open("");
  await view.write(
    "Café ☕: a brown dog lies on a sofa. <b>There is a bicycle.</b>",
    "A brown dog lies on a couch. There is a lamp.",
  );
  await view.pressAndDownload("Score");
  await expect(view.halfScore).toBeVisible({ timeout: 120_000 });

  const caption = view.halfScore.locator(".half-text.caption");
  await expect(caption.locator("mark.matched", { hasText: "dog" })).toBeVisible();
  await expect(caption.locator("mark.invented", { hasText: "bicycle" })).toBeVisible();
  await expect(caption.locator(".lit-text")).toHaveText(
    "Café ☕: a brown dog lies on a sofa. <b>There is a bicycle.</b>",
  );
  await expect(view.halfScore.locator(".half-text.reference mark.omitted")).toHaveText(/lamp/);
  await expect(view.halfScore.locator(".half-graph.caption .arc.matched")).toHaveCount(1);

  await view.halfScore.getByRole("button", { name: "sofa: matched", exact: true }).focus();
  await expect(view.halfScore.getByRole("status")).toHaveText(/“sofa” matches “couch” in the reference/);
  await expect(view.halfScore.locator(".half-text.reference mark.lit")).toHaveText(/couch/);
  expect(site.hub.requests.filter((request) => request.url?.includes(TINY_MODEL))).toEqual([]);

  const figures = view.halfScore.locator(".figures .value");
  await view.write("A dog lies on a sofa.", "A dog lies on a sofa.");
  await expect(figures).toHaveText(["100", "100", "100"]);

  const link = await page.getByLabel("Link to these texts").inputValue();
  await page.goto("about:blank");
  await page.goto(link);
  await expect(page.getByLabel("Caption to score")).toHaveValue("A dog lies on a sofa.");
  await expect(figures).toHaveText(["100", "100", "100"]);
  await page.goto(link.slice(0, -4));
  await expect(view.notice).toContainText("This link cannot be opened");
});
