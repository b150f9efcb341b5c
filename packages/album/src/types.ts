import type { Box } from "@rrnn/align-rotate";
import type { EmbeddingModel, TaskOptions } from "@rrnn/core/contracts";
import type { Gallery } from "@rrnn/filter-match";
import type { PhotoInput, Recognizer } from "@rrnn/node";
import type { FileFailure } from "@rrnn/node/internal";

/** A group of faces that the album takes for one person. */
export interface AlbumPerson {
  /** An id such as "p12". It lasts once the person has been named or corrected. */
  person: string;
  name: string | null;
  /** How many faces they have. Copies of one file count once. */
  faces: number;
  /** Whether they are left out of lists and suggestions. */
  hidden: boolean;
  /** A good face to show for them, or null if none of their files is there. */
  cover: number | null;
}

/** A face in a photo, or one appearance in a video. */
export interface AlbumFace {
  /** The full path. */
  file: string;
  /** In pixels of the photo as it is displayed. */
  box: Box;
  /** Its id, which corrections take. */
  face: number;
  /** Null for a face that is in no group. */
  person: string | null;
  name: string | null;
  /** `guessed` until the user has said whose it is, or has named or corrected its group. `dismissed` is "not a face". */
  status: "guessed" | "confirmed" | "dismissed";
  /** From 0 to 1: how likely the face is to match a good photo of its owner. */
  quality: number;
  /** In a video, the seconds at which the face comes into view. */
  start?: number;
  /** In a video, the seconds at which it is gone. */
  end?: number;
  /** In a video, the seconds at which it is in `box`. */
  time?: number;
  /** From the face that `findLike` was given. */
  distance?: number;
}

/** A part of a list. Without a limit, the list runs to its end. */
export interface Page {
  offset?: number;
  limit?: number;
}

/** Which people to list. */
export interface PeopleQuery extends Page {
  /** Lists the hidden people, in place of the others. */
  hidden?: boolean;
  /** Only those whose name holds this text, in any case. */
  search?: string;
}

/** Which faces to list. With no filter it is all, but for those that were dismissed. */
export interface FacesQuery extends Page {
  /** An id or a name. Null lists the faces that are in no group. */
  person?: string | null;
  status?: AlbumFace["status"];
  /** Only the faces in this photo or video. */
  file?: string;
  /** Lists a face once for each copy of its file, and not just for the first. */
  copies?: boolean;
}

/** A face's photo, or its frame of a video, for showing. */
export interface FacePhoto {
  /** Upright, and made smaller if it was large. */
  jpeg: Uint8Array;
  /** The size of the original as it is displayed, which is what boxes are measured in. */
  width: number;
  height: number;
  /** The faces in it, with the one that was asked for. */
  faces: AlbumFace[];
}

/** A name on a part of a photo. */
export interface NamedRegion {
  name: string;
  /** In shares, from 0 to 1, of the width and height of the photo as it is displayed. */
  box: Box;
}

/** Where a scan gets the names that other tools gave. */
export interface RegionReader {
  /** Changes when names that are kept outside the photo do, as in a sidecar. Every scan asks it of every photo. */
  stamp(file: string): string;
  /** Asked when the photo or its stamp is new. `bytes` are the photo's. An error goes in the scan's `failures`. */
  read(file: string, bytes: Uint8Array): Promise<NamedRegion[]>;
}

/** The names to give other tools for one photo. */
export interface PhotoNames {
  file: string;
  /** In pixels, as it is displayed. */
  width: number;
  height: number;
  regions: NamedRegion[];
  /** Names that were read or written before, on faces that no longer have them. */
  outdated: NamedRegion[];
}

/** How to scan. */
export interface ScanOptions extends TaskOptions {
  /** Whether to look at videos too, as it does by default. They need ffmpeg. */
  videos?: boolean;
  /**
   * Names the faces that lie in named regions: by default those in XMP, and with false none. A name is taken once, so it
   * never undoes a later correction.
   */
  regions?: RegionReader | false;
}

/** What a scan did. All but `faces` and `names` count files. */
export interface ScanResult {
  /** New or changed, and looked at. */
  scanned: number;
  /** Moved, renamed or copied, and known by their content. */
  recognized: number;
  unchanged: number;
  /** No longer in their folder. Their faces are left out of results until they are found again. */
  missing: number;
  /** The new faces. */
  faces: number;
  /** The faces that got a name from a region. */
  names: number;
  /** What could not be read. The next scan tries again. */
  failures: FileFailure[];
}

/** A yes-or-no question: is `other`, or else the lone `face`, the same as `person`? */
export interface Suggestion {
  person: AlbumPerson;
  /** Null if the question is about one face that is in no group. */
  other: AlbumPerson | null;
  /** That face, or one of `other`'s. */
  face: number;
  /** The share of strangers who would be less alike. It is for one pair, and the album holds many. */
  confidence: number;
}

