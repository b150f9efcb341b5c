import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import * as sets from "@rrnn/datasets";
import { readPointing04 } from "@rrnn/datasets/internal";
import { afterAll, describe, expect, it } from "vitest";
import { dataPath, hasData } from "../../../test/support/data";
import { DATASETS } from "../src/readers/catalog";

// The brackets would break a reader that took the folder's name for a pattern.
const scratch = mkdtempSync(join(tmpdir(), "rrnn [sets] "));
afterAll(() => rmSync(scratch, { recursive: true }));

function tree(emptyFiles, texts = {}) {
  const root = mkdtempSync(join(scratch, "set"));
  for (const [path, text] of [...emptyFiles.map((path) => [path, ""]), ...Object.entries(texts)]) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}
const spell = (protocol) =>
  protocol.folds.map((fold) => fold.pairs.map((p) => `${basename(p.left.file)} ${basename(p.right.file)} ${p.same}`));

describe("LFW", () => {
  const photos = ["A_B/A_B_0001.jpg", "A_B/A_B_0012.JPG", "Zoë/Zoë_0001.jpg", "Zoë/Zoë_0002.jpg", "Zoë/._Zoë_0003.jpg"];
  const pairs = "2\t1\nA_B\t1\t12\nA_B\t1\tZoë\t2\nZoë\t1\t2\nZoë\t1\tA_B\t12\n";
  const expected = [
    ["A_B_0001.jpg A_B_0012.JPG true", "A_B_0001.jpg Zoë_0002.jpg false"],
    ["Zoë_0001.jpg Zoë_0002.jpg true", "Zoë_0001.jpg A_B_0012.JPG false"],
  ];

  it.each(["", "lfw/", "lfw-deepfunneled/"])("finds photos in '%s'", async (parent) => {
    const files = photos.map((path) => parent + path);
    const lfw = await sets.readLfw(tree(files, { "pairs.txt": pairs }));
    expect(spell(lfw.protocol)).toEqual(expected);
    expect(lfw.photos.map((photo) => photo.person)).toEqual(["A_B", "A_B", "Zoë", "Zoë"]);
  });

  it.each([
    ["Windows line ends and a BOM", `\ufeff${pairs.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${pairs}`, "utf16le")],
    ["a spreadsheet's padded rows", pairs.replaceAll("\t", ";").replaceAll("\n", ";;\n;;;\n")],
    ["a title, spaces and decomposed accents", `My pairs\n\n${pairs.replaceAll("\t", "   ").normalize("NFD")}`],
  ])("reads a list with %s", async (_, text) => {
    expect(spell((await sets.readLfw(tree(photos, { "pairs.txt": text }))).protocol)).toEqual(expected);
  });

  it.each([
    [pairs.replace("A_B\t1\t12\n", ""), /line 2: expected a name and two photo numbers/],
    [pairs.replace("Zoë\t1\tA_B\t12\n", ""), /has 3 pairs, but its first line promises 2 folds of 2/],
    ["", /lists nothing/],
  ])("refuses a list that lost lines", async (text, message) => {
    await expect(sets.readLfw(tree(photos, { "pairs.txt": text }))).rejects.toThrow(message);
  });

  it("counts the pairs whose photos are absent", async () => {
    const { protocol } = await sets.readLfw(tree(photos.slice(1), { "pairs.txt": pairs }));
    expect([protocol.absentPairs, spell(protocol)]).toEqual([2, [expected[1]]]);
  });
});

