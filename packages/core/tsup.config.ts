import { packageBuild } from "../../tsup.base";

export default packageBuild({ entry: ["src/index.ts", "src/errors.ts", "src/contracts.ts"] });
