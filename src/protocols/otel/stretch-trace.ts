// The spans of one stretch of a run or a job, from its start or resume until it pauses or ends.

import type { Span, SpanContext } from "@opentelemetry/api";
import type { DurableEvent, EventOf, ThreadEvent } from "../../kernel/contracts/events.ts";
import type { Message } from "../../kernel/contracts/model.ts";
import { textOf } from "../../kernel/contracts/parts.ts";
import type { ThreadState } from "../../kernel/contracts/state.ts";
import { enclosingCall, invocationOf } from "../../kernel/fold/paths.ts";
import { inputMessages, usageAttributes } from "./attributes.ts";
import { Chats } from "./chats.ts";
import { addMark } from "./marks.ts";
import { closeRoot, type Ending, faultsOf, type Opening, openRoot } from "./root.ts";
import type { Spans } from "./spans.ts";

export class StretchTrace {
  readonly root: Span;
  readonly #spans: Spans;
  readonly #chats: Chats;
  /** The journal when the stretch began, which has the names of what was under way then. */
  readonly #past: readonly DurableEvent[];
  /** Open spans: subagents by scope, tools by call id. */
  readonly #agents = new Map<string, Span>();
  readonly #tools = new Map<string, Span>();

  constructor(spans: Spans, opening: Opening, { events, calls }: ThreadState, link?: SpanContext) {
    this.#spans = spans;
    this.#chats = new Chats(spans);
    this.#past = events;
    this.root = openRoot(spans, opening, events, link);
    if (opening.type === "run_start") this.#begin("", opening.content, this.root);
    for (const call of calls) if (call.job === opening.job) this.tool(call);
  }

  hear(event: ThreadEvent): unknown {
    const { scope } = event;
    const { content } = this.#spans.options;
    switch (event.type) {
      case "scope_start": {
        const agent = isSubagent(scope) ? this.#agent(scope, event.agent) : undefined;
        return event.content && this.#begin(scope, event.content, agent);
      }
      case "scope_end":
        this.#chats.end(scope, event.error);
        if (isSubagent(scope)) this.#spans.end(this.#agent(scope), event.error);
        return this.#agents.delete(scope);
      case "message":
        return this.#chats.queue(scope, event.message);
      case "model_start":
        return this.#chats.start(event, this.#parent(scope));
      case "text":
      case "reasoning":
      case "tool_input":
      case "reset":
        return this.#chats.hear(event);
      case "retry":
        this.#chats.hear(event);
        return addMark(this.#parent(scope), event);
      case "reply":
      case "compaction":
        return this.#chats.replied(event, this.#parent(scope));
      case "usage":
        return this.#chats.discarded(event, this.#parent(scope));
      case "tool_start":
      case "job_start": {
        const span = this.tool(event);
        if (event.type === "job_start") span.setAttribute("sele.job.id", event.id);
        return this.#spans.record(span, () => ({
          "gen_ai.tool.call.arguments": JSON.stringify(event.input),
        }));
      }
      case "tool_result":
        return this.#returned(event);
      case "pending":
      case "wait":
      case "warning":
        return addMark(this.#parent(scope), event, content);
    }
    return undefined;
  }

  /** Ends every span that is still open. */
  close(ending?: Ending): void {
    const { inner, own } = faultsOf(ending);
    this.#chats.endAll(inner);
    for (const span of [...this.#agents.values(), ...this.#tools.values()]) this.#spans.end(span, inner);
    const { usage } = this.#chats;
    this.root.setAttributes(usageAttributes(usage, usage.cost));
    closeRoot(this.#spans, this.root, ending, own);
  }

  // Subagents and tools open on first mention, since one that a pause or a crash left open does not start again.

  tool({ id, name, scope }: { id: string; name?: string; scope: string }): Span {
    let span = this.#tools.get(id);
    if (!span) {
      name ??= this.#past.filter((event) => event.type === "tool_start").find((call) => call.id === id)?.name;
      const attributes = {
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": id,
        "gen_ai.tool.type": "function",
      };
      span = this.#spans.start("execute_tool", name ?? "", { parent: this.#parent(scope), attributes });
      this.#tools.set(id, span);
    }
    return span;
  }

  #agent(scope: string, name?: string): Span {
    let span = this.#agents.get(scope);
    if (!span) {
      name ??= this.#past.findLast((event) => event.scope === scope)?.agent;
      const { callId = "", caller = "" } = invocationOf(scope) ?? {};
      const parent = this.tool({ id: callId, scope: caller });
      span = this.#spans.start("invoke_agent", name ?? "", {
        parent,
        attributes: { "gen_ai.agent.name": name },
      });
      this.#agents.set(scope, span);
    }
    return span;
  }

  /** The span that a scope's work goes under: that of its subagent, of the tool whose steps it is, or else the root. */
  #parent(scope: string): Span {
    const call = enclosingCall(scope);
    if (!call) return this.root;
    return call.isSubagent ? this.#agent(call.scope) : this.tool({ id: call.callId, scope: call.caller });
  }

  #returned(event: EventOf<"tool_result">): void {
    const { id, scope, content, isError } = event;
    const span = this.tool(event);
    this.#chats.queue(scope, { role: "user", content: [{ type: "tool-result", id, content }] });
    this.#spans.record(span, () => ({ "gen_ai.tool.call.result": textOf(content) }));
    this.#spans.end(span, isError ? { code: "tool_error", message: textOf(content) } : undefined);
    this.#tools.delete(id);
  }

  #begin(scope: string, content: Message["content"], agent?: Span): void {
    const message: Message = { role: "user", content };
    this.#chats.queue(scope, message);
    if (agent) this.#spans.record(agent, () => inputMessages([message]));
  }
}

const isSubagent = (scope: string): boolean => invocationOf(scope)?.scope === scope;
