import { useEffect, useRef, useState } from "preact/hooks";

/** Takes files that are dropped anywhere on the page, and says whether some are being dragged over it. */
export function useFileDrop(onDrop: (files: File[]) => void): boolean {
  const [dragging, setDragging] = useState(false);
  const latest = useRef(onDrop);
  latest.current = onDrop;
  useEffect(() => {
    const listening = new AbortController();
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files") || document.querySelector("dialog[open]")) return;
        event.preventDefault();
        setDragging(type === "dragover" || (type === "dragleave" && !!event.relatedTarget));
        if (type === "drop") latest.current([...event.dataTransfer.files]);
      };
      addEventListener(type, listener, { signal: listening.signal });
    }
    return () => listening.abort();
  }, []);
  return dragging;
}
