import "@tensorflow/tfjs-backend-cpu";
import { createTfjsBackend, loadRrnn, trainPoseRrnn } from "@rrnn/core";

const samples = [
  { person: "Ada", yaw: 0, vector: [1, 0, 0] },
  { person: "Ada", yaw: 45, vector: [0.8, 0, 0.6] },
  { person: "Grace", yaw: 0, vector: [0, 1, 0] },
  { person: "Grace", yaw: 45, vector: [0, 0.8, 0.6] },
];
const backend = await createTfjsBackend("cpu");
const { model, history } = await trainPoseRrnn(backend, samples, { hidden: 8, epochs: 20 });
const [features] = await loadRrnn(backend, model).features([[0.8, 0, 0.6]]);
console.log(JSON.stringify({ lossFell: history.at(-1).loss < history[0].loss, features: features.length }));
