// What the home page says of each tour. Its agent and its script are a download of their own.
import type { TourCard } from "./tour.ts";

export const TOURS: TourCard[] = [
  {
    id: "support",
    title: "Support desk",
    label: "ReAct",
    blurb: "Looks up a customer, opens a ticket, and asks you before it changes an order.",
    load: async () => (await import("./support.ts")).support,
  },
  {
    id: "board",
    title: "Inside an app",
    label: "Page tools",
    blurb: "Sees which cards you have selected, moves them once you approve, and can be undone.",
    load: async () => (await import("./board.ts")).board,
  },
  {
    id: "documents",
    title: "Ask a document",
    label: "PDF, Word, Excel",
    blurb: "Searches a contract and cites its pages. With a real model, bring a file of your own.",
    load: async () => (await import("./contract.ts")).contract,
  },
  {
    id: "sheet",
    title: "Clean a spreadsheet",
    label: "Code",
    blurb: "Writes code that runs in a sandbox, and hands you a table, a chart and a clean file.",
    load: async () => (await import("./spreadsheet.ts")).spreadsheet,
  },
  {
    id: "research",
    title: "Research over files",
    label: "Subagents",
    blurb: "Three readers work at once, a huge result goes to a file, and the history is summarised.",
    load: async () => (await import("./research.ts")).research,
  },
  {
    id: "reload",
    title: "Pull the plug",
    label: "Durability",
    blurb: "Reload the page in mid-run. It picks up where it fell, and sends nothing twice.",
    load: async () => (await import("./reload.ts")).reload,
  },
  {
    id: "waiting",
    title: "Wait without blocking",
    label: "Background jobs",
    blurb: "A slow job and a reminder outlast a reload, while the chat goes on.",
    load: async () => (await import("./waiting.ts")).waiting,
  },
  {
    id: "plan",
    title: "Plan, fail, replan",
    label: "Plan-and-Execute",
    blurb: "You edit the plan before it runs. When a step fails, only the rest is planned again.",
    load: async () => (await import("./plan.ts")).plan,
  },
  {
    id: "reflexion",
    title: "Learn from failure",
    label: "Reflexion",
    blurb: "A draft fails a real check, so the agent reflects on why and tries again.",
    load: async () => (await import("./recall.ts")).recall,
  },
  {
    id: "rewoo",
    title: "Plan every call",
    label: "ReWOO",
    blurb: "One call plans four lookups with variables, and one more call answers.",
    load: async () => (await import("./spending.ts")).spending,
  },
  {
    id: "tree",
    title: "The Game of 24",
    label: "Tree of Thoughts",
    blurb: "Proposes moves, scores them, keeps the best two, and searches deeper.",
    load: async () => (await import("./game-of-24.ts")).gameOf24,
  },
  {
    id: "memory",
    title: "Remember me",
    label: "Memory",
    blurb: "Saves a preference to a shared file, and acts on it in a brand new thread.",
    load: async () => (await import("./memory.ts")).memory,
  },
];

export const COMPARISON: TourCard = {
  id: "compare",
  title: "A run from the comparison",
  label: "Compare strategies",
  blurb: "",
  load: async () => (await import("./comparison.ts")).comparison,
};
