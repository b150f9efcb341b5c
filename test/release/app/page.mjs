import * as rrnn from "@rrnn/browser";
import job from "./job.cjs";

const photo = async (path) => (await fetch(`/photos/${path}`)).blob();

export const namesOrError = () => job(rrnn, { photo }).then(JSON.stringify, String);
