// What a user of Human would write for the check-in service's two routes. It keeps people in memory, and checks nothing.

import { fastify } from "fastify";
import { loadPeer } from "../photos/peers";

const embed = await loadPeer({ library: "Human", runtime: "tfjs-node" });
const people = new Map<string, number[]>();
let last: Promise<unknown> = Promise.resolve();

/** One at a time, as Human drops faces when calls overlap. */
function describe(jpeg: Buffer): Promise<number[]> {
  const descriptor = last.then(async () => (await embed(jpeg))[0].descriptor);
  last = descriptor.catch(() => {});
  return descriptor;
}

const app = fastify();
app.addContentTypeParser(/^image\//, { parseAs: "buffer" }, (_request, body, done) => done(null, body));
app.post<{ Params: { name: string }; Body: Buffer }>("/people/:name", async ({ params, body }) => {
  people.set(params.name, await describe(body));
  return params;
});
app.post<{ Body: Buffer }>("/check-in", async ({ body }) => {
  const descriptor = await describe(body);
  const gaps = Array.from(people.values(), (other) => other.reduce((sum, x, at) => sum + (x - descriptor[at]) ** 2, 0));
  return { name: [...people.keys()][gaps.indexOf(Math.min(...gaps))] };
});
console.log(await app.listen({ host: "127.0.0.1", port: 0 }));
