/** @jsxImportSource preact */
// Blocks of exact text: code, JSON, and the difference between two texts.

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Button } from "./controls.tsx";
import { count } from "./format.ts";

/** How many characters are drawn at a time. */
const PAGE = 40_000;

const Block = ({ class: name, children }: { class: string; children: ComponentChildren }) => (
  // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must take focus
  <pre class={name} dir="ltr" tabIndex={0}>
    {children}
  </pre>
);

export function Code({ text }: { text: string }) {
  const [limit, setLimit] = useState(PAGE);
  return (
    <Block class="code">
      {text.slice(0, limit)}
      {text.length > limit && (
        <Button onClick={() => setLimit(limit * 2)}>… +{count(text.length - limit)}</Button>
      )}
    </Block>
  );
}

/** Each line starts with a `+`, a `-` or a space. */
export function Diff({ lines }: { lines: string[] }) {
  return (
    <Block class="code diff">
      {lines.map((line, index) => {
        const Line = line[0] === "+" ? "ins" : line[0] === "-" ? "del" : "span";
        return <Line key={index}>{`${line[0]} ${line.slice(1)}`}</Line>;
      })}
    </Block>
  );
}

/** An image on a canvas, which needs no URL and so no leave from the page's policy. Nothing shows if it is no image. */
export function Picture({ blob, label, size }: { blob: Blob; label: string; size: number }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => {
    const element = canvas.current as HTMLCanvasElement;
    const draw = (image: ImageBitmap) => {
      const scale = Math.min(1, size / Math.max(image.width, image.height));
      Object.assign(element, { width: image.width * scale, height: image.height * scale, hidden: false });
      element.getContext("2d")?.drawImage(image, 0, 0, element.width, element.height);
      image.close();
    };
    element.hidden = true;
    createImageBitmap(blob).then(draw, () => {});
  }, [blob]);
  return <canvas ref={canvas} role="img" aria-label={label} />;
}
