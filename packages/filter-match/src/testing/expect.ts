import { type ErrorCode, isRrnnError, messageOf } from "@rrnn/core/errors";

/** Compares as JSON, so the order of keys counts. */
export function expectEqual(actual: unknown, expected: unknown, what: string): void {
  const [got, wanted] = [actual, expected].map((value) => JSON.stringify(value));
  if (got !== wanted) throw new Error(`${what}: expected ${wanted}, got ${got}`);
}

export async function expectFailure(call: Promise<unknown>, code: ErrorCode, mention = ""): Promise<void> {
  const error = await call.then(
    () => "success",
    (reason: unknown) => reason,
  );
  if (isRrnnError(error, code) && error.message.includes(mention)) return;
  throw new Error(`Expected ${code} that mentions "${mention}", got: ${messageOf(error)}`);
}
