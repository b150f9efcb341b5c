import { RrnnError } from "@rrnn/core/errors";

/** Gives a call during server-side rendering an error that says so. */
export function requireBrowser(caller: string): void {
  if (typeof createImageBitmap === "function") return;
  const advice = "Call it once the page has loaded, or use @rrnn/node on a server.";
  throw new RrnnError("BACKEND_UNAVAILABLE", `${caller} of @rrnn/browser needs a browser. ${advice}`);
}
