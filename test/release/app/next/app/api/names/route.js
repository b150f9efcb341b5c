import * as rrnn from "@rrnn/node";
import job from "../../../../job.cjs";

export async function GET() {
  return Response.json(await job(rrnn).catch(String));
}
