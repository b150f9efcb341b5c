// Works out why TensorFlow sees no GPU.

import { messageOf } from "@rrnn/core/errors";

/** What the libtensorflow 2.9 of tfjs-node-gpu opens at start. It uses no GPU if one of them is absent. */
const PARTS = [
  { part: "the NVIDIA driver", linux: ["libcuda.so.1"], win32: ["nvcuda.dll"] },
  {
    part: "CUDA 11",
    linux: ["cudart.so.11.0", "cublas.so.11", "cufft.so.10", "curand.so.10", "cusolver.so.11", "cusparse.so.11"].map(
      (name) => `lib${name}`,
    ),
    win32: ["cudart64_110", "cublas64_11", "cufft64_10", "curand64_10", "cusolver64_11", "cusparse64_11"].map(
      (name) => `${name}.dll`,
    ),
  },
  { part: "cuDNN 8", linux: ["libcudnn.so.8"], win32: ["cudnn64_8.dll"] },
];

/** Asks the system's own loader, which searches where TensorFlow's does. A library that opens is still no Node addon. */
function canOpen(library: string): boolean {
  try {
    process.dlopen({ exports: {} }, library);
    return true;
  } catch (error) {
    return messageOf(error).includes("did not self-register");
  }
}

export function whyNoGpu(): string {
  const { platform } = process;
  if (platform !== "linux" && platform !== "win32") return `CUDA runs on Linux and Windows, not on ${platform}.`;
  const missing = PARTS.flatMap(({ part, [platform]: libraries }) => {
    const absent = libraries.filter((library) => !canOpen(library));
    return absent.length > 0 ? [`${part} (${absent.join(", ")})`] : [];
  });
  if (missing.length > 0) return `Missing: ${missing.join("; ")}. For a newer CUDA, use the onnx-cuda backend.`;
  return "The driver, CUDA 11 and cuDNN 8 are installed. Check nvidia-smi and CUDA_VISIBLE_DEVICES.";
}
