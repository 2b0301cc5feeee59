// The client's side of one remote thread: its view, the line that feeds it, and the requests about it.

import { ignore, limiter } from "../../kernel/base/async.ts";
import { coded, SeleError } from "../../kernel/base/errors.ts";
import { type DurableEvent, opensRun, type ThreadEvent } from "../../kernel/contracts/events.ts";
import type { Bus } from "../../kernel/observe/bus.ts";
import { CatchUp } from "./catch-up.ts";
import { Line, type Receiver, Silence } from "./line.ts";
import { encodeId, eventId, isRunning, type Status } from "./protocol.ts";
import { RemoteView } from "./remote-view.ts";
import { backOff, type Call, isUnreachable, readAnswer, type Transport } from "./transport.ts";

/** Keeps the view of a remote thread in step with the server, for as long as anything watches it. */
export class Feed {
  readonly id: string;
  readonly path: string;
  readonly view: RemoteView;
  readonly transport: Transport;
  /** As on a local thread, what is asked of it reaches the server in the order asked. */
  readonly inTurn = limiter(1);
  /** Whether the stream is open and has caught up. */
  current = false;
  /** The id of the run that this client has started and is waiting for. The view may not have it yet. */
  started?: string;
  /** How many of the latest turns its handles want. It only grows. */
  turns = 0;

  readonly #bus: Bus;
  readonly #onFailure = new Set<(error: SeleError) => void>();
  readonly #onCurrent = new Set<() => void>();
  #connection?: AbortController;

  constructor(transport: Transport, bus: Bus, id: string) {
    this.transport = transport;
    this.#bus = bus;
    this.id = id;
    this.path = `/threads/${encodeId(id)}`;
    this.view = new RemoteView({ threadId: id }, (watched) => (watched ? this.#open() : this.#close()));
  }

  get watched(): boolean {
    return this.#connection !== undefined;
  }

  /** A line that is open is replaced by one that asks for the turns which the view lacks. */
  want(turns: number): void {
    if (turns <= this.turns) return;
    this.turns = turns;
    if (!this.watched || (this.current && !this.view.state.earlier)) return;
    this.#close();
    this.#open();
  }

  /** One attempt at a request about this thread. The state shows whether it reached the server. */
  async send<T>(route: string, call: Call = {}, read = readAnswer<T>): Promise<T> {
    try {
      const answer = await this.transport.send(this.path + route, call, read);
      this.view.reached();
      return answer;
    } catch (error) {
      if (isUnreachable(error)) this.view.lost(error as SeleError);
      else if (error instanceof SeleError) this.view.reached();
      throw error;
    }
  }

  /** The same, repeated while the server is away. */
  request<T>(route: string, call?: Call, read?: (response: Response) => Promise<T>): Promise<T> {
    return this.transport.retry(() => this.send(route, call, read));
  }

  /** Keeps the stream open during `work`, which starts once the view has caught up. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    const stop = this.view.onChange(ignore);
    try {
      await this.until(() => this.current);
      return await work();
    } finally {
      stop();
    }
  }

  /** Resolves once the view has everything that the server had when this was called. */
  async sync(): Promise<void> {
    const { view } = this;
    if (!this.watched) return this.during(async () => {});
    await this.during(async () => {
      const { resets, seq: known } = view;
      const { seq } = await this.request<Status>("/status");
      // Fewer events than before mean that the thread was deleted, which the stream is about to say.
      await this.until(() => view.resets !== resets || (seq >= known && view.seq >= seq));
    });
  }

  /** Waits for something to be true of the view, and rejects if the server is lost first. */
  until(done: () => unknown): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => done() && finish();
      const stops = [this.view.onChange(check), this.onFailure(finish), () => this.#onCurrent.delete(check)];
      function finish(error?: SeleError) {
        for (const stop of stops) stop();
        if (error) reject(error);
        else resolve();
      }
      this.#onCurrent.add(check);
      // After a refusal the stream stays closed until someone asks again.
      this.#open();
      check();
    });
  }

