/** The build refuses to write, and the loader to read, any other bytes. */
export const WEIGHT_HASHES = {
  blazeface: { bytes: 551604, sha256: "4d3a68c16d277aeb6904a5d038dcee01e8e22c3a636d49b738bfd75209e81925" },
  faceboxes: { bytes: 648340, sha256: "7aa57e202011e42dd2cd4139e354461b66de306e8b48d8dcfed42aa0ef693104" },
  faceboxes8: { bytes: 335936, sha256: "3d0962248ba9a29bef83b43600a3be2f9317c8be09e96fbfb447cc72c5d4639c" },
  faceres8: { bytes: 3279972, sha256: "0459e7d2f07b18de02ae96b79529ab9443181cbf3be9892c833fed3bdf01aed8" },
  mobilefacenet8: { bytes: 1391996, sha256: "6604754dc08036401f1cc8b9ec2f2fc002e05759fefb6aa76335ad0271bc817a" },
  facemesh: { bytes: 1216636, sha256: "069033946c5f9a32c2b2446ad312a3113c59be510d42fe829e14cb3095e4279b" },
  faceres: { bytes: 6408344, sha256: "694d4f44117c61e7adb46c6df152674cad31c94df05d12fd6aab961ae9dbfafb" },
  mobilefacenet: { bytes: 2634728, sha256: "c6b0632ed2b682134139f1709dcb96e898b24d9b72452181ba2f400fd4fe0868" },
};
