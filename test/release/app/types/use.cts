import { isRrnnError } from "@rrnn/core/errors";
import { createRecognizer } from "@rrnn/node";

export async function widthOf(photo: string): Promise<string> {
  const [face] = await (await createRecognizer()).detect(photo);
  // @ts-expect-error
  isRrnnError(face, "NO_SUCH_CODE");
  // @ts-expect-error
  return face.box.width;
}
