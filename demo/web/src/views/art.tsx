// Drawings. A run is shown as a climbing route: a rope through anchors.

/** The shape of each tour's run: a rope, and anchors as x, y and a kind. */
const TOPOS: Record<string, [rope: string, anchors: string]> = {
  support: [
    "M8 36C24 36 24 14 42 14S62 36 78 36 96 14 114 14s20 10 38 10",
    "8 36 t,42 14 a,78 36 t,114 14 w,152 24 e",
  ],
  research: [
    "M8 24h144M30 24c24 0 20-17 50-17s26 17 50 17M30 24c24 0 20 17 50 17s26-17 50-17",
    "8 24 t,80 7 a,80 24 a,80 41 a,152 24 e",
  ],
  board: ["M8 8v32M80 8v32M152 8v32M8 16c36 0 36 14 72 14s36-14 72-14", "8 16 t,80 30 w,152 16 e"],
  documents: ["M8 40h20V8h34v32h18V8h34v32h38", "8 40 t,45 22 a,97 22 a,152 40 e"],
  sheet: ["M8 36h144M50 36V22m24 14V8m24 28V16", "8 36 t,50 22 a,74 8 a,98 16 a,152 36 e"],
  reload: ["M8 24h58m8-10-6 20m20-20-6 20m10-10h60", "8 24 a,42 24 a,116 24 a,152 24 e"],
  waiting: [
    "M8 36h144M30 36c20 0 10-26 30-26h50c20 0 10 26 30 26",
    "8 36 t,85 10 w,70 36 t,100 36 a,152 36 e",
  ],
  plan: [
    "M8 24c24 0 20-14 46-14h50c26 0 24 14 48 14M8 24c24 0 20 14 46 14h50c26 0 24-14 48-14",
    "8 24 w,54 10 a,54 38 x,104 38 a,152 24 e",
  ],
  reflexion: [
    "M8 40h36c30 0 26-32 6-32S30 40 66 40h28c30 0 26-32 6-32S80 40 116 40c20 0 18-16 36-16",
    "8 40 t,50 8 x,100 8 x,152 24 e",
  ],
  rewoo: [
    "M8 24c24 0 20-14 46-14h50c26 0 24 14 48 14M8 24c24 0 20 14 46 14h50c26 0 24-14 48-14",
    "8 24 t,54 10 a,104 10 a,54 38 a,104 38 a,152 24 e",
  ],
  tree: [
    "M8 24c24 0 22-14 48-14M8 24c24 0 22 10 48 10s22-18 48-18 24-8 48-8M56 34c24 0 22 8 48 8M104 16c24 0 22 14 48 14",
    "8 24 t,56 10 x,56 34 t,104 16 t,104 42 x,152 30 x,152 8 e",
  ],
  memory: ["M8 10h48c20 0 8 14 24 14s4 14 24 14h48", "8 10 t,48 10 a,80 24 w,112 38 t,152 38 e"],
};

const KINDS: Record<string, string> = { t: "thought", a: "action", w: "wait", x: "dead", e: "end" };

export function Topo({ tour }: { tour: string }) {
  const [rope, anchors = ""] = TOPOS[tour] ?? [];
  return (
    <svg class="topo" viewBox="0 0 160 48" aria-hidden="true">
      <path d={rope} />
      {anchors.split(",").map((anchor) => {
        const [x, y, kind = ""] = anchor.split(" ");
        return <circle key={anchor} class={KINDS[kind]} cx={x} cy={y} r="4.5" />;
      })}
    </svg>
  );
}
