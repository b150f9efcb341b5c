import { RrnnError } from "@rrnn/core/errors";

export type DatasetName = "lfw" | "cfp" | "london" | "multipie" | "pointing04" | "celeba" | "wider" | "ytc" | "ytf";

export interface DatasetInfo {
  title: string;
  /** Where to get it. */
  source: string;
  layout: string;
}

export const DATASETS: Readonly<Record<DatasetName, DatasetInfo>> = {
  lfw: {
    title: "LFW",
    source: "https://vis-www.cs.umass.edu/lfw/ (lfw.tgz and pairs.txt)",
    layout: "pairs.txt, and lfw/<Name>/<Name>_0001.jpg",
  },
  cfp: {
    title: "CFP",
    source: "http://www.cfpw.io/",
    layout: "Data/Images/001/frontal/01.jpg, Protocol/Pair_list_F.txt, Protocol/Split/FP/01/same.txt and so on",
  },
  london: {
    title: "the Face Research Lab London Set",
    source: "https://doi.org/10.6084/m9.figshare.5047666",
    layout: "<expression>_<view>/<id>_<01 to 10>.jpg, such as neutral_front/001_03.jpg",
  },
  multipie: {
    title: "Multi-PIE",
    source: "Carnegie Mellon University, under licence (https://www.cs.cmu.edu/afs/cs/project/PIE/MultiPie/)",
    layout: "<subject>_<session>_<recording>_<camera>_<light>.png at any depth, such as 001_01_01_041_07.png",
  },
  pointing04: {
    title: "Pointing'04",
    source: "the Head Pose Image Database of Inria's Prima project (Gourier, Hall and Crowley, 2004)",
    layout: "Person<id>/person<id><sitting><number><tilt><yaw>.jpg, such as Person01/person01147+0+15.jpg",
  },
  celeba: {
    title: "CelebA",
    source: "https://mmlab.ie.cuhk.edu.hk/projects/CelebA.html",
    layout:
      "Anno/identity_CelebA.txt, Eval/list_eval_partition.txt and Img/img_align_celeba/, or all three in one folder",
  },
  wider: {
    title: "WIDER FACE",
    source: "http://shuoyang1213.me/WIDERFACE/ (the validation images and the annotations)",
    layout: "wider_face_split/wider_face_val_bbx_gt.txt or boxes.txt, and <event>/<photo>.jpg at any depth",
  },
  ytc: {
    title: "YouTube Celebrities",
    source: "the SEQAM lab at Rutgers University (Kim, Kumar, Pavlovic and Rowley, 2008)",
    layout: "<index>_<source video>_<clip>_<name>.avi, such as 0244_03_004_anderson_cooper.avi",
  },
  ytf: {
    title: "YouTube Faces",
    source: "https://www.cs.tau.ac.il/~wolf/ytfaces/",
    layout: "splits.txt, and <Name>/<video number>/ folders of frames beside it or in frame_images_DB/",
  },
};

export function missingDataset(name: DatasetName, folder: string, lacks: string): RrnnError {
  const { title, source, layout } = DATASETS[name];
  const advice = `Get it from ${source}. Expected layout: ${layout}.`;
  return new RrnnError("DATASET_MISSING", `Cannot find ${title} in ${folder}: ${lacks}. ${advice}`);
}
