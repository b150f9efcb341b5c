import type { Commands } from "../frame/options";

export function registerPairCommands(_commands: Commands): void {}
