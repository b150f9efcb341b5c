import type { Commands } from "../frame/options";

export function registerNn4Commands(_commands: Commands): void {}
