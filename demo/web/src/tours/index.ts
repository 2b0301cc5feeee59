import { gameOf24 } from "./game-of-24.ts";
import { memory } from "./memory.ts";
import { plan } from "./plan.ts";
import { recall } from "./recall.ts";
import { reload } from "./reload.ts";
import { research } from "./research.ts";
import { spending } from "./spending.ts";
import { support } from "./support.ts";
import type { Tour } from "./tour.ts";

export const TOURS: Tour[] = [support, research, reload, plan, recall, spending, gameOf24, memory];

/** A thread's id starts with its tour's, so the right agent is found again after a reload. */
export const tourOf = (threadId: string): Tour | undefined =>
  TOURS.find(({ id }) => threadId.startsWith(`${id}-`));
