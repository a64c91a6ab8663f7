import assert from "node:assert/strict";
import { join } from "node:path";
import { assertAccessible } from "./accessibility.mjs";

const DEVICES = {
  phone: { width: 360, height: 740, colorScheme: "dark" },
  desktop: { width: 1200, height: 800, colorScheme: "light" },
};

/**
 * Checks what the page shows on a dark phone and a light desktop: it fits, and axe-core finds
 * nothing serious. With SCREENSHOTS naming a folder, it is also saved there.
 */
export async function checkScreen(page, name) {
  for (const [device, { colorScheme, width, height }] of Object.entries(DEVICES)) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
    if (process.env.SCREENSHOTS) {
      const path = join(process.env.SCREENSHOTS, `${name}-${device}.png`);
      await page.screenshot({ path, fullPage: true, caret: "initial" });
    }
    const needed = await page.evaluate(() => document.documentElement.scrollWidth);
    assert.ok(needed <= width, `${name} is ${needed} px wide on a ${device}`);
    await assertAccessible(page);
  }
}
