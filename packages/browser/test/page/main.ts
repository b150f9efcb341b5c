// What the tests reach through `page.evaluate`, as the global `kit`.

import * as rrnn from "@rrnn/browser";
import { storeConformance } from "@rrnn/filter-match/conformance";

const kit = {
  ...rrnn,
  storeConformance,
  /** Loaded on demand, as it brings tfjs into the page. */
  maths: () => import("./maths"),
  file: async (name: string) => new File([await (await fetch(`/files/${name}`)).blob()], name),
  failure: (attempt: Promise<unknown>) =>
    attempt.then(
      () => "no failure",
      (error) => `${error.code}: ${error.message}`,
    ),
};

export type Kit = typeof kit;

Object.assign(globalThis, { kit });
