// Starting and ending the spans of one thread, with conversation content kept out unless it was asked for.

import {
  type Attributes,
  context,
  type Span,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  type Tracer,
  trace,
} from "@opentelemetry/api";

export interface TraceOptions {
  tracer: Tracer;
  /** Records messages, tool arguments, results and the text of errors. Off by default. */
  content?: boolean;
  /** The main agent's name in spans. Default `main`. */
  name?: string;
  /** `gen_ai.provider.name`, or a function that gives it for a model's id. Default `unknown`. */
  provider?: string | ((model: string) => string);
}

export interface Fault {
  code: string;
  message?: string;
}

export class Spans {
  readonly options: TraceOptions;
  readonly #threadId: string;

  constructor(options: TraceOptions, threadId: string) {
    this.options = options;
    this.#threadId = threadId;
  }

  start(operation: string, subject: string, { parent, ...rest }: SpanOptions & { parent?: Span }): Span {
    const attributes = {
      "gen_ai.operation.name": operation,
      "gen_ai.conversation.id": this.#threadId,
      ...rest.attributes,
    };
    return this.options.tracer.startSpan(
      `${operation} ${subject}`.trim(),
      { ...rest, kind: operation === "chat" ? SpanKind.CLIENT : SpanKind.INTERNAL, attributes },
      parent ? trace.setSpan(context.active(), parent) : context.active(),
    );
  }

  end(span: Span, fault?: Fault): void {
    if (fault) {
      span.setAttribute("error.type", fault.code);
      // An error's text may quote the conversation.
      span.setStatus({
        code: SpanStatusCode.ERROR,
        message: this.options.content ? fault.message : undefined,
      });
    }
    span.end();
  }

  record(span: Span, content: () => Attributes): void {
    if (this.options.content && span.isRecording()) span.setAttributes(content());
  }
}
