import { packageBuild } from "../../tsup.base";

// `shims` gives the CommonJS build an import.meta.url.
export default packageBuild({ entry: ["src/index.ts"], shims: true });
