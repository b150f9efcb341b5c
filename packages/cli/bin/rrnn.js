#!/usr/bin/env node
// Committed, because npm links a package's commands at install time, before dist/ is built.
import { main } from "../dist/index.js";

process.exitCode = await main(process.argv.slice(2));
