import type { Commands } from "../frame/options";

export function registerPoseCommands(_commands: Commands): void {}
