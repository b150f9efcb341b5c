// Drives the page of examples/browser as a visitor does, with real clicks and keys.

import type { Page } from "puppeteer-core";
import { expect } from "vitest";

/** What a test controls in the page. */
interface Rig {
  /** The fake camera shows this file, dimmed by this much. */
  camera: { file: string; shade: number; isRefused?: boolean; stream?: MediaStream };
  /** Holds back all that is sent to the workers that exist now, until the function that it gives is called. */
  stallWorkers(): () => void;
  resume?(): void;
  isStorageFull?: boolean;
}

declare global {
  const rig: Rig;
}

/** Runs in the page, before its own scripts. Firefox's own fake camera cannot show a face, so this one is a canvas. */
export function installRig(): void {
  const workers = new Set<Worker>();
  const waiting = new Map<Worker, (() => void)[]>();
  const own: Rig = {
    camera: { file: "1.jpg", shade: 0 },
    stallWorkers() {
      for (const worker of workers) waiting.set(worker, []);
      return () => {
        const sends = [...waiting.values()].flat();
        waiting.clear();
        for (const send of sends) send();
      };
    },
  };
  Object.assign(globalThis, { rig: own });

  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (...message) {
    workers.add(this);
    const send = () => postMessage.apply(this, message);
    waiting.get(this)?.push(send) ?? send();
  };

  const { add } = IDBObjectStore.prototype;
  IDBObjectStore.prototype.add = function (...record) {
    const request = add.apply(this, record);
    if (!own.isStorageFull) return request;
    Object.defineProperty(this.transaction, "error", { value: new DOMException("", "QuotaExceededError") });
    request.addEventListener("success", () => this.transaction.abort());
    return request;
  };
  if (location.search === "?no-storage") {
    IDBFactory.prototype.open = () => {
      throw new DOMException("The operation is insecure.", "SecurityError");
    };
  }

  if (!navigator.mediaDevices) return;
  navigator.mediaDevices.getUserMedia = async () => {
    if (own.camera.isRefused) throw new DOMException("Permission denied", "NotAllowedError");
    const picture = await createImageBitmap(await (await fetch(`/files/${own.camera.file}`)).blob());
    const canvas = Object.assign(document.createElement("canvas"), { width: picture.width, height: picture.height });
    const context = canvas.getContext("2d") as CanvasRenderingContext2D;
    const stream = canvas.captureStream();
    const timer = setInterval(() => {
      if (!stream.active) clearInterval(timer);
      context.drawImage(picture, 6 * Math.sin(performance.now() / 300), 0);
      context.fillStyle = `rgb(0 0 0 / ${own.camera.shade})`;
      context.fillRect(0, 0, canvas.width, canvas.height);
    }, 150);
    own.camera.stream = stream;
    return stream;
  };
}

/** Long, as it is only ever reached by a failure. */
const PATIENCE = { timeout: 100_000, interval: 80 };

export const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, PATIENCE);

export function visitorOf(page: Page, files: string) {
  // Not by `$$eval`, which takes several round trips, and this is polled.
  const texts = (selector: string) =>
    page.evaluate(
      (selector) => Array.from(document.querySelectorAll(selector), ({ textContent }) => textContent),
      selector,
    );
  const sees = (selector: string, expected: (string | RegExp)[]) =>
    eventually(() => texts(selector)).toEqual(
      expected.map((text) => (typeof text === "string" ? text : expect.stringMatching(text))),
    );

  /** Scrolls to the control with this selector, label or text once it can be used, and gives its centre. */
  async function find(target: string): Promise<{ x: number; y: number }> {
    let centre: { x: number; y: number } | undefined;
    const look = async () => {
      centre = await page.evaluate((target) => {
        const scope = document.querySelector("dialog") ?? document;
        const control = /^[#.]/.test(target)
          ? scope.querySelector(target)
          : [...scope.querySelectorAll("button")].find((each) => (each.ariaLabel ?? each.textContent) === target);
        if (!control || control.ariaDisabled === "true") return undefined;
        control.scrollIntoView({ block: "nearest" });
        const { x, y, width, height } = control.getBoundingClientRect();
        return { x: x + width / 2, y: y + height / 2 };
      }, target);
      return centre ? target : undefined;
    };
    await eventually(look).toBe(target);
    return centre as { x: number; y: number };
  }

  async function press(target: string, count = 1): Promise<void> {
    const { x, y } = await find(target);
    await page.mouse.click(x, y, { count, delay: count > 1 ? 60 : 0 });
  }

  async function pick(button: string, ...names: string[]): Promise<void> {
    await find(button);
    await (await page.$(`input:is(${button} + *)`))?.uploadFile(...names.map((name) => `${files}/${name}`));
  }

  const focus = () =>
    page.evaluate(() => {
      const { id, ariaLabel, textContent, tagName } = document.activeElement as HTMLElement;
      return tagName === "BODY" ? "nothing" : id || ariaLabel || textContent;
    });

  async function giveName(name: string): Promise<void> {
    await eventually(focus).toBe("Name");
    await page.keyboard.type(name);
    await page.keyboard.press("Enter");
  }

  /** Also checks that the message can be seen without scrolling. */
  async function isTold(text: string | RegExp): Promise<void> {
    await sees("#status p", [text]);
    expect(await outOfView("#status")).toEqual([]);
  }

  const outOfView = (selector: string) =>
    page.evaluate(
      (selector) =>
        [...document.querySelectorAll(selector)].flatMap((element) => {
          const { top, left, bottom, right } = element.getBoundingClientRect();
          return top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth ? [] : element.outerHTML;
        }),
      selector,
    );

  return {
    texts,
    sees,
    press,
    pick,
    focus,
    giveName,
    isTold,
    outOfView,
    isReady: () => sees("#speed", [/^wasm/]),
    seesFaces: (...names: string[]) => sees(".chip .name", names),
    seesPeople: (...rows: string[]) => sees(".person", rows),
    async pressByKey(target: string): Promise<void> {
      await find(target);
      await page.focus(target.startsWith("#") ? target : `[aria-label="${target}"]`);
      await page.keyboard.press("Enter");
    },
    /** Waits until it has replaced the last picture, which may be of the same file. */
    async open(photo: string): Promise<void> {
      const shown = () => page.evaluate(() => document.querySelector("img")?.src ?? "");
      const before = await shown();
      await pick("#open", photo);
      await eventually(shown).not.toBe(before);
    },
    /** Tries until the dialog is there, as a live face may be found anew between the press and the release. */
    async pickFace(touch = () => press(".box")): Promise<void> {
      const isAsked = async () => {
        if ((await texts("dialog")).length > 0) return true;
        await touch();
        return (await texts("dialog")).length > 0;
      };
      await eventually(isAsked).toBe(true);
    },
    async enrol(name: string, ...photos: string[]): Promise<void> {
      await pick("#add-photos", ...photos);
      await giveName(name);
      await isTold(/^Added/);
    },
    /** Each face's box and label, from left to right. */
    places: () =>
      page.$$eval(".face", (faces) =>
        faces
          .map((face) => {
            const [box, label] = [...face.children].map((part) => part.getBoundingClientRect().toJSON() as DOMRect);
            return { name: face.ariaLabel, box, label };
          })
          .sort((a, b) => a.box.x - b.box.x),
      ),
  };
}
