// These tests replay the papers' published logs through scripted models. They show that the control flow is the
// papers', and say nothing about a live model.
import { existsSync, readFileSync } from "node:fs";

const folder = new URL("../../../shared/data/", import.meta.url);

export const noLogs = !existsSync(folder);

export const readLog = (name: string) =>
  readFileSync(new URL(name, folder), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
