// The charts and tables that a run wrote, shown below its answer.
import { useEffect, useState } from "preact/hooks";
import type { DurableEvent, Files } from "sele";
import { usePage } from "../page.ts";
import { download } from "../ui/download.ts";
import { Icon } from "../ui/icon.tsx";

/** Their paths, by the `seq` of each run's end. */
export function productsIn(events: readonly DurableEvent[]): Map<number, Set<string>> {
  const byRun = new Map<number, Set<string>>();
  let [paused, products] = [false, new Set<string>()];
  for (const event of events) {
    if (event.job) continue;
    if (event.type === "run_start") products = new Set();
    if (event.type.startsWith("run_")) paused = event.type === "run_pause";
    if (event.type === "run_end") byRun.set(event.seq, new Set(products));
    if (event.type !== "file" || !/\.(svg|csv)$/i.test(event.path)) continue;
    // Only a file's latest version can be read, and that is no longer an earlier run's work.
    for (const earlier of byRun.values()) earlier.delete(event.path);
    // Nor is it this run's if the visitor adds it during a pause.
    if (event.deleted || paused) products.delete(event.path);
    else products.add(event.path);
  }
  return byRun;
}

export function Products({ files, paths, slot }: { files: Files; paths: string[]; slot: string }) {
  const { report } = usePage();
  const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
  const save = (path: string) =>
    files.readBytes(path).then((content) => download(nameOf(path), content), report);
  return (
    <div class="products" slot={slot}>
      {paths.map((path) => /svg$/i.test(path) && <Chart key={path} files={files} path={path} />)}
      <div class="actions">
        {paths.map((path) => (
          <button key={path} type="button" class="button" onClick={() => save(path)}>
            <Icon name="download" /> Save {nameOf(path)}
          </button>
        ))}
      </div>
    </div>
  );
}

/**
 * An image runs no script and fetches nothing. A `data:` URL has no origin, so even when it is opened in a tab of its
 * own it cannot reach this page's storage, as a `blob:` URL could.
 */
function Chart({ files, path }: { files: Files; path: string }) {
  const [svg, setSvg] = useState<string>();
  useEffect(() => void files.read(path).then(setSvg, () => setSvg(undefined)), [files, path]);
  return svg ? <img src={`data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}`} alt={path} /> : null;
}