  onFailure(listener: (error: SeleError) => void): () => void {
    this.#onFailure.add(listener);
    return () => void this.#onFailure.delete(listener);
  }

  #open(): void {
    if (this.#connection) return;
    this.#connection = new AbortController();
    void this.#stayConnected(this.#connection.signal);
  }

  #close(): void {
    this.#connection?.abort();
    this.#connection = undefined;
    this.current = false;
  }

  async #stayConnected(closed: AbortSignal): Promise<void> {
    const { view } = this;
    let since = Date.now();
    for (let failures = 0; !closed.aborted; failures++) {
      const error = await this.#read(closed);
      if (closed.aborted) return;
      // Proxies end streams all the time, so it is an outage only once a new one cannot be opened.
      if (this.current) [failures, since] = [0, Date.now()];
      const refused = !isUnreachable(error);
      if (refused) view.reached();
      else if (!this.current || error instanceof Silence) view.lost(error);
      this.current = false;

      if (refused) this.#close();
      if (refused || this.transport.isOverdue(since)) {
        // What is stored stays true without a line. Only a run that was going can no longer be vouched for.
        const unknown = refused || !view.loaded || view.writer !== "none";
        if (unknown) view.settle(view.writer, { code: error.code, message: error.message });
        for (const listener of [...this.#onFailure]) listener(error);
      }
      if (!closed.aborted) await backOff(failures, closed);
    }
  }

  /** Reads one line to its end, which is always an error, since a line is meant to last. */
  async #read(closed: AbortSignal): Promise<SeleError> {
    const { view } = this;
    const line = new Line(this.transport, this.path, {
      place: () => this.#place(),
      isQuiet: () => this.current && view.writer === "none" && !view.connection.unsent.length,
      begin: () => this.#begin(),
      alive() {
        // A call that is still being tried knows better whether it gets through.
        if (!view.connection.unsent.length) view.reached();
      },
    });
    const close = () => line.close();
    closed.addEventListener("abort", close);
    try {
      await line.read();
      return new SeleError("server_unreachable", "The server closed the stream of events.");
    } catch (cause) {
      return coded(cause, "server_unreachable", "Could not connect");
    } finally {
      closed.removeEventListener("abort", close);
    }
  }

  #place(): string {
    const last = this.view.events.at(-1);
    const { earlier } = this.view.state;
    const turns = Number.isSafeInteger(this.turns) ? `&turns=${this.turns}` : "";
    return `${last ? eventId(last) : 0}${turns}${earlier ? `&earlier=${earlier}` : ""}`;
  }

  #begin(): ReturnType<Receiver["begin"]> {
    const { view } = this;
    let catchUp: CatchUp | undefined = new CatchUp(view.catchUp());
    const earlier: DurableEvent[] = [];
    this.current = false;
    return (kind, data) => {
      // Only whole turns can be put before the view's, so they wait for the frame that follows them.
      if (kind === "earlier") return void earlier.push(JSON.parse(data));
      if (earlier.length) view.prepend(earlier.splice(0));
      if (kind === "summary") view.summarise(JSON.parse(data));
      else if (kind === "clear") {
        view.reset();
        catchUp &&= new CatchUp([]);
      } else if (kind === "status") {
        const { status }: Status = JSON.parse(data);
        view.settle(isRunning(status) ? "here" : "none");
        if (catchUp) view.reached();
        this.current = true;
        for (const retry of catchUp?.endedRetries() ?? []) view.endRetry(retry);
        for (const event of catchUp?.finish() ?? []) this.#publish(event);
        catchUp = undefined;
        for (const check of [...this.#onCurrent]) check();
      } else if (!kind) {
        const event: ThreadEvent = JSON.parse(data);
        for (const each of catchUp?.take(event) ?? [event]) this.#publish(each);
      }
    };
  }

  #publish(event: ThreadEvent): void {
    const { view } = this;
    if (opensRun(event)) view.setWriter("here");
    if (event.seq !== undefined) view.record(event);
    else if (view.loaded) view.emit(event);
    if (view.loaded) this.#bus.emit(event);
  }
}
