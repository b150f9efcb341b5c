export {
  type Candidate,
  createGallery,
  type Gallery,
  type GalleryStore,
  type Match,
  type Person,
} from "@rrnn/filter-match";
export { checkSheetPath, writeContactSheet } from "./contact-sheet";
export { type OpenGalleryOptions, openGallery, openSqliteStore } from "./open";
export { checkExport, exportGallery, importGallery } from "./transfer";
