import { RrnnError } from "@rrnn/core/errors";

const LONGEST_NAME = 255;

/** The form in which a name is stored: Unicode NFC, trimmed, with single spaces. Case is kept, and matters. */
export function normalizeName(name: string): string {
  if (typeof name !== "string")
    throw new RrnnError("INVALID_ARGUMENT", `A name must be a string, not ${name === null ? name : typeof name}.`);
  const normal = name.normalize("NFC").replace(/\s+/g, " ").trim();
  if (normal === "") throw new RrnnError("INVALID_ARGUMENT", "A name cannot be empty.");
  if (normal.length > LONGEST_NAME) {
    throw new RrnnError("LIMIT_EXCEEDED", `The name "${normal.slice(0, 30)}..." is over ${LONGEST_NAME} characters.`);
  }
  if (/[\p{Cc}\p{Cs}]/u.test(normal)) {
    throw new RrnnError("INVALID_ARGUMENT", `The name ${JSON.stringify(normal)} has a character that is not text.`);
  }
  return normal;
}
