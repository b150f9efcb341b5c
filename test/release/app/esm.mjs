import * as rrnn from "@rrnn/node";
import job from "./job.cjs";

console.log(JSON.stringify(await job(rrnn, { backend: process.argv[2] })));
