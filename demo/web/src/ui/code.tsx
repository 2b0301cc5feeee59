import { count } from "./format.ts";

const MAX_LENGTH = 40_000;
const TOKEN =
  /(\/\/ .*|(?<= )# .*|\/\*\*[ \n](?:[^*]|\*(?!\/)){0,400}\*\/)|("(?:[^"\\\n]|\\.)*")|\b(import|export|from|const|await|if|new|declare|true|false|null)\b/g;

function highlight(text: string) {
  // Splitting on three groups gives: plain text, a comment, a string, a keyword, plain text…
  return text.split(TOKEN).map((piece, index) => {
    const kind = ["", "comment", "string", "keyword"][index % 4];
    return kind && piece ? <span class={kind}>{piece}</span> : piece;
  });
}

/** A block of text that scrolls by keyboard too. */
export function Code({ text, colour }: { text: string; colour?: boolean }) {
  const shown = text.slice(0, MAX_LENGTH);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
    <pre class="code" tabIndex={0}>
      {colour ? highlight(shown) : shown}
      {text.length > MAX_LENGTH && <em>{`\n… and ${count(text.length - MAX_LENGTH)} more characters`}</em>}
    </pre>
  );
}
