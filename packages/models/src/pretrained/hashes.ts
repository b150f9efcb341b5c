/** The build refuses to write, and the loader to read, any other bytes. */
export const WEIGHT_HASHES = {
  blazeface: { bytes: 552564, sha256: "23c16b77f95a5c0d8bad2c4389740aa8213f5899080e3f34f164a33eb1ccb86f" },
  facemesh: { bytes: 1217352, sha256: "41530a5e0c9f953e752572924c7c5101840a3441d973685b3afa8e88cb5b9194" },
  faceres: { bytes: 6408948, sha256: "7028b5cb02484dd05341dd42fc1db049a2fccc2e226329847fc3593746b3068c" },
  resnet29: { bytes: 6463448, sha256: "aa01dea90edb11b2d3d69f55e31ea9b8af71f7a49a515efc98329652dc6c88ab" },
};
