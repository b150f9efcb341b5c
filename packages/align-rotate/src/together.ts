/** Enough for several workers to share, and few enough that their views take little memory. */
export const AT_ONCE = 16;

/** Starts several at a time, so that networks can run side by side. The results are in the order of the items. */
export async function together<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += AT_ONCE) {
    results.push(...(await Promise.all(items.slice(start, start + AT_ONCE).map(work))));
  }
  return results;
}
