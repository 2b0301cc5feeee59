// A chart that the agent's code can ask for, since a small model seldom writes sound SVG.

const WIDTH = 560;
const MARGIN = 16;
const SPAN = WIDTH - 2 * MARGIN;
const LINE = 19;

const asXml = (text: string) =>
  text.replace(/\p{Cc}/gu, " ").replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

/** Each label stands above its bar and wraps, so that any length fits. Bars below zero go to the left. */
export function barChart(title: string, values: Record<string, number>): string {
  const bars = Object.entries(values ?? {});
  if (!bars.length || !bars.every(([, value]) => Number.isFinite(value)))
    throw new Error("barChart takes a title, then an object of labels and numbers.");
  const low = Math.min(0, ...bars.map(([, value]) => value));
  const high = Math.max(0, ...bars.map(([, value]) => value));
  const xOf = (value: number) => MARGIN + Math.round((SPAN * (value - low)) / (high - low || 1));

  const ruler = new OffscreenCanvas(1, 1).getContext("2d") as OffscreenCanvasRenderingContext2D;
  ruler.font = "bold 14px sans-serif";
  const shapes: string[] = [];
  let y = 8;

  function write(text: string, room: number, attributes = ""): void {
    const lines: string[] = [];
    for (const word of text.match(/\S{1,20}\s*/gu) ?? [""]) {
      const longer = lines.at(-1) + word;
      if (lines.length && ruler.measureText(longer).width <= room) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    for (const line of lines) {
      y += LINE;
      shapes.push(`<text x="${MARGIN}" y="${y}"${attributes}>${asXml(line)}</text>`);
    }
  }

  write(title, SPAN, ' font-weight="bold"');
  y += 8;
  for (const [label, value] of bars) {
    const figure = value.toLocaleString("en", Math.abs(value) < 1 ? { maximumSignificantDigits: 3 } : {});
    write(label, SPAN - ruler.measureText(figure).width - MARGIN);
    const [left, right] = [xOf(Math.min(0, value)), xOf(Math.max(0, value))];
    shapes.push(
      `<text x="${WIDTH - MARGIN}" y="${y}" text-anchor="end">${figure}</text>`,
      `<rect x="${left}" y="${y + 6}" width="${right - left}" height="14" fill="${value < 0 ? "#1d62ad" : "#e2581a"}"/>`,
      `<path d="M${xOf(0)} ${y + 4}v18" stroke="#62605b"/>`,
    );
    y += 26;
  }
  const height = y + MARGIN;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" font-family="sans-serif" font-size="14">
${shapes.join("\n")}
</svg>`;
}
