import * as fs from "node:fs/promises";
import { diskFiles } from "sele/disk";
import { caseNames, runCase } from "./conformance.ts";

const results = {};
for (const [index, name] of caseNames(true).entries()) {
  results[name] = await runCase(name, diskFiles(fs, `./${index}`));
}
console.log(JSON.stringify(results));