/** What a correction did. */
export interface AlbumChange {
  /** A sentence for the user. */
  message: string;
  /** Whom it left the faces with. */
  person: string | null;
}

/** Counts over the files that are present. */
export interface AlbumInfo {
  files: number;
  faces: number;
  people: number;
  /** The folders that a scan with no folders goes through. */
  folders: string[];
  /** What `undo` would take back. */
  lastChange: string | null;
}

/**
 * Who is in a collection of photos. A `person` is an id or a name, and an unknown one is the error UNKNOWN_PERSON.
 * A change is on the disk when its promise resolves.
 */
export interface Album {
  /**
   * Looks at what is new or changed in the folders, and groups it. With none, it takes those of earlier scans. If the
   * recognizer has another head than the album, it regroups first.
   *
   * A file that was moved, renamed or copied is known by its content. An edited photo is looked at again, and what the
   * user said passes to the faces that are still in it. A file that cannot be read is reported, and tried again by the
   * next scan. A scan that is killed loses about a second of work, or the video that it was reading.
   */
  scan(recognizer: Recognizer, folders?: string | readonly string[], options?: ScanOptions): Promise<ScanResult>;
  /**
   * Leaves a folder's files out of results, and stops scanning it. A scan of it, or of a folder above it, brings them
   * back with their names.
   */
  dropFolder(folder: string): Promise<{ files: number }>;
  /** Groups again what the user has not spoken for, by this model's head. It reads no photo. */
  regroup(model: EmbeddingModel, options?: TaskOptions): Promise<void>;

  info(): Promise<AlbumInfo>;
  /** Those with the most faces come first. */
  people(query?: PeopleQuery): Promise<AlbumPerson[]>;
  person(person: string): Promise<AlbumPerson>;
  /** In the order in which they were found. */
  faces(query?: FacesQuery): Promise<AlbumFace[]>;
  face(face: number): Promise<AlbumFace>;
  /** The faces of these people, in each file that shows them all. */
  find(people: string | readonly string[]): Promise<AlbumFace[]>;
  /** The faces of whoever is the subject of the photo, nearest first. */
  findLike(recognizer: Recognizer, photo: PhotoInput, options?: TaskOptions): Promise<AlbumFace[]>;
  /** The most useful come first. */
  suggestions(page?: Page): Promise<Suggestion[]>;
  /** A small square JPEG. It is made from the file the first time, and kept. */
  thumbnail(face: number): Promise<Uint8Array>;
  photo(face: number): Promise<FacePhoto>;

  /** A name that somebody else has merges the two. Null takes the name away. */
  name(person: string, name: string | null): Promise<AlbumChange>;
  /** Makes one person of several. Two different names are refused. */
  merge(people: readonly string[]): Promise<AlbumChange>;
  /** Says that two people are not the same. */
  keepApart(person: string, other: string): Promise<AlbumChange>;
  /** Moves faces to a new person, who stays apart from the old. */
  split(faces: readonly number[]): Promise<AlbumChange>;
  /** Says whose these faces are. A name that nobody has makes a new person. */
  assign(faces: readonly number[], person: string): Promise<AlbumChange>;
  /** "Not this person": says that these faces are not whose they are now, or not `person`'s. */
  reject(faces: readonly number[], person?: string): Promise<AlbumChange>;
  /** "Not a face". `assign` brings one back. */
  dismiss(faces: readonly number[]): Promise<AlbumChange>;
  hide(person: string, hidden?: boolean): Promise<AlbumChange>;
  /** Answers a suggestion. Only its ids are read. */
  answer(
    suggestion: { person: { person: string }; other: { person: string } | null; face: number },
    same: boolean,
  ): Promise<AlbumChange>;
  /** Takes back the last correction that still stands. */
  undo(): Promise<AlbumChange>;
  /** Removes a person, and erases their vectors and thumbnails. It cannot be undone, and nor can what came before it. */
  forget(person: string): Promise<AlbumChange>;

  /** Adds the best confirmed faces of named people to a gallery: all of them, or `people`. */
  enroll(
    gallery: Gallery,
    model: EmbeddingModel,
    people?: readonly string[],
  ): Promise<{ name: string; added: number }[]>;
  /** Names the groups that a gallery knows. */
  nameFrom(gallery: Gallery, model: EmbeddingModel, options?: TaskOptions): Promise<AlbumPerson[]>;
  /**
   * Hands each photo that has names, or outdated ones, to `write`. Faces that are only `guessed` are left out unless
   * asked for. An error of `write` goes in `failures`.
   */
  exportNames(
    write: (photo: PhotoNames) => Promise<void>,
    options?: TaskOptions & { guessed?: boolean },
  ): Promise<{ files: number; failures: FileFailure[] }>;

  close(): Promise<void>;
}
