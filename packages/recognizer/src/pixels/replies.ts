// Results and errors as messages, since an error loses its code when it is cloned to another thread.

import { type ErrorInfo, RrnnError, toErrorInfo } from "@rrnn/core/errors";

export type Reply = { value: unknown } | { error: ErrorInfo };

export async function toReply(work: () => Promise<unknown>): Promise<Reply> {
  try {
    return { value: await work() };
  } catch (error) {
    return { error: toErrorInfo(error) };
  }
}

export function fromReply(reply: Reply): unknown {
  if ("error" in reply) throw new RrnnError(reply.error.code, reply.error.message);
  return reply.value;
}
