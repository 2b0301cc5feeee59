/** @jsxImportSource preact */
// Markdown that a model wrote. Its tokens become elements and text nodes, so none of it is ever read as HTML.

import {
  getDefaults,
  Lexer,
  type MarkedToken,
  type Token,
  Tokenizer,
  type Tokens,
  type TokensList,
} from "marked";
import { type ComponentChild, h } from "preact";
import { useMemo } from "preact/hooks";
import { CopyButton } from "./controls.tsx";

/** A long text is parsed in sections of about this many characters, so a stream parses only its last again. */
const SECTION = 3000;
// Some Markdown takes quadratic time or worse to parse. What is past one of these limits is shown as it is.
const MAX_SECTION = 30_000;
const MAX_DEPTH = 12;
const MAX_MARKS = 400;

class BoundedLexer extends Lexer {
  #depth = 0;

  constructor() {
    // HTML is never recognised, so it shows as the text that it is.
    const tokenizer = Object.assign(new Tokenizer(), { html: () => undefined, tag: () => undefined });
    super({ ...getDefaults(), tokenizer });
  }

  blockTokens(text: string, tokens: Token[] = [], isClipped?: boolean): TokensList {
    if (++this.#depth > MAX_DEPTH) tokens.push({ type: "escape", raw: text, text });
    else super.blockTokens(text, tokens, isClipped);
    this.#depth--;
    return tokens as TokensList;
  }

  inlineTokens(text: string, tokens: Token[] = []): Token[] {
    if ((text.match(/[*_~[`]/g)?.length ?? 0) <= MAX_MARKS) return super.inlineTokens(text, tokens);
    tokens.push({ type: "escape", raw: text, text });
    return tokens;
  }
}

/** Spells out entities such as `&euro;`. A policy of Trusted Types forbids the HTML parser, but not that of captions. */
const decoded = (text: string) =>
  text.replace(/&#?\w+;/g, (entity) =>
    globalThis.VTTCue ? new VTTCue(0, 0, entity).getCueAsHTML().textContent : entity,
  );

function draw(token: MarkedToken, copy: string): ComponentChild {
  const inside = ({ tokens = [] }: { tokens?: Token[] }) =>
    tokens.map((each) => draw(each as MarkedToken, copy));
  const cell = (cell: Tokens.TableCell) =>
    h(cell.header && cell.text ? "th" : "td", cell.align ? { align: cell.align } : {}, ...inside(cell));
  const row = (cells: Tokens.TableCell[]) => h("tr", {}, ...cells.map(cell));

  switch (token.type) {
    case "text":
      return token.tokens ? inside(token) : decoded(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{inside(token)}</p>;
    case "heading":
      // A model picks levels for their look, which must not upset the outline of the page.
      return token.text && h(`h${token.depth}`, { "aria-level": 2 }, inside(token));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, {}, inside(token));
    case "br":
    case "hr":
      return h(token.type, {});
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return (
        <div class="listing">
          <pre dir="ltr">
            <code>{token.text}</code>
          </pre>
          <CopyButton text={token.text} label={copy} />
        </div>
      );
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{inside({ tokens: token.items })}</ol>
      ) : (
        <ul>{inside({ tokens: token.items })}</ul>
      );
    case "list_item":
      return <li>{inside(token)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
        <table tabIndex={0}>
          <thead>{row(token.header)}</thead>
          <tbody>{token.rows.map(row)}</tbody>
        </table>
      );
    case "link": {
      const href = decoded(token.href);
      if (!token.text || !/^(https?:\/\/|mailto:)/i.test(href)) return inside(token);
      return (
        <a href={href} title={href} target="_blank" rel="noopener noreferrer">
          {inside(token)}
        </a>
      );
    }
    case "image":
      // Fetching an image would send its URL, and whatever a model put in it, to a stranger.
      return <em>[{token.text}]</em>;
    case "space":
    case "def":
      return null;
    default:
      return token.raw;
  }
}

/** Cuts before a paragraph or a heading that is not inside a fence. */
function sectionsOf(text: string): string[] {
  const sections: string[] = [];
  let start = 0;
  let fence = "";
  for (const { 1: marks, index } of text.matchAll(/^ {0,3}(`{3,}|~{3,})|\n\n(?=[\p{L}#]|\*\*)/gmu)) {
    if (marks) fence = !fence ? marks : marks.startsWith(fence) ? "" : fence;
    else if (!fence && index - start > SECTION) {
      sections.push(text.slice(start, index));
      start = index;
    }
  }
  return [...sections, text.slice(start)];
}

function blocksOf(text: string): Token[] | undefined {
  try {
    return text.length > MAX_SECTION ? undefined : new BoundedLexer().lex(text);
  } catch {
    // The lexer throws on what it cannot make sense of.
    return undefined;
  }
}

const Block = ({ token, copy }: { token: Token; copy: string }) =>
  useMemo(() => draw(token as MarkedToken, copy), [token.raw, copy]);

const Section = ({ text, copy }: { text: string; copy: string }) =>
  useMemo(
    () =>
      blocksOf(text)?.map((token, index) => <Block key={index} token={token} copy={copy} />) ?? (
        <p class="plain">{text}</p>
      ),
    [text, copy],
  );

/** Untrusted Markdown: no HTML, no images, and only web and mail links. `copy` names the button on a block of code. */
export const Markdown = ({ text, copy = "Copy" }: { text: string; copy?: string }) => (
  <div class="prose" dir="auto">
    {sectionsOf(text).map((section, index) => (
      <Section key={index} text={section} copy={copy} />
    ))}
  </div>
);
