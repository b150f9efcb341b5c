import type { PipelineCall, Reply } from "@rrnn/recognizer";

export interface Job {
  call: PipelineCall;
  /** How many cores this call may use. */
  threads: number;
}

export interface JobResult {
  reply: Reply;
  /** The backend that ran it, once one has started. */
  backend?: string;
}
