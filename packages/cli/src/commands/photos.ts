import type { Command } from "commander";

export function registerPhotoCommands(_program: Command): void {}
