// The browser snippets in the documentation and in the first release's manual, as they stand there.

import { describe, expect, test } from "vitest";
import { hasProgram } from "../../../test/support/data";
import { blocksOf, pages, releasedManual } from "../../../test/support/pages";
import { fakeCamera } from "./support/chromium";
import { SHOTS, writeClip } from "./support/clips";
import { hasChromium, useKit } from "./support/kit";

const snippets = blocksOf("js", [...pages, ...releasedManual]).filter(({ code }) => code.includes("@rrnn/browser"));

describe.skipIf(!hasChromium || !hasProgram("ffmpeg"))("in Chromium", () => {
  const { files, open } = useKit((files) => fakeCamera(writeClip(`${files}/camera.y4m`, SHOTS.middle)));

  test.each(snippets)("$title names Ada", async (snippet) => {
    const [, names, code] = snippet.code.match(/^import (\{.*?\}) from "@rrnn\/browser";(.*)/s);
    const page = await open();
    await page.setContent('<input type="file"><video></video><img src="/files/1.jpg">');
    await page.setInputFiles("input", `${files}/1.jpg`);
    const printed = page.waitForEvent("console", {
      predicate: (message) => message.text().includes("Ada"),
      timeout: 0,
    });
    // The one that watches the camera never ends, so only a failure ends the race.
    const ran = page.evaluate(`(async () => { const ${names} = kit; ${code} })()`).then(() => printed);
    expect((await Promise.race([printed, ran])).type()).toBe("log");
    await page.close();
  });
});
