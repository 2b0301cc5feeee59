/** The built-in prompts. Strategies take their own as options. */
export interface Prompts {
  /** Follows `system` in every request that has tools. */
  tools?: string;
  /** The summariser's system prompt. */
  summary?: string;
  /** Comes before each memory file. */
  memory?: string;
}

export const PROMPTS: Required<Prompts> = {
  tools:
    "Use your tools to find facts and to act; do not guess. Make independent calls in one turn. When done, answer without a call.",
  summary:
    "Summarise this conversation for its next assistant. List the facts briefly: exact names, numbers and file paths, the user's wishes, what was done and found, what remains.",
  memory:
    "Your long-term memory, as it was when this conversation began. Edit the file to remember something.",
};
