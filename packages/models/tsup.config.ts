import { packageBuild } from "../../tsup.base";
import { buildWeights } from "./scripts/weights/build";

export default packageBuild({
  entry: ["src/index.ts", "src/urls.ts"],
  shims: true,
  onSuccess: async () => buildWeights("dist/weights"),
});
