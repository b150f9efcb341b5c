export { callPipeline, createHostedEngine, type PipelineCall, type PipelineHost } from "./host";
export { createPipeline, type DecodedPhoto, type Pipeline, type PipelineParts } from "./pipeline";
export { fromReply, type Reply, toReply } from "./replies";
export { selectFaces } from "./selection";
