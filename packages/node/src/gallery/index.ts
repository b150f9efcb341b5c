export {
  type Candidate,
  createGallery,
  type Gallery,
  type GalleryStore,
  type Match,
  type Person,
} from "@rrnn/filter-match";
export { type OpenGalleryOptions, openGallery, openSqliteStore } from "./open";
export { exportGallery, importGallery } from "./transfer";
