// Writes a graph as an ONNX file.

import protobuf from "protobufjs/minimal.js";
import { onnx } from "../../generated/onnx.js";
import { type Attribute, type Data, dependencies, ELEMENT_TYPES, map, type Node, type Value } from "./value";

/** The newest that every execution provider covers well. */
const OPSET = 17;
/** More than a node, a port or the heading of a weight takes. */
const BYTES_PER_VALUE = 256;

export interface Graph {
  name: string;
  inputs: [name: string, value: Value][];
  outputs: [name: string, value: Value][];
}

function attributeProto([name, value]: [string, Attribute]): onnx.IAttributeProto {
  const { INT, STRING, FLOAT, INTS } = onnx.AttributeProto.AttributeType;
  if (typeof value === "number") return { name, type: INT, i: value };
  if (typeof value === "string") return { name, type: STRING, s: Buffer.from(value) };
  return "float" in value ? { name, type: FLOAT, f: value.float } : { name, type: INTS, ints: [...value] };
}

function nodeProto(node: Node, name: string, nameOf: (value: Value) => string): onnx.INodeProto {
  return {
    name: `${node.op}${name}`,
    opType: node.op.replace(/.*\./, ""),
    domain: node.op.match(/(.*)\./)?.[1],
    input: node.inputs.map((input) => (input ? nameOf(input) : "")),
    output: node.second ? [`${name}/first`, name] : [name],
    attribute: Object.entries(node.attributes).map(attributeProto),
  };
}

function elementType({ dtype }: Value): number {
  return ELEMENT_TYPES[dtype === "sequence" ? "float32" : dtype];
}

function tensorProto(name: string, value: Value, data: Data): onnx.ITensorProto {
  const rawData = new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  return { name, dims: [...value.shape], dataType: elementType(value), rawData };
}

function portProto([name, value]: [string, Value]): onnx.IValueInfoProto {
  const elemType = elementType(value);
  if (value.dtype === "sequence") return { name, type: { sequenceType: { elemType: { tensorType: { elemType } } } } };
  // A negative length is left open.
  const dim = value.shape.map((dimValue) => (dimValue < 0 ? {} : { dimValue }));
  return { name, type: { tensorType: { elemType, shape: { dim } } } };
}

export function encodeModel({ name, inputs, outputs }: Graph): Uint8Array {
  const names = new Map(inputs.map(([name, value]) => [value, name]));
  const named = outputs.map(([name, value]): [string, Value] => {
    // A value has one name, so an input, a constant or a repeated result needs a node of its own.
    const own = value.node && !names.has(value) ? value : map("Identity", value);
    names.set(own, name);
    return [name, own];
  });
  const values = dependencies(named.map(([, value]) => value));
  for (const value of values) if (!names.has(value)) names.set(value, `/${names.size}`);
  const nameOf = (value: Value): string => names.get(value) as string;

  const graph: onnx.IGraphProto = {
    name: name || "graph",
    node: values.flatMap((value) => (value.node ? nodeProto(value.node, nameOf(value), nameOf) : [])),
    initializer: values.flatMap((value) => (value.data ? tensorProto(nameOf(value), value, value.data) : [])),
    input: inputs.map(portProto),
    output: named.map(portProto),
  };
  // Left to grow, the writer would hold the weights up to three times over.
  const writer = protobuf.Writer.create();
  writer.buf = Buffer.alloc(values.reduce((sum, { data }) => sum + (data?.byteLength ?? 0) + BYTES_PER_VALUE, 0));
  const irVersion = onnx.Version.IR_VERSION_2021_7_30;
  const domains = new Set(graph.node?.flatMap(({ domain }) => domain ?? []));
  const opsetImport = [{ version: OPSET }, ...[...domains].map((domain) => ({ domain, version: 1 }))];
  const model = { irVersion, producerName: "rrnn", graph, opsetImport };
  return onnx.ModelProto.encode(model, writer).finish(true);
}
