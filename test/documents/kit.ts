import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { codeTool } from "sele/code";
import { documents } from "sele/documents";
import { openDesk, relay } from "../files/desk.ts";
import { root } from "../support/project.ts";

export const data = join(root, "../shared/data");
export const noData = !existsSync(join(data, "documents"));
export const real = (name: string) => new Uint8Array(readFileSync(join(data, "documents", name)));

export const textOnly = (model) => Object.assign(model, { accepts: (type) => type.startsWith("text/") });

/** A thread with these files, whose scripted model takes text alone, and whose tools a test calls directly. */
export async function deskWith(files, { plugins = [], limits = {}, ...options } = {}) {
  const all = [documents({ limits }), ...plugins];
  const desk = openDesk({ model: textOnly({ ...relay }), tools: [codeTool()], plugins: all, ...options });
  await desk.fill(files);
  return desk;
}
