export type { Fact } from "../kernel/fold/facts.ts";
export { standingEvents } from "../kernel/fold/kept.ts";
export { staysDone } from "../timeline/effects.ts";
export type {
  BranchItem,
  CallItem,
  CallStatus,
  CheckpointItem,
  EndItem,
  MessageItem,
  NoteItem,
  PlanItem,
  ReasoningItem,
  TimelineItem,
  TreeItem,
  TrialItem,
} from "../timeline/items.ts";
export { timeline } from "../timeline/timeline.ts";
