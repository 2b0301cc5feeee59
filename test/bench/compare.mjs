// Sele beside its peers.
import { figure, table } from "./report.mjs";
import { inTurns, sampleOnce } from "./turns.mjs";

const PEERS = ["sele", "pi", "ai", "deepagents"];

const againstPi = (results, unit) =>
  results.map(({ ms }) => `${figure(ms, unit)} (${Number((ms / results[1].ms).toPrecision(2))}×)`);

export async function compare() {
  const steps = await inTurns([
    ...PEERS.map((peer) => [peer, "loop", 1000]),
    ["deepagents", "loop", 1000, "checkpoints"],
    ["sele", "loop", 1000, "subscriber"],
  ]);
  const [checkpoints, subscriber] = againstPi(steps, "µs").slice(PEERS.length);
  const deltas = await inTurns(PEERS.map((peer) => [peer, "deltas", 20_000]));
  const imports = await inTurns(
    PEERS.map((peer) => [peer, "import"]),
    { runs: 1 },
  );
  const growth = async (peer, ...variant) => {
    const [short, long] = await inTurns(
      [500, 5000].map((size) => [peer, "loop", size, ...variant]),
      { runs: 3 },
    );
    return `${(long.ms / 10 / short.ms).toFixed(2)}×`;
  };
  const prompt = async (peer) =>
    `${(await sampleOnce(peer, "prompt")).characters.toLocaleString("en")} characters`;

  table(
    ["Measure", ...PEERS],
    [
      ["Time per step at 1,000 steps", ...againstPi(steps, "µs").slice(0, PEERS.length)],
      ["The same with a state subscriber", subscriber, "", "", ""],
      ["The same with checkpoints", "", "", "", checkpoints],
      ["20,000 text deltas", ...againstPi(deltas, "ms")],
      ["Time per step at 5,000 steps, over that at 500", await growth("sele"), await growth("pi"), "", ""],
      ["The same with a state subscriber", await growth("sele", "subscriber"), "", "", ""],
      [
        "Stored after 1,000 steps",
        figure(steps[0].stored / 1e6, "MB"),
        "none",
        "none",
        figure(steps[4].stored / 1e6, "MB"),
      ],
      ["Default system prompt and tools", await prompt("sele"), "", "", await prompt("deepagents")],
      ["Cold import in Node", ...imports.map(({ ms }) => figure(ms, "ms"))],
    ],
  );
}
