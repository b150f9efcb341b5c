// The two things that we need from inside an ONNX file, read field by field. The numbers are those of onnx.proto.

import { messageOf, RrnnError } from "@rrnn/core/errors";
import type { Writer } from "protobufjs/minimal.js";

const MODEL_GRAPH = 7;
const GRAPH = { node: 1, input: 11, output: 12, valueInfo: 13 };
const NODE_NAME = 3;
const FLOAT = 1;

interface Field {
  number: number;
  /** With its tag. */
  whole: Uint8Array;
  /** Of a string or a message. */
  content: Uint8Array;
}

async function loadProtobuf(): Promise<{ fieldsOf(message: Uint8Array): Field[]; write(): Writer }> {
  const module = await import("protobufjs/minimal.js");
  const { Reader, Writer } = module.default ?? module;
  return {
    write: () => new Writer(),
    fieldsOf(message) {
      const fields: Field[] = [];
      try {
        for (const reader = new Reader(message); reader.pos < reader.len; ) {
          const start = reader.pos;
          const tag = reader.uint32();
          let content: Uint8Array = new Uint8Array();
          if ((tag & 7) === 2) content = reader.bytes();
          else reader.skipType(tag & 7);
          fields.push({ number: tag >>> 3, whole: message.subarray(start, reader.pos), content });
        }
      } catch (cause) {
        throw new RrnnError("MODEL_DAMAGED", `This is not a whole ONNX file (${messageOf(cause)}).`, { cause });
      }
      return fields;
    },
  };
}

const contents = (fields: Field[], number: number): Uint8Array[] =>
  fields.filter((field) => field.number === number).map(({ content }) => content);

export async function firstNodeNames(file: Uint8Array, count: number): Promise<string[]> {
  const { fieldsOf } = await loadProtobuf();
  const nodes = contents(contents(fieldsOf(file), MODEL_GRAPH).flatMap(fieldsOf), GRAPH.node).slice(0, count);
  return contents(nodes.flatMap(fieldsOf), NODE_NAME).map((name) => new TextDecoder().decode(name));
}

/** A copy of a wholly convolutional model whose input `name` is 1 x 3 x any height x any width. */
export async function withOpenImageSize(file: Uint8Array, name: string): Promise<Uint8Array> {
  const { fieldsOf, write } = await loadProtobuf();
  const join = (parts: Uint8Array[]): Uint8Array => {
    const joined = new Uint8Array(parts.reduce((length, part) => length + part.length, 0));
    let offset = 0;
    for (const part of parts) {
      joined.set(part, offset);
      offset += part.length;
    }
    return joined;
  };
  const nested = (number: number, ...parts: Uint8Array[]): Uint8Array =>
    write()
      .uint32((number << 3) | 2)
      .bytes(join(parts))
      .finish();
  const integer = (number: number, value: number): Uint8Array =>
    write()
      .uint32(number << 3)
      .uint32(value)
      .finish();
  const text = (number: number, value: string): Uint8Array => nested(number, new TextEncoder().encode(value));
  // ValueInfoProto.type, TypeProto.tensor_type, then its elem_type and shape.
  const floats = (...shape: Uint8Array[]): Uint8Array => nested(2, nested(1, integer(1, FLOAT), ...shape));
  const dimensions = [integer(1, 1), integer(1, 3), text(2, "height"), text(2, "width")].map((one) => nested(1, one));

  const rewrite = ({ number, whole, content }: Field): Uint8Array[] => {
    if (number === GRAPH.valueInfo) return [];
    if (number !== GRAPH.input && number !== GRAPH.output) return [whole];
    const port = new TextDecoder().decode(contents(fieldsOf(content), 1)[0]);
    if (number === GRAPH.output) return [nested(number, text(1, port), floats())];
    return [port === name ? nested(number, text(1, port), floats(nested(2, ...dimensions))) : whole];
  };
  return join(
    fieldsOf(file).map(({ number, whole, content }) =>
      number === MODEL_GRAPH ? nested(number, ...fieldsOf(content).flatMap(rewrite)) : whole,
    ),
  );
}
