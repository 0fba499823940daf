import { expect, type Locator, type Page } from "@playwright/test";

import { type Site, TINY_MODEL } from "../harness";
import { Explore } from "./explore";

/** Explore on a gallery picture, set for a short greedy run of the tiny model. */
export async function openTiny(page: Page, site: Site, parameters: Record<string, string> = {}): Promise<Explore> {
  const explore = await Explore.open(
    page,
    site,
    { model: TINY_MODEL, ...parameters },
    "#/explore?picture=coffee&method=greedy",
  );
  await setBudget(explore, 16);
  return explore;
}

/** Exactly this many tokens, unless the model ends sooner. */
export async function setBudget(explore: Explore, tokens: number): Promise<void> {
  await explore.setMore("Token budget", tokens);
  await explore.setMore("Whole sentences", false);
}

/** Runs `body` with the dialog about the model and device open. */
export async function inModelDialog<T>(explore: Explore, body: (dialog: Locator) => Promise<T>): Promise<T> {
  await explore.device.click();
  const dialog = explore.page.getByRole("dialog", { name: "Model and device" });
  const result = await body(dialog);
  await dialog.getByRole("button", { name: "Close" }).click();
  return result;
}

export async function expectStatus(explore: Explore, text: string | RegExp): Promise<void> {
  await inModelDialog(explore, (dialog) => expect(dialog).toContainText(text));
}
