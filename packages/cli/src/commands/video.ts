import type { Command } from "commander";
import type { Commands } from "../frame/options";

export function registerVideoCommands(_commands: Commands): void {}

/** Adds the options that only videos use to `identify`, `enroll` or `verify`. */
export function withVideoOptions(command: Command): Command {
  return command;
}
