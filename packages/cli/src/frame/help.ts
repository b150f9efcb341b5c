// What `--help` says after a command's options: its rules, and its lines of JSON.

import type { Command } from "commander";

const NOTES: Record<string, string> = {
  "": `Results go to stdout. Errors, warnings and progress go to stderr.

Exit status:
  0         every input was handled, also with no face or no match
  1         an input failed or was refused, or the command could not run
  2         a wrong call
  130, 143  stopped by Ctrl-C or SIGTERM; what was stored is kept
  141       the reader of stdout went away`,

  embed: `Faces come largest first. Videos in folders are passed over.

With --json, a photo is {"file", "faces"}, and a face is
  {"box": {"x", "y", "width", "height"}, "score", "landmarks", "roll", "yaw",
   "quality", "flaws", "embedding", "space"}`,

  verify: `Compares the subject of each input. The verdict is not in the exit status.
The false-match rate is 0.001 by default.

With --json: {"files", "same", "distance", "threshold", "confidence"}, and a
"reason" for different people.`,

  enroll: `Stores the subject of each photo, and refuses a photo with no face, no clear
subject or too poor a face. It warns of a face that has a flaw, is unlike the
person's others, or belongs to someone else. Enrolling a photo again adds
nothing, so a stopped run can be repeated. --cluster reads the photos again, so
run it in the folder where \`cluster\` ran.

With --json, person by person and with videos last:
  {"file", "name", "status", "face", "box", "quality", "flaws"}
"status" is "added" or "duplicate". "unusual" and "belongsTo" are the warnings.`,

  identify: `Give --gallery or --video-model. The false-match rate is 0.01 by default.

--annotate writes party.annotated.jpg or clip.annotated.mp4, and for inputs of
one name party-2.annotated.jpg and so on. It replaces the copies of an earlier
run, and never an input.

With --json, a photo is {"file", "faces"}. A face is as in \`embed\`, with "name",
"distance", "threshold" and "confidence" in place of its embedding. A stranger
has the name null and a "reason". A video is {"file", "tracks"}, and a track has
"name", "person", and "start" and "end" in seconds. "annotated" is a copy's path.
A line has an "error" too if its video is damaged or its copy was not written.`,

  watch: `Runs until the stream ends, or until Ctrl-C.

With --json: {"time", "faces", "dropped"}. A face is as in \`identify\`, with a
"track" and a "person".`,

  cluster: `The false-match rate is 0.1 by default. To keep the groups, use \`album\`.

With --json, a photo is {"file", "faces"}, and each face has its "cluster".
Cluster 0 has the most faces.`,

  gallery: `Each takes --gallery. Only import and salvage make a missing gallery. An export
replaces no file but an earlier export. Salvage fails if any face is lost.

With --json:
  list         {"name", "faces"} for each person, with any "data"
  list NAME    {"name", "face", "yaw", "quality", "source"} for each face
  rename       {"name", "from"}
  merge, move  {"name", "from", "faces"}, with the faces' new ids
  data         {"name", "data"}
  remove       {"name", "removed"}
  export       {"file", "people", "faces"}
  import       {"file", "added", "duplicates"}
  salvage      {"file", "added", "duplicates", "lost", "unnamed"}
  calibrate    {"calibration"}`,

  album: `Each takes --album, a file that the first scan makes. A person is a name, or an
id from \`people\`. A face is an id from \`faces\`.

With --json:
  scan         a line for each file that failed, and then one with the counts
  people       {"person", "name", "faces"} for each group
  faces, find  {"file", "box", "face", "person", "name", "status", "quality"},
               and in a video "start", "end" and "time". "file" is a full path,
               and "person" and "name" may be null
  corrections  {"message", "person"}`,

  "train embedding": `Needs 12 people with two photos each. It holds out from 10 to 1,000 people, and
reports two figures on them, before and after: the share of a person's pairs
that match when 0.1% of strangers' pairs do, and the equal error rate. A gain
means that the first rose by more than twice its standard error, and the second
did not rise. With no gain, the file holds only thresholds. Use it with --head.`,

  "train correction": `Needs 40 people in all and 12 of each kind, and does far better with hundreds.
It prints the held-out people's false matches before and after, for each kind and
each degradation. The kinds' names do not go into the file. An embedder with no
calibration gets one from the training people. Use the file with --head.`,

  "train nn4": `The learning rate starts at 0.001, after 20 steps of warm-up. A batch has from 4
to 256 photos, and each needs about 40 MB. With the triplet loss, --validation is
0 by default. With fewer than 20 people who have two photos, nobody is held out,
and the model has no thresholds until \`rrnn gallery calibrate\`.

OUT.checkpoint is written each epoch, every 500 steps and on Ctrl-C. Aligned
faces take 27 KB each in the cache folder, in a file that is deleted as soon as
it is opened, so a resumed run aligns them again. Use the model with --embedder.`,

  export: `For an NN4 it also writes FILE.onnx.json, which --embedder takes. That is a new
embedder with no thresholds: enrol into a new gallery, and calibrate it.`,

  doctor: `Starts each backend, runs the models, tries both photo decoders and looks for
ffmpeg. A check is "ok", "absent" (only that part is missing) or "failed" (photos
cannot be recognised, and the exit status is 1).

With --json: {"ok", "checks": [{"name", "status", "detail"}]}`,
};

export function addHelpNotes(command: Command, path: readonly string[] = []): void {
  const note = NOTES[path.join(" ")];
  if (note) command.addHelpText("after", `\n${note}`);
  for (const subcommand of command.commands) addHelpNotes(subcommand, [...path, subcommand.name()]);
}
