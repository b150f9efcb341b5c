import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { registerAlbumCommands } from "./commands/album";
import { registerCorrectionCommand } from "./commands/correction";
import { registerDoctorCommand } from "./commands/doctor";
import { registerEmbedCommand } from "./commands/embed";
import { registerEnrollCommand } from "./commands/enroll";
import { registerGalleryCommands } from "./commands/gallery";
import { registerIdentifyCommand } from "./commands/identify";
import { registerNn4Commands } from "./commands/nn4";
import { registerPairCommands } from "./commands/pairs";
import { registerExportCommand, registerPoseCommands } from "./commands/pose";
import { registerVerifyCommand } from "./commands/verify";
import { registerVideoCommands } from "./commands/video";
import { registerWatchCommand } from "./commands/watch";
import { registerWiderCommand } from "./commands/wider";
import { CommandEnd, EXIT } from "./frame/action";
import { addHelpNotes } from "./frame/help";
import type { Commands } from "./frame/options";
import { hideAddresses, refuseMisplacedUrl } from "./frame/secrets";

export function createProgram(args: readonly string[]): Command {
  const program = new Command("rrnn")
    .description("Face recognition on photos, folders and video.")
    .version(version)
    .option("--json", "print one line of JSON for each input, and nothing else")
    .option("--backend <name>", "where the networks run; `rrnn doctor` lists them (default: onnx, else wasm)")
    .configureHelp({ showGlobalOptions: true })
    .showHelpAfterError("Add --help to see how to call it.")
    .configureOutput({ outputError: (message, write) => write(hideAddresses(message, args)) })
    .hook("preAction", (_, command) => refuseMisplacedUrl(command))
    .exitOverride();
  registerEmbedCommand(program);
  registerVerifyCommand(program);
  registerEnrollCommand(program);
  registerIdentifyCommand(program);
  registerWatchCommand(program);
  registerGalleryCommands(program);
  registerAlbumCommands(program);
  const commands: Commands = {
    train: program.command("train").description("train a model on your own people"),
    evaluate: program.command("eval").description("measure accuracy on a research data set"),
  };
  registerPairCommands(commands);
  registerWiderCommand(commands);
  registerPoseCommands(commands);
  registerVideoCommands(commands);
  registerNn4Commands(commands);
  registerCorrectionCommand(commands);
  registerExportCommand(program);
  registerDoctorCommand(program);
  addHelpNotes(program);
  return program;
}

/** Runs one command line, given without the program's name, and returns its exit status. */
export async function main(args: readonly string[]): Promise<number> {
  try {
    await createProgram(args).parseAsync(args, { from: "user" });
    return EXIT.ok;
  } catch (error) {
    if (error instanceof CommandEnd) return error.status;
    if (error instanceof CommanderError) return error.exitCode === 0 ? EXIT.ok : EXIT.wrongCall;
    throw error;
  }
}