describe("CFP", () => {
  const index = (view) => [1, 2, 3].map((n) => `${n} ../Data/Images/00${n}/${view}/01.jpg`).join("\n");
  const photos = [1, 2].flatMap((n) => ["frontal", "profile"].map((view) => `Data/Images/00${n}/${view}/01.jpg`));
  const lists = {
    "Protocol/Pair_list_F.txt": index("frontal"),
    "Protocol/Pair_list_P.txt": index("profile"),
    "Data/list_name.txt": "50 Cent\nDr. Dre\nNot Here\n",
    "Protocol/Split/FP/08/same.txt": "1,1\n3,3",
    "Protocol/Split/FP/08/diff.txt": "1,2",
  };

  it("works when the lists name people who are absent", async () => {
    const { frontalProfile } = await sets.readCfp(tree(photos, lists));
    expect(frontalProfile).toMatchObject({ absentPairs: 1, folds: [{ name: "08" }] });
    expect(frontalProfile.folds[0].pairs).toMatchObject([
      { left: { person: "50 Cent", view: "frontal" }, right: { person: "50 Cent", view: "profile" }, same: true },
      { left: { person: "50 Cent" }, right: { person: "Dr. Dre" }, same: false },
    ]);
  });

  it.each([
    [{ "Data/list_name.txt": "Names\n50 Cent\nDr. Dre\nNot Here" }, /has 4 lines, but Pair_list_F.txt has 3/],
    [{ "Protocol/Split/FP/08/same.txt": "1,2" }, /same.txt, line 1: .* one person/],
    [{ "Protocol/Split/FP/08/diff.txt": "1,2\n1,9" }, /diff.txt, line 2/],
  ])("refuses lists that contradict each other", async (change, message) => {
    await expect(sets.readCfp(tree(photos, { ...lists, ...change }))).rejects.toThrow(message);
  });
});

it("reads Multi-PIE's neutral photos under one light, and splits at subject 200", async () => {
  const shots = ["01_01_080", "01_01_051", "02_01_051", "01_01_041", "01_01_240", "01_01_081", "01_02_051"];
  const files = ["200", "201"].flatMap((id) =>
    shots.flatMap((shot) => ["00", "07"].map((light) => `${id}/01/x/${id}_${shot}_${light}.png`)),
  );
  const root = tree(files);
  symlinkSync(root, join(root, "200", "loop"));
  const { train, gallery, probes } = sets.multiPieProtocol(await sets.readMultiPie(root));
  expect(train.map((photo) => `${photo.person} ${photo.yaw}`)).toEqual(["200 30", "200 0", "200 -45", "200 0"]);
  expect(gallery.map((photo) => basename(photo.file))).toEqual(["201_01_01_051_07.png"]);
  expect(probes.map((photo) => photo.yaw)).toEqual([30, -45]);
  expect((await sets.readMultiPie(root, { light: 0, maxYaw: 90 }))[3]).toMatchObject({ yaw: 90, light: 0 });
  await expect(sets.readMultiPie(root, { light: 3 })).rejects.toThrow(/no light 3, only 0, 7/);
  expect(await sets.detectLayout(root)).toBe("multipie");
});

it("reads Pointing'04's level heads, under either spelling", async () => {
  const root = tree([
    "Person01/person01246+0+0.jpg",
    "Person01/person01147+0+15.jpg",
    "Person01/person01140+0-90.jpg",
    "Person01/person01133-15+0.jpg",
    "Person01/person01172+30+0.jpg",
    "Person01/person01147+0+15.txt",
    "Personne12/personne12146+0+0.jpg",
  ]);
  const photos = await readPointing04(root);
  expect(photos.map(({ person, sitting, yaw }) => [person, sitting, yaw])).toEqual([
    ["01", 1, -90],
    ["01", 1, 15],
    ["01", 2, 0],
    ["12", 1, 0],
  ]);
  expect(await sets.readPhotoSet(root, async () => ({ people: [] }))).toEqual({ layout: "pointing04", photos });
});

it("reads London's yaws and expressions", async () => {
  const root = tree(["smiling_front/001_08.jpg", "neutral_front/001_03.jpg", "smiling_right_profile/001_10.jpg"]);
  expect(sets.londonProtocol(await sets.readLondon(root))).toMatchObject({
    gallery: [{ person: "001", yaw: 0, expression: "neutral" }],
    probes: [{ yaw: 90, expression: "smiling" }],
  });
});

it("reads CelebA", async () => {
  const root = tree(["img_align_celeba/img_align_celeba/000001.jpg", "img_align_celeba/img_align_celeba/000003.jpg"], {
    "identity_CelebA.txt": "000001.jpg 2880\n000002.jpg 7\n000003.jpg 12\n",
    "list_eval_partition.csv": "image_id,partition\n000001.jpg,0\n000003.jpg,2\n",
  });
  expect(await sets.readPhotoSet(root, null)).toMatchObject({
    layout: "celeba",
    photos: [
      { person: "2880", partition: "train" },
      { person: "12", partition: "test" },
    ],
  });
});

