import { createMemoryStore } from "@rrnn/filter-match";
import { storeConformance } from "@rrnn/filter-match/conformance";
import { test } from "vitest";

for (const { name, run } of storeConformance) {
  test(`the memory store ${name}`, () =>
    run(async () => {
      const store = createMemoryStore();
      return async () => ({ ...store });
    }));
}
