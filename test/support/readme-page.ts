import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { build } from "esbuild";
import { root } from "./project.ts";

/** The README's first example. */
export const README_PAGE = /^```html\n(.*?)^```/ms.exec(readFileSync(join(root, "README.md"), "utf8"))[1];

/** That page with its script bundled, as Vite would serve it, and with axe. Only its model's address is changed. */
export async function bundledReadmePage(modelUrl: string): Promise<string> {
  const [script, code] = /<script type="module">(.*)<\/script>/s.exec(README_PAGE);
  const { outputFiles } = await build({
    stdin: { contents: code.replace("http://localhost:11434/v1", modelUrl), resolveDir: root },
    tsconfig: join(root, "tsconfig.json"),
    bundle: true,
    format: "esm",
    write: false,
  });
  const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");
  const inline = (type: string, text: string) =>
    `<script type="${type}">${text.replaceAll("</script", "<\\/script")}</script>`;
  return README_PAGE.replace(
    script,
    () => inline("text/javascript", axe) + inline("module", outputFiles[0].text),
  );
}
