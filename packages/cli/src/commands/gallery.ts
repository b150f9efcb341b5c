import type { Command } from "commander";

export function registerGalleryCommands(_program: Command): void {}
