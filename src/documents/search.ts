// The work of `search_files`.

import type { ToolContext } from "../kernel/index.ts";
import { withoutGuarded } from "../plugins/files/guarded.ts";
import { isReserved } from "../plugins/files/mounts.ts";
import { asDirectory } from "../plugins/files/paths.ts";
import { Texts } from "../plugins/files/reading.ts";
import { filesAt } from "../plugins/files/search-tools.ts";
import { pauser } from "../plugins/pauser.ts";
import { addTerms, fold, MAX_QUERY, Ranking } from "../plugins/ranking.ts";
import { countTokens, fitStart } from "../plugins/tokens.ts";
import type { Cache } from "./cache.ts";
import { type Passage, passagesOf } from "./passages.ts";

export interface SearchInput {
  query: string;
  path: string;
}

const FOUND = 5;

/** `cache` has the passages of each text. */
export async function search(
  { query, path }: SearchInput,
  context: ToolContext,
  cache: Cache<Passage[]>,
): Promise<string> {
  const terms = addTerms(new Map(), query.slice(0, MAX_QUERY));
  if (!terms.size) throw new Error("The query has no words. Give a question, or the words to look for.");
  // Earlier results and summaries repeat the files, and would crowd them out.
  const all = (await filesAt(path, context)).filter(
    (file) => isReserved(asDirectory(path)) || !isReserved(file.path),
  );
  const { files, notice } = await withoutGuarded(all, context);

  const texts = new Texts(files, context);
  const ranking = new Ranking<[path: string, Passage]>(terms);
  const pause = pauser();
  for await (const { path, text: whole } of texts) {
    // What a guard masks must not move a passage up or down either.
    const text = (await context.screen(whole).catch(texts.skip)) ?? "";
    const name = fold(path);
    for (const passage of cache.get(text) ?? cache.set(text, passagesOf(text), text.length)) {
      ranking.add([path, passage], name + passage.folded);
      await pause();
    }
    context.signal.throwIfAborted();
  }

  const notices = [notice, texts.notice].filter(Boolean);
  const best = ranking.best().slice(0, FOUND);
  const shown = best.length
    ? []
    : [`Nothing found under ${path}. Try other words, in the language of the files.`];
  let room = context.budget - countTokens(notices.join("\n\n"));
  for (const [path, { place, line, text }] of best) {
    const entry = `${path}:${line}:${place && ` [${place}]`}\n${text}`;
    const cost = countTokens(entry) + 2;
    if (cost > room && shown.length) break;
    shown.push(fitStart(entry, Math.max(room - 2, 50)));
    room -= cost;
  }
  return [...shown, ...notices].join("\n\n");
}