it.each(["Img/img_align_celeba/000001.jpg", "Img/img_align_celeba_png.7z/img_align_celeba_png/000001.png"])(
  "reads CelebA as its authors lay it out, with %s",
  async (photo) => {
    const lists = { "Anno/identity_CelebA.txt": "000001.jpg 2880\n", "Eval/list_eval_partition.txt": "000001.jpg 1\n" };
    const root = tree([photo, "Img/img_celeba.7z/img_celeba/000001.jpg"], lists);
    const photos = [{ file: join(root, photo), person: "2880", partition: "validation" }];
    expect(await sets.readPhotoSet(root, null)).toEqual({ layout: "celeba", photos });
    await expect(sets.readPhotoSet(tree([photo]), null)).rejects.toThrow("there is no identity_CelebA.txt");
    await expect(sets.readPhotoSet(tree(["Img/img_align_celeba.zip"], lists), null)).rejects.toThrow("not unpacked");
  },
);

it("draws YouTube Celebrities trials: one clip of each source trains, and two others test", async () => {
  const names = ["jet_li", "al_gore"].flatMap((name) =>
    [1, 2, 3].flatMap((source) => [1, 2, 3, 4].map((clip) => `0001_0${source}_00${clip}_${name}.avi`)),
  );
  const clips = await sets.readYtc(tree(names));
  const trials = sets.ytcTrials(clips);
  expect(trials).toHaveLength(10);
  for (const { train, test } of trials) {
    expect(new Set(train.map((clip) => clip.person + clip.source)).size).toBe(6);
    expect([train.length, test.length, new Set([...train, ...test]).size]).toEqual([6, 12, 18]);
  }
  expect(trials[0]).not.toEqual(trials[1]);
  expect(sets.ytcTrials(clips)).toEqual(trials);
  expect(() => sets.ytcTrials(trials[0].train)).toThrow(/none is left to test/);
});

it.each(["", "split number, pair number, first name, second name, is same\r\n"])("reads YouTube Faces", async (top) => {
  const frames = ["A/1/1.1000.jpg", "A/1/1.999.jpg", "A/5/5.1.jpg", "B/0/0.1.jpg"];
  const root = tree(
    frames.map((path) => `frame_images_DB/${path}`),
    { "splits.txt": `${top}1, 1, A/1, A/5, 1\r\n2, 1, A/1, B/0, 0\r\n2, 2, A/1, C/0, 0` },
  );
  const { videos, protocol } = await sets.readYtf(root);
  expect([spell(protocol), protocol.absentPairs]).toEqual([[["1 5 true"], ["1 0 false"]], 1]);
  expect((await sets.listFrames(videos[0].file)).map((file) => basename(file))).toEqual(["1.999.jpg", "1.1000.jpg"]);
});

it("hands a plain folder to the injected lister", async () => {
  const set = await sets.readPhotoSet(tree([]), async () => ({ people: [{ name: "Ada", photos: ["a.jpg"] }] }));
  expect(set).toEqual({ layout: "folder", photos: [{ file: "a.jpg", person: "Ada" }] });
});

it.each(
  Object.entries({
    lfw: sets.readLfw,
    cfp: sets.readCfp,
    london: sets.readLondon,
    multipie: sets.readMultiPie,
    pointing04: readPointing04,
    celeba: sets.readCelebA,
    ytc: sets.readYtc,
    ytf: sets.readYtf,
  }),
)("says where to get %s and how it is laid out", async (name, reader) => {
  const error = await reader(join(scratch, "absent")).catch((error) => error);
  expect(error.code).toBe("DATASET_MISSING");
  expect(error.message).toContain(DATASETS[name].source);
  expect(error.message).toContain(DATASETS[name].layout);
});

it.skipIf(!hasData("lfw", "cfp"))("reads the real LFW and CFP, whose folds share no people", async () => {
  const [lfw, cfp] = [await sets.readLfw(dataPath("lfw")), await sets.readCfp(dataPath("cfp"))];
  for (const [{ folds }, size] of [
    [lfw.protocol, 600],
    [cfp.frontalProfile, 700],
  ]) {
    expect(folds.map((fold) => fold.pairs.length)).toEqual(folds.map(() => size));
    const others = sets.samplesOf(folds.slice(1));
    expect(sets.withoutPeople(others, sets.samplesOf([folds[0]]))).toHaveLength(others.length);
  }
  expect(sets.withoutPeople(cfp.photos, lfw.photos).length).toBeLessThan(cfp.photos.length);
});
