import { readFileSync } from "node:fs";

/** The first block of a language in a page of docs/integrations. */
export function sample(page: string, language: string) {
  const text = readFileSync(`${import.meta.dirname}/../../docs/integrations/${page}.md`, "utf8");
  return text.split(`\`\`\`${language}\n`)[1].split("```")[0];
}
