// The Code tab. It is a download of its own, with the sources that its program is made from.
import { useMemo, useState } from "preact/hooks";
import { usePage } from "../page.ts";
import { Code } from "../ui/code.tsx";
import { Icon } from "../ui/icon.tsx";
import { programFor, type Subject } from "./program.ts";

export function CodePanel({ subject }: { subject: Subject }) {
  const { main, parts, packages } = useMemo(() => programFor(subject), Object.values(subject));
  return (
    <section class="code-panel">
      <p class="footnote">
        This agent, in your app. Make a Vite project from the vanilla-ts template, install{" "}
        {packages.join(" and ")}, and save {parts ? "both files" : "this file"}.
      </p>
      <FileHead name="main.ts" code={main} />
      <Code text={main} colour />
      {parts && (
        <>
          <FileHead name="parts.ts" code={parts} />
          <details>
            <summary>What main.ts imports, such as the tools</summary>
            <Code text={parts} colour />
          </details>
        </>
      )}
    </section>
  );
}

function FileHead({ name, code }: { name: string; code: string }) {
  const { report } = usePage();
  const [copied, setCopied] = useState<string>();
  const copy = () => navigator.clipboard.writeText(code).then(() => setCopied(code), report);
  return (
    <h2>
      src/{name}
      <button type="button" class="button quiet" onClick={copy}>
        <Icon name={copied === code ? "check" : "copy"} /> {copied === code ? "Copied" : "Copy"} {name}
      </button>
    </h2>
  );
}
