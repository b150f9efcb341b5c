import * as browser from "@rrnn/browser";
import { createRecognizer, openGallery } from "@rrnn/node";

const [face] = await (await createRecognizer()).identify(await openGallery("people.db"), "party.jpg");
export const name: string | null = face.name;
// @ts-expect-error The types of other packages reach the user: this would pass if a box were `any`.
export const x: string = face.box.x;
// @ts-expect-error
await browser.createRecognizer({ backned: "wasm" });
