/** The main job, on either platform's package: enrol two people, and name a group from left to right. */
module.exports = async function job(rrnn, { photo = (path) => path, backend } = {}) {
  const recognizer = await rrnn.createRecognizer({ backend });
  const gallery = await rrnn.openGallery(`${crypto.randomUUID()}.db`);
  for (const name of ["Ada", "Grace"]) await recognizer.enroll(gallery, name, [await photo(`people/${name}/1.jpg`)]);
  const faces = await recognizer.identify(gallery, await photo("party.jpg"));
  await gallery.close();
  await recognizer.close();
  return faces.toSorted((a, b) => a.box.x - b.box.x).map(({ name }) => name);
};
