/** The first of a WebAssembly kernel's builds, in base64, that this engine takes. Not every engine has relaxed SIMD. */
export function decodeKernel(...builds: string[]): Uint8Array<ArrayBuffer> {
  const codes = builds.map((text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)));
  return codes.find((code) => WebAssembly.validate(code)) ?? codes[0];
}
