// sele
//   Agent
//   AgentOptions
//   AllThreadsOptions
//   Answer
//   ApprovalPolicy
//   ApprovalRule
//   Batch
//   CallContext
//   CallbackContext
//   Channel
//   CompactionOptions
//   Decision
//   Delta
//   DirectOptions
//   DurableEvent
//   ErrorCode
//   ErrorSource
//   EventOf
//   FallbackOptions
//   FileBackend
//   FileInfo
//   FilePart
//   Files
//   InboxMessage
//   Input
//   Job
//   JsonSchema
//   Limits
//   LiveEvent
//   Locks
//   MemorySource
//   Message
//   Model
//   ModelRequest
//   Observation
//   Outcome
//   Part
//   Pending
//   PlanExecuteOptions
//   PlanStep
//   Plugin
//   Price
//   ReflexionOptions
//   Reply
//   Result
//   Retry
//   RewooOptions
//   RunOptions
//   Schema
//   Scope
//   SeleError
//   StepContext
//   StopReason
//   Store
//   Strategy
//   StrategyEvent
//   Subagent
//   Thread
//   ThreadEvent
//   ThreadExport
//   ThreadInfo
//   ThreadOptions
//   ThreadState
//   ThreadStatus
//   ThrottleOptions
//   Todo
//   Tool
//   ToolCall
//   ToolContext
//   ToolError
//   ToolResult
//   ToolSpec
//   TreeNode
//   TreeOfThoughtsOptions
//   Trial
//   Turn
//   Unfinished
//   Usage
//   UsageTotals
//   Verdict
//   Wait
//   Workspace
//   allThreads
//   askUser
//   createAgent
//   direct
//   fallback
//   memoryStore
//   planExecute
//   reAct
//   readOnly
//   reflexion
//   rewoo
//   storeFiles
//   textOf
//   throttle
//   tool
//   treeOfThoughts

// sele/ag-ui
//   AgUiInput
//   AgUiOptions
//   AgentFactory
//   agUiHandler

// sele/ai-sdk
//   AiSdkModel
//   AiSdkOptions
//   aiSdk

// sele/anthropic
//   AnthropicOptions
//   anthropic

// sele/cloudflare
//   AgentHost
//   HostOptions
//   durableObjectStore
//   hostAgent

// sele/code
//   CodeFunction
//   CodeLimits
//   CodeOptions
//   codeTool

// sele/core
//   Agent
//   AgentDefinition
//   Answer
//   ApprovalPolicy
//   ApprovalRule
//   Batch
//   BranchOptions
//   CallContext
//   Channel
//   ContextSize
//   CoreOptions
//   DataKind
//   Decision
//   Delta
//   DurableEvent
//   ErrorCode
//   ErrorSource
//   EventOf
//   Eviction
//   FileBackend
//   FileChange
//   FileContent
//   FileInfo
//   FilePart
//   FileSession
//   FileUser
//   Files
//   InboxMessage
//   Input
//   Job
//   JsonSchema
//   Limits
//   LiveEvent
//   Locks
//   MemorySource
//   Message
//   Model
//   ModelCall
//   ModelHistory
//   ModelRequest
//   Observation
//   OnDelta
//   Outcome
//   Part
//   Pending
//   PlanStep
//   Plugin
//   PluginEvent
//   Price
//   Reply
//   Result
//   Retry
//   RunOptions
//   Schema
//   Scope
//   SeleError
//   StepContext
//   StopReason
//   Store
//   StoredFiles
//   Strategy
//   StrategyEvent
//   TextPart
//   Thread
//   ThreadEvent
//   ThreadExport
//   ThreadInfo
//   ThreadOptions
//   ThreadState
//   ThreadStatus
//   Todo
//   Tool
//   ToolCall
//   ToolContext
//   ToolError
//   ToolOutput
//   ToolResult
//   ToolSpec
//   TreeNode
//   Trial
//   Turn
//   Unfinished
//   Usage
//   UsageTotals
//   Wait
//   Workspace
//   checkOptions
//   checkStrategy
//   demand
//   fileChange
//   fromBase64
//   hash
//   jsonSchemaOf
//   loaded
//   memoryStore
//   messageOf
//   parseExactJson
//   reAct
//   readVersion
//   textOf
//   toBase64
//   tool

// sele/deno
//   DenoKvOptions
//   DenoKvStore
//   ResumeOptions
//   denoKvStore
//   resumeInterrupted

// sele/disk
//   FileSystem
//   directoryFiles
//   diskFiles

// sele/documents
//   DocumentLimits
//   DocumentsOptions
//   Section
//   documents
//   readDocument

// sele/elements
//   CallRenderer
//   ChatLabels
//   ChatMessage
//   SeleChat

// sele/http
//   Authorize
//   Caller
//   ConnectOptions
//   Deadline
//   HandlerOptions
//   ThreadConnection
//   UnsentCall
//   connect
//   createHandler
//   deadlineIn

// sele/indexeddb
//   indexedDbStore

// sele/inspector
//   SeleInspector

// sele/mcp
//   McpClient
//   McpDefinition
//   McpOptions
//   McpTool
//   mcpTools

// sele/openai
//   OpenAIOptions
//   openai
//   openaiResponses

// sele/otel
//   TraceOptions
//   traceAgent

// sele/page
//   PageCall
//   PageTools
//   WebMcpOptions
//   publishTools
//   serveTools
//   webMcpTools

// sele/plugins
//   ClockOptions
//   CompactionOptions
//   FilesOptions
//   Guard
//   GuardOptions
//   SmallModelOptions
//   Subagent
//   clock
//   compaction
//   files
//   guard
//   jobTools
//   jsonSchema
//   recorder
//   recovery
//   smallModel
//   subagents
//   todos
//   toolSearch

// sele/proxy
//   ModelProxyOptions
//   ProxiedCall
//   modelProxy

// sele/react
//   UseThread
//   UseThreadOptions
//   useThread

// sele/skills
//   SkillsOptions
//   skills

// sele/sql
//   PostgresClient
//   SqlOptions
//   SqliteDatabase
//   postgresStore
//   sqliteStore

// sele/testing
//   Difference
//   ExportSource
//   ReplayOptions
//   ReplayResult
//   RunToolOptions
//   Script
//   ScriptedModel
//   ScriptedReply
//   SentRequest
//   StoreCheck
//   ToolRun
//   readExport
//   replay
//   requestAt
//   runTool
//   scriptedModel
//   storeChecks

// sele/timeline
//   BranchItem
//   CallItem
//   CallStatus
//   CheckpointItem
//   EndItem
//   Fact
//   MessageItem
//   NoteItem
//   PlanItem
//   ReasoningItem
//   TimelineItem
//   TreeItem
//   TrialItem
//   standingEvents
//   staysDone
//   timeline

// sele/use-chat
//   ChatTransport
//   ChatTransportOptions
//   chatTransport
//   hasDecisions
//   uiMessages

interface Address {
    threadId: string;
    owner?: string;
}

interface AgUiInput {
    threadId: string;
    runId: string;
    messages: AgUiMessage[];
    tools?: {
        name: string;
        description?: string;
        parameters?: JsonSchema;
    }[];
    resume?: {
        interruptId: string;
        status: "resolved" | "cancelled";
        payload?: unknown;
    }[];
    context?: {
        description: string;
        value: string;
    }[];
    state?: unknown;
    forwardedProps?: unknown;
}

interface AgUiMessage {
    id: string;
    role: string;
    content?: string | ContentPart[];
    toolCalls?: {
        id: string;
        type: "function";
        function: {
            name: string;
            arguments: string;
        };
    }[];
    toolCallId?: string;
    error?: string;
    subagentRunId?: string;
    metadata?: Record<string, unknown>;
}

interface AgUiOptions extends GuardOptions, LaunchOptions, TimeLimitOptions, TurnOptions {
    maxBodyBytes?: number;
}

interface Agent<Output = unknown, Tools extends Tool = Tool> {
    thread(id: string, options?: ThreadOptions): Thread<Output, Tools>;
    run(input: Input, options?: Pick<RunOptions, "signal" | "note"> & ThreadOptions): Promise<Result<Output>>;
    on: On;
    threads(options?: ListOptions): Promise<ThreadPage>;
    import(data: ThreadExport | AsyncIterable<ThreadExport>, options?: ThreadOptions & {
        id?: string;
    }): Promise<Thread<Output, Tools>>;
    wake(options?: WakeOptions): Promise<number | undefined>;
    erase(owner: string): Promise<void>;
}

interface AgentDefinition {
    name: string;
    system?: string;
    tools?: readonly Tool[];
    model?: Model;
}

type AgentFactory = (tools: Tool[], input: AgUiInput) => Agent | Promise<Agent>;

interface AgentHost<Env> {
    AgentObject: new (state: ObjectState, env: Env) => {
        fetch(request: Request): Promise<Response>;
        alarm(): Promise<void>;
        setOwnAlarm(time: number | undefined): Promise<void>;
        onOwnAlarm(): void | Promise<void>;
        webSocketMessage(socket: ObjectSocket, message: unknown): Promise<void>;
        webSocketClose(socket: ObjectSocket): void;
        webSocketError(socket: ObjectSocket): void;
    };
    fetch(request: Request, env: Env): Promise<Response>;
    connect(env: Env, owner: Someone): Agent;
}

interface AgentOptions<S extends Schema = Schema, T extends Tool = Tool> extends Omit<CoreOptions<S, T>, "interruptOn"> {
    subagents?: readonly Subagent[];
    mounts?: Record<string, FileBackend>;
    memory?: readonly (string | MemorySource)[];
    interruptOn?: NoInfer<Approvals<Omit<BuiltinInputs, keyof InputsOf<T>> & InputsOf<T>>> & Record<string, Approval>;
    compaction?: CompactionOptions;
    builtins?: boolean | Partial<Record<BuiltinName, boolean | {
        description: string;
    }>>;
    prompts?: Prompts;
    timeZone?: string;
}

interface AiSdkModel {
    readonly specificationVersion: Version;
    readonly provider: string;
    readonly modelId: string;
    doStream(options: never): PromiseLike<{
        stream: ReadableStream<unknown>;
    }>;
}

interface AiSdkOptions extends Pick<ConnectionOptions, "contextWindow" | "maxTokens" | "accepts" | "price" | "idleTimeout"> {
    options?: Record<string, unknown>;
}

interface AllThreadsOptions {
    status?: (typeof STATUSES)[number] | readonly (typeof STATUSES)[number][];
}

interface Answer {
    text: string;
    output?: unknown;
    reason?: StopReason;
}

interface AnthropicClient {
    messages: {
        create(body: never, options: never): {
            asResponse(): Promise<Response>;
        };
    };
    baseURL?: string;
    apiKey?: string | null;
    authToken?: string | null;
}

interface AnthropicOptions extends ConnectionOptions {
    model?: string;
    client?: AnthropicClient;
    dangerouslyAllowBrowser?: boolean;
}

type Approval<Input = Record<string, unknown>> = ApprovalRule<Input> | ApprovalPolicy<Input>;

interface ApprovalPolicy<Input = Record<string, unknown>> {
    when?: ApprovalRule<Input>;
    role?: string;
    expiresIn?: number;
}

type ApprovalRule<Input = Record<string, unknown>> = boolean | {
    rule(input: Input, context: CallContext): boolean | Promise<boolean>;
}["rule"];

type Approvals<Inputs> = {
    [Name in keyof Inputs]?: Approval<Inputs[Name]>;
};

type Authorize = (request: Request) => Verdict | Promise<Verdict>;

interface Batch {
    put?: [key: string, value: string][];
    delete?: string[];
    expect?: [key: string, value: string | undefined];
    unique?: string;
    flush?: boolean;
}

interface Bookkeeping {
    joined?: boolean;
    key?: string;
    keys?: SpareKey[];
    giver?: string;
    wakes?: number;
    unattended?: boolean;
    ofSignal?: boolean;
    steerId?: string;
    depth?: number;
    tools?: string[];
    delegates?: boolean;
    limits?: ResumeOptions["limits"];
    retry?: string[];
    prefix?: Prefix;
    after?: Failure;
    note?: string;
    preface?: string;
    raced?: boolean;
    imported?: boolean;
    hash?: string;
    mended?: unknown;
    harmless?: boolean;
    hidden?: boolean;
    repeatable?: boolean;
    claimed?: boolean;
    handout?: Omit<Claim, "lease" | "idempotencyKey"> & {
        harmless?: boolean;
    };
    json?: boolean;
    unfinished?: boolean;
    next?: number;
    kind?: string;
}

interface BranchItem<Tools extends Tool = Tool> extends ItemBase {
    readonly type: "branch";
    readonly name?: string;
    readonly input?: string;
    readonly status: "running" | "waiting" | "done" | "failed" | "stopped";
    readonly error?: Failure;
    readonly step?: PlanStep;
    readonly items: readonly TimelineItem<Tools>[];
}

interface BranchOptions {
    input?: Input;
    history?: boolean;
    system?: string;
    tools?: readonly string[];
    model?: Model;
    agent?: string;
    label?: string;
}

interface BuiltinInputs {
    ls: {
        path: string;
    };
    read_file: {
        file_path: string;
        offset?: number;
        limit?: number;
    };
    write_file: {
        file_path: string;
        content: string;
    };
    edit_file: {
        file_path: string;
        old_string: string;
        new_string: string;
        replace_all?: boolean;
    };
    delete_file: {
        file_path: string;
    };
    glob: {
        pattern: string;
        path: string;
    };
    grep: {
        pattern: string;
        path: string;
        glob?: string;
    };
    write_todos: {
        todos: Todo[];
    };
    task: {
        description: string;
        subagent_type?: string;
    };
}

type BuiltinName = keyof BuiltinInputs;

type Call = {
    type: `tool-${string}`;
    toolCallId: string;
    input: unknown;
    providerExecuted: boolean;
};

type Call<Name, Input, Value> = {
    readonly name: Name;
    readonly result?: Value;
} & ({
    readonly status: UncheckedStatus;
    readonly input: SoFar<Input>;
} | {
    readonly status: CheckedStatus;
    readonly input: Input;
});

interface CallBase<Tools extends Tool = Tool> extends ItemBase {
    readonly type: "call";
    readonly id: string;
    readonly text?: string;
    readonly files?: readonly FilePart[];
    readonly outcome?: Outcome;
    readonly evicted?: string;
    readonly progress?: unknown;
    readonly pending?: Pending;
    readonly decision?: Decision;
    readonly actor?: string;
    readonly expired?: boolean;
    readonly waits?: readonly Wait[];
    readonly job?: boolean;
    readonly subagent?: string;
    readonly items: readonly TimelineItem<Tools>[];
}

interface CallContext {
    threadId: string;
    owner?: string;
    context?: unknown;
    agent: string;
}

type CallItem<Tools extends Tool = Tool> = CallBase<Tools> & (CallOf<Tools> | Call<Exclude<ShippedName, Tools["name"]>, unknown, unknown>);

type CallOf<Each> = Each extends Tool<infer Input, infer Name> ? Call<Name, Input, Each extends Returning<infer Value> ? Value : unknown> : never;

type CallRenderer = (call: CallItem) => Node | string | null | undefined;

type CallStatus = UncheckedStatus | CheckedStatus;

interface CallbackContext extends StepContext {
    scope: Scope;
}

interface Caller {
    owner: string;
    context?: unknown;
    threadContext?: unknown;
    actor?: string;
    roles?: readonly string[];
}

type CancelJob = Tool<{
    id: string;
}, "cancel_job">;

interface Channel {
    post(topic: string, message: unknown, lossy?: boolean): unknown;
    listen(topic: string, listener: (message: unknown) => void, onMissed?: () => void): () => void;
}

type ChatLabels = Partial<typeof LABELS> & {
    tools?: Record<string, string>;
    fields?: Record<string, string>;
    endings?: Partial<Record<StopReason, string>>;
    errors?: Partial<Record<ErrorCode, string>>;
};

interface ChatMessage {
    text: string;
    files: File[];
}

interface ChatRequest {
    chatId: string;
    abortSignal?: AbortSignal;
}

interface ChatTransport {
    sendMessages(request: ChatRequest & {
        messages: readonly HeldMessage[];
        trigger: "submit-message" | "regenerate-message";
        messageId?: string;
    }): Promise<ReadableStream<Chunk>>;
    reconnectToStream(request: ChatRequest): Promise<ReadableStream<Chunk> | null>;
    readonly resumeStreamIsReplay: true;
}

interface ChatTransportOptions {
    note?(): string | undefined;
}

type CheckedStatus = "awaiting_approval" | "awaiting_answer" | "running" | "background" | "rejected" | "done";

interface CheckpointItem extends ItemBase, Pick<CallBase, "pending" | "decision" | "actor"> {
    readonly type: "checkpoint";
    readonly id: string;
    readonly name: string;
    readonly input: unknown;
}

type Chunk = {
    type: "start";
    messageId: string;
} | {
    type: "start-step" | "finish-step" | "abort";
} | {
    type: "finish";
    finishReason: "stop" | "length" | "content-filter" | "tool-calls" | "other";
} | {
    type: "error";
    errorText: string;
} | {
    type: `${"text" | "reasoning"}-${"start" | "end"}`;
    id: string;
} | {
    type: `${"text" | "reasoning"}-delta`;
    id: string;
    delta: string;
} | Extract<UiPart, {
    type: "file" | "data-steer";
}> | ({
    type: "tool-input-start";
} & Named) | ({
    type: "tool-input-available";
    input: unknown;
} & Named) | {
    type: "tool-input-delta";
    toolCallId: string;
    inputTextDelta: string;
} | {
    type: "tool-approval-request";
    toolCallId: string;
    approvalId: string;
} | {
    type: "tool-output-available";
    toolCallId: string;
    output: unknown;
    preliminary?: boolean;
} | {
    type: "tool-output-error";
    toolCallId: string;
    errorText: string;
} | {
    type: "tool-output-denied";
    toolCallId: string;
};

interface Claim {
    input: unknown;
    idempotencyKey: string;
    timeout?: number;
    idempotent?: boolean;
    lease: number;
}

interface ClaimOptions {
    by: string;
    lease?: number;
}

interface ClockOptions {
    timeZone?: string;
}

interface CodeFunction {
    description: string;
    run(args: unknown[], context: StepContext): unknown;
}

interface CodeLimits {
    maxCalls?: number;
    maxOperations?: number;
    maxTime?: number;
    maxMemory?: number;
    maxOutput?: number;
}

interface CodeOptions {
    functions?: Record<string, CodeFunction>;
    limits?: CodeLimits;
}

interface CompactionOptions {
    evictOver?: number;
    summarizeAt?: number;
    keepMessages?: number;
    model?: Model;
    prompt?: string;
}

type Complete<Unlisted> = [Unlisted] extends [never] ? unknown : {
    unlisted: Unlisted;
};

declare class Conductor {
    #private;
    liveCalls: number;
    isFinished: boolean;
    constructor(recording: Recording, matcher: Matcher);
    get giving(): Recorded | undefined;
    now(): number;
    turnOf(lane: Lane, { seq }: Pick<Recorded, "seq">, isDue?: () => boolean): Promise<void>;
    never(lane: Lane): Promise<never>;
    play(agent: Agent, thread: Thread, user: ThreadOptions): Promise<void>;
    advance(): void;
}

interface ConnectOptions {
    headers?: HeadersInit | (() => HeadersInit | Promise<HeadersInit>);
    credentials?: RequestCredentials;
    fetch?: (url: string, init: RequestInit) => Promise<Response>;
    retryFor?: number;
    webSocket?: boolean;
}

interface ConnectionOptions {
    apiKey?: string;
    baseURL?: string;
    fetch?: (url: string, init: RequestInit) => Promise<Response>;
    headers?: Record<string, string>;
    contextWindow?: number;
    maxTokens?: number;
    accepts?: readonly string[];
    price?: Price;
    idleTimeout?: number;
    options?: Record<string, unknown>;
}

type ContentPart = {
    type: "text";
    text: string;
} | {
    type: "image" | "audio" | "video" | "document";
    source: {
        type: string;
        value: string;
        mimeType?: string;
    };
};

interface ContextSize {
    tokens: number;
    limit?: number;
}

interface CoreOptions<S extends Schema = Schema, T extends Tool = Tool> {
    model: Model;
    system?: string | PerRun<string>;
    tools?: readonly T[] | PerRun<readonly T[]>;
    plugins?: readonly Plugin[];
    strategy?: Strategy;
    store?: Store;
    interruptOn?: NoInfer<Approvals<InputsOf<T>>> & Record<string, Approval>;
    output?: S;
    limits?: Limits;
    retry?: RetryOptions;
    onError?(error: unknown, source: ErrorSource): unknown;
}

interface CorsOptions {
    origin: string | readonly string[];
    credentials?: boolean;
}

type DataKind = "decision" | "signal" | "update" | "file" | "read" | "document" | "progress" | "custom" | "step" | "error" | "summary";

interface Deadline {
    lastStart: number;
    cutOff: number;
}

type Decision = {
    id: string;
    action: "approve";
} | {
    id: string;
    action: "edit";
    input: unknown;
} | {
    id: string;
    action: "reject";
    reason?: string;
} | {
    id: string;
    action: "answer";
    value: unknown;
} | {
    id: string;
    action: "fail";
    reason?: string;
    outcome?: Outcome;
};

type Delta = {
    type: "text" | "reasoning";
    text: string;
} | {
    type: "tool-input";
    name: string;
    text: string;
    id?: string;
    index?: number;
} | {
    type: "reset";
};

interface DenoKvOptions {
    name?: string;
    lease?: number;
    poll?: number;
}

interface DenoKvStore extends Store {
    locks: Locks;
    nextDue?(): Promise<number | undefined>;
}

interface Derived {
    run_pause: {
        result: Result;
    };
    run_end: {
        result: Result;
    };
    tool_start: {
        name: string;
        input: unknown;
    };
    tool_result: {
        name: string;
    };
}

interface Difference {
    seq: number;
    kind: "call" | "approval" | "result" | "reply" | "step" | "prompt" | "end" | "system" | "tools" | "messages";
    expected: string;
    got: string;
}

interface DirectOptions {
    output?: Schema;
}

interface DocumentLimits {
    maxPages?: number;
    maxUnpacked?: number;
    maxCells?: number;
}

interface DocumentsOptions {
    limits?: DocumentLimits;
    cacheSize?: number;
}

interface Draft extends Source {
    text: string;
    reasoning: string;
    calls?: readonly {
        id: string;
        name: string;
        text: string;
    }[];
}

type DurableEvent = WithDerived<EventBody> & Source & Address & {
    seq: number;
    time: number;
};

interface EndItem extends ItemBase {
    readonly type: "end";
    readonly seq: number;
    readonly result: Result;
    readonly models: readonly string[];
    readonly todos: readonly Todo[];
    readonly undone: readonly string[];
}

type ErrorCode = "invalid_config" | "invalid_input" | "invalid_decision" | "invalid_output" | "thread_busy" | "thread_exists" | "nothing_to_resume" | "not_running" | "replay_mismatch" | "unsupported_format" | "strategy_failed" | "blocked" | "inbox_full" | "model_error" | "model_auth" | "model_unreachable" | "model_timeout" | "model_refused" | "model_repeating" | "output_truncated" | "rate_limited" | "context_overflow" | "compaction_failed" | "load_failed" | "time_limit" | "store_error" | "quota_exceeded" | "invalid_path" | "file_not_found" | "file_too_large" | "file_has_no_text" | "unreadable_file" | "file_conflict" | "read_only" | "unauthorized" | "forbidden" | "route_not_found" | "thread_not_found" | "request_too_large" | "server_error" | "server_unreachable";

interface ErrorSource extends CallContext {
    tool?: string;
    callId?: string;
}

type EventBody = StrategyEvent | {
    type: "run_start";
    runId: string;
    content: readonly Part[];
    strategy: string;
    messageId?: string;
    fromJob?: string;
    note?: string;
} | {
    type: "run_resume";
} | {
    type: "run_pause";
} | {
    type: "run_end";
    reason?: StopReason;
    output?: unknown;
} | {
    type: "run_error";
    error: Failure;
} | {
    type: "scope_start";
    parent: string;
    content?: readonly Part[];
    history: boolean;
    callId?: string;
} | {
    type: "scope_end";
    error?: Failure;
} | {
    type: "message";
    message: Message;
    source: "strategy" | "steer" | "repetition" | "answer";
} | {
    type: "reply";
    content: Part[];
    stop: Reply["stop"];
    refusal?: string;
    usage?: Usage;
    model: string;
    duration: number;
    contextSize: ContextSize;
    cost?: number;
    cutShort?: boolean;
    request?: RecordedRequest;
} | {
    type: "no_reply";
    request?: RecordedRequest;
} | {
    type: "usage";
    model: string;
    usage: Usage;
    cost?: number;
} | {
    type: "tool_call";
    call: ToolCall;
} | {
    type: "tool_start";
    id: string;
} | {
    type: "tool_result";
    id: string;
    content: readonly Part[];
    isError?: boolean;
    outcome?: Outcome;
    evicted?: string;
    value?: unknown;
} | {
    type: "pending";
    id: string;
    needs: Pending["needs"];
    name: string;
    input: unknown;
    schema?: JsonSchema;
    role?: string;
    expiresAt?: number;
} | {
    type: "claim";
    id: string;
    by: string;
    until?: number;
} | {
    type: "decision";
    decision: Decision;
    actor?: string;
    expired?: boolean;
} | {
    type: "steer";
    text: string;
} | {
    type: "file";
    path: string;
    size: number;
    deleted?: boolean;
} | {
    type: "memory";
    text: string;
} | {
    type: "compaction";
    text: string;
    dropped: number;
    path: string;
    model: string;
    duration: number;
    usage?: Usage;
    cost?: number;
    request?: RecordedRequest;
} | {
    type: "revision";
    changes: [index: number, message: Message | null][];
} | {
    type: "warning";
    code: string;
    message: string;
} | {
    type: "record";
    name: string;
    value?: unknown;
} | {
    type: "step_failed";
    error: Failure;
} | {
    type: "inbox";
    id: string;
    content: readonly Part[];
    at?: number;
    fromJob?: string;
    note?: string;
} | {
    type: "signal";
    id: string;
    name: string;
    data?: unknown;
} | {
    type: "cancel";
    id: string;
} | {
    type: "abort";
} | {
    type: "wait";
    id: string;
    signal?: string;
    until?: number;
} | {
    type: "wait_end";
    id: string;
    signalId?: string;
    data?: unknown;
} | {
    type: "job_start";
    id: string;
    name: string;
    input: unknown;
} | {
    type: "job_resume";
} | {
    type: "job_pause";
    error?: Failure;
} | {
    type: "job_end";
    outcome: "done" | "failed" | "cancelled" | "unknown";
} | {
    type: "update";
    title?: string;
    meta?: unknown;
} | {
    type: "rewind";
    from: number;
    files?: number[];
} | {
    type: "copy";
    by?: "fork" | "import";
} | {
    type: "wake";
};

type EventOf<Type extends ThreadEvent["type"] | "*"> = Type extends "*" ? ThreadEvent : Extract<ThreadEvent, {
    type: Type;
}>;

interface EventsOptions {
    after?: number;
    follow?: boolean;
    signal?: AbortSignal;
}

interface Eviction {
    budget(model: Model, calls: number): number;
    evict(text: string, budget: number, callId: string, tools: ReadonlyMap<string, Tool>): {
        path: string;
        preview: string;
    } | undefined;
}

interface ExportOptions {
    allowInspection?: boolean | ((caller: Caller) => boolean | Promise<boolean>);
}

type ExportSource = ThreadExport | string | Blob | Uint8Array;

interface Fact {
    type: "call" | "job" | "signal";
    id: string;
    name: string;
    input?: unknown;
    hidden?: boolean;
    outcome?: Outcome;
    text: string;
}

interface Failure {
    code: ErrorCode;
    message: string;
    reason?: string;
}

interface FallbackOptions {
    onRefusal?: boolean;
}

interface FileBackend {
    read(path: string): Promise<{
        content: FileContent;
        version: string;
    } | undefined>;
    write(path: string, content: FileContent, expect?: string | null): Promise<boolean>;
    delete(path: string): Promise<boolean>;
    list(dir: string, shallow?: boolean): Promise<FileInfo[]>;
    forOwner?(owner: string): FileBackend;
}

interface FileBounds {
    read_only?: boolean;
    new_files_only?: boolean;
}

interface FileChange {
    type: "file";
    path: string;
    size: number;
    deleted?: boolean;
    blob?: string;
    hash?: string;
}

type FileContent = string | Uint8Array;

interface FileInfo {
    path: string;
    size: number;
    modified: number;
}

interface FilePart extends PartBase {
    type: "file";
    mediaType: string;
    data: string;
    name?: string;
}

interface FileSession {
    files: Workspace;
    readonly changed: boolean;
    changes(): Promise<FileChange[]>;
    close(): void;
}

interface FileSystem {
    chmod(path: string, mode: number): Promise<void>;
    lstat(path: string): Promise<Stats>;
    mkdir(path: string, options: {
        recursive: true;
    }): Promise<unknown>;
    readdir(path: string): Promise<string[]>;
    readFile(path: string): Promise<Uint8Array>;
    realpath(path: string): Promise<string>;
    rename(from: string, to: string): Promise<void>;
    unlink(path: string): Promise<void>;
    writeFile(path: string, data: Uint8Array, options: {
        mode?: number;
    }): Promise<void>;
}

interface FileUser {
    id: unknown;
    waitBehind(ahead: FileUser, turn: Promise<unknown>): Promise<void>;
    storeOutside<T>(change: () => Promise<T>): Promise<T>;
}

interface Files {
    read(path: string): Promise<string>;
    readBytes(path: string): Promise<Uint8Array>;
    write(path: string, content: FileContent): Promise<void>;
    delete(path: string): Promise<void>;
    list(dir?: string): Promise<FileInfo[]>;
}

interface FilesOptions {
    mounts?: Record<string, FileBackend>;
    memory?: readonly (string | MemorySource)[];
    memoryPrompt?: string;
}

interface ForkOptions {
    at?: number | string;
    id?: string;
}

type Guard = (text: string, context: CallContext) => string | Promise<string>;

interface GuardOptions {
    input?: Guard;
    output?: Guard;
    toolResult?: Guard;
    piece?: "sentence" | "line" | "reply";
}

interface GuardOptions {
    authorize: Authorize;
    cors?: CorsOptions;
    onError?: OnError;
}

type Handler = (request: Request) => Promise<Response>;

type HandlerOf<Input, Value> = {
    handle(input: unknown extends Input ? Record<string, unknown> : Input, call: PageCall): Value | Promise<Value>;
}["handle"];

interface HandlerOptions extends GuardOptions, RouteOptions, TimeLimitOptions {
}

interface HeldMessage {
    id: string;
    role: string;
    metadata?: unknown;
    parts: readonly {
        type: string;
    }[];
}

interface HostOptions<Env> extends ObjectOptions<Env> {
    authorize(request: Request, env: Env): Owner | Promise<Owner>;
    cors?: CorsOptions;
}

interface ImportOptions {
    maxBodyBytes?: number;
    allowImport?: boolean;
    maxImportBytes?: number;
    allowSignals?: boolean;
}

interface InboxMessage {
    id: string;
    content: readonly Part[];
    at?: number;
    fromJob?: string;
}

type Infer<S, Plain = Record<string, unknown>> = S extends StandardSchemaV1 ? StandardSchemaV1.InferOutput<S> : Plain;

type Input = string | readonly (TextPart | FilePart)[];

type Input = {
    code: string;
} & FileBounds;

type InputsOf<T extends Tool> = {
    [Each in T as string extends Each["name"] ? never : Each["name"]]: Each extends Tool<infer Input> ? Input : never;
};

interface ItemBase {
    readonly key: string;
    readonly agent: string;
}

interface Job {
    id: string;
    name: string;
    input: unknown;
    status: "running" | "waiting";
    error?: Failure;
}

type JsonSchema = Record<string, unknown>;

interface KeepOptions {
    keepFor?: number;
}

type Key = readonly (Uint8Array | string | number | bigint | boolean | symbol)[];

interface Kv {
    get<T>(key: Key): Promise<KvEntry<T>>;
    list<T>(selector: {
        prefix: Key;
    } | {
        start: Key;
        end: Key;
    }, options?: {
        limit?: number;
        batchSize?: number;
    }): AsyncIterable<KvEntry<T> & {
        value: T;
    }>;
    atomic(): KvAtomic;
    watch?(keys: [Key]): ReadableStream<KvEntry<unknown>[]>;
}

interface KvAtomic {
    check(...checks: {
        key: Key;
        versionstamp: string | null;
    }[]): KvAtomic;
    set(key: Key, value: unknown, options?: {
        expireIn?: number;
    }): KvAtomic;
    delete(key: Key): KvAtomic;
    commit(): Promise<{
        ok: true;
        versionstamp: string;
    } | {
        ok: false;
    }>;
}

interface KvEntry<T> {
    key: Key;
    value: T | null;
    versionstamp: string | null;
}

declare const LABELS: {
    conversation: string;
    welcome: string;
    you: string;
    assistant: string;
    latest: string;
    earlier: string;
    loading: string;
    working: string;
    copy: string;
    cancel: string;
    dismiss: string;
    details: string;
    yes: string;
    no: string;
    more: string;
    message: string;
    placeholder: string;
    placeholderRunning: string;
    placeholderAnswer: string;
    send: string;
    stop: string;
    attach: string;
    drop: string;
    file: string;
    remove: string;
    fileTooLarge: string;
    fileUnreadable: string;
    filesRefused: string;
    editMessage: string;
    newWording: string;
    askAgain: string;
    retry: string;
    takesBack: string;
    staysDone: string;
    thinking: string;
    thought: string;
    result: string;
    running: string;
    waiting: string;
    needsYou: string;
    inBackground: string;
    done: string;
    failed: string;
    notRun: string;
    stopped: string;
    cancelled: string;
    expired: string;
    unknown: string;
    unknownHint: string;
    evicted: string;
    jobReported: string;
    summarised: string;
    resumed: string;
    copied: string;
    todos: string;
    progress: string;
    plan: string;
    newPlan: string;
    step: string;
    after: string;
    trial: string;
    passed: string;
    search: string;
    best: string;
    kept: string;
    pruned: string;
    structured: string;
    undone: string;
    usage: string;
    cost: string;
    allow: string;
    runPlan: string;
    askedBy: string;
    needsRole: string;
    expires: string;
    approve: string;
    approveEdits: string;
    edit: string;
    reject: string;
    explain: string;
    reason: string;
    back: string;
    answer: string;
    yourAnswer: string;
    skip: string;
    addStep: string;
    approved: string;
    edited: string;
    rejected: string;
    answered: string;
    alreadyApproved: string;
    alreadyRejected: string;
    alreadyAnswered: string;
    tooLate: string;
    notAccepted: string;
    queued: string;
    held: string;
    cancelJob: string;
    interrupted: string;
    asleep: string;
    asleepHint: string;
    resume: string;
    tryAgain: string;
    attemptFailed: string;
    silent: string;
    queuedCall: string;
    nextAttempt: string;
    offline: string;
    offlineHint: string;
    unsent: string;
    unsentMessage: string;
    unsentDecision: string;
    unsentChange: string;
    sending: string;
    error: string;
};

type Lane = string;

interface LaunchOptions {
    waitUntil?(run: Promise<unknown>): void;
    onError?: OnError;
}

interface Limits {
    maxSteps?: number;
    maxTokens?: number;
    maxCost?: number;
    maxRepeats?: number;
    maxSubagents?: number;
    maxDepth?: number;
    maxJobs?: number;
    maxWakes?: number;
    maxInbox?: number;
}

type ListJobs = Tool<Record<string, never>, "list_jobs">;

interface ListOptions {
    owner?: string;
    cursor?: string;
    limit?: number;
    order?: "id" | "recent";
}

type LiveBody = {
    type: "model_start";
    model: string;
} | {
    type: "text";
    text: string;
} | {
    type: "reasoning";
    text: string;
} | {
    type: "tool_input";
    id: string;
    name: string;
    text: string;
} | ({
    type: "retry";
} & Retry) | {
    type: "dequeued";
} | {
    type: "reset";
} | {
    type: "progress";
    id: string;
    data: unknown;
};

type LiveEvent = LiveBody & Source & Address & {
    seq?: undefined;
};

declare class LoadedExport {
    #private;
    readonly events: Recorded[];
    constructor(exported: ThreadExport);
    requestOf(event: Recorded): SentRequest | undefined;
}

interface Locks {
    acquire(name: string): Promise<(() => void | Promise<void>) | undefined>;
    held(name: string): Promise<boolean>;
}

declare class Matcher {
    #private;
    readonly differences: Difference[];
    isOffCourse: boolean;
    isOver: boolean;
    isMuted: boolean;
    readonly twins: Map<number, Recorded>;
    readonly taken: Set<Recorded>;
    usage: import("../../kernel/contracts/result.ts").UsageTotals;
    constructor(recording: Recording, isLive: boolean);
    recordedName: (name: string) => string | undefined;
    ownId: (recordedId: string) => string | undefined;
    jobOf: (lane: Lane) => string | undefined;
    isAnswerable: (callId: string) => boolean;
    isAwaited: (event: Recorded) => boolean;
    isAwaitedChange: (event: Recorded) => boolean;
    waive(event: Recorded): void;
    lane(lane: Lane): Recorded[];
    ahead(lane: Lane): Recorded[];
    isCutOff(lane: Lane): boolean;
    isSame(expected: string, got: string): boolean;
    withOwnIds(text: string): string;
    note(seq: number, kind: Difference["kind"], expected: string, got: string): void;
    giveUp(lane: Lane, got: string, expected?: Recorded | undefined): void;
    finish(): void;
    see(got: Recorded): void;
    enter(start?: Recorded): void;
    restartAt({ seq }: Recorded): void;
    workOf(lane: Lane): Work;
}

type Maybe<T> = T | void | Promise<T | void>;

interface McpClient<Definition = McpDefinition> {
    getServerCapabilities(): unknown;
    listTools(params?: {
        cursor?: string;
    }): Promise<{
        tools: Definition[];
        nextCursor?: string;
    }>;
    callTool(params: never, ...rest: never[]): Promise<unknown>;
    request?(request: never, ...rest: never[]): Promise<unknown>;
    getProtocolEra?(): unknown;
}

interface McpDefinition {
    name: string;
    title?: string;
    description?: string;
    inputSchema: {
        type: "object";
        properties?: Record<string, unknown>;
        required?: string[];
        [key: string]: unknown;
    };
    outputSchema?: Record<string, unknown>;
    annotations?: {
        title?: string;
        readOnlyHint?: boolean;
        destructiveHint?: boolean;
        idempotentHint?: boolean;
        openWorldHint?: boolean;
    };
    icons?: {
        src: string;
        mimeType?: string;
        sizes?: string[];
        theme?: "light" | "dark";
    }[];
    execution?: {
        taskSupport?: "optional" | "required" | "forbidden";
    };
    _meta?: Record<string, unknown>;
}

interface McpOptions {
    prefix?: string;
    timeout?: number;
}

interface McpTool<Definition = McpDefinition> extends Tool<Record<string, unknown>> {
    definition: Definition;
}

type MemorySource = (files: Files, warn: (code: string, message: string) => void) => Promise<string>;

interface Message {
    role: "user" | "assistant";
    content: readonly Part[];
}

interface MessageItem extends ItemBase, Readonly<MessageMarks> {
    readonly type: "message";
    readonly role: "user" | "assistant";
    readonly text: string;
    readonly files: readonly FilePart[];
    readonly seq?: number;
    readonly streaming?: boolean;
    readonly steer?: boolean;
    readonly beforeCalls?: boolean;
}

interface MessageMarks {
    fromJob?: string;
    cutShort?: boolean;
}

interface Model {
    readonly id: string;
    readonly contextWindow?: number;
    readonly price?: Price;
    readonly idleTimeout?: number;
    accepts?(mediaType: string): boolean;
    generate(request: ModelRequest, onDelta: OnDelta): Promise<Reply>;
}

interface ModelCall extends CallContext {
    readonly model: Model;
    readonly scope: string;
    readonly history: ModelHistory;
    readonly said: readonly string[];
    readonly preamble: string;
    readonly tools: readonly ToolSpec[];
    readonly scopeTools: readonly ToolSpec[];
    readonly label?: string;
    readonly output?: JsonSchema;
    readonly size: ContextSize;
    readonly stored: StoredFiles;
    readonly run: object;
    readonly signal: AbortSignal;
    note?: string;
    readonly preface?: string;
    readonly changes: readonly PluginEvent[];
    readonly sent?: ModelRequest;
    now(): number;
    documentText(path: string, bytes: Uint8Array): Promise<string | undefined>;
    store(...events: PluginEvent[]): Promise<void>;
    emit(...events: PluginEvent[]): void;
    request(changes: readonly PluginEvent[]): Promise<ModelRequest>;
    attempt(changes: readonly PluginEvent[]): Promise<Reply>;
    trial(changes: readonly PluginEvent[]): Promise<Reply>;
    ask(model: Model, request: Pick<ModelRequest, "system" | "messages">): Promise<Reply & {
        cost?: number;
        request?: RecordedRequest;
    }>;
    summarize(count: number): Promise<PluginEvent[] | undefined>;
}

interface ModelHistory {
    readonly messages: readonly Message[];
    readonly task?: Message;
    readonly appNote?: string;
    readonly pastNote?: string;
    readonly todos: readonly Todo[];
    readonly preface?: string;
    readonly reported?: {
        messages: number;
        tokens: number;
    };
    readonly seq: number;
}

interface ModelProxyOptions extends UpstreamOptions {
    models: readonly string[];
    authorize: Authorize;
    maxTokens?: number;
    maxBodyBytes?: number;
    allowParameters?: readonly string[];
    onUsage?(call: ProxiedCall): unknown;
    waitUntil?(work: Promise<unknown>): void;
    cors?: CorsOptions;
    onError?: OnError;
}

interface ModelRequest {
    system: string;
    messages: readonly Message[];
    tools: readonly ToolSpec[];
    preface?: string;
    output?: JsonSchema;
    signal: AbortSignal;
    threadId?: string;
    owner?: string;
    agent?: string;
}

declare class Models {
    #private;
    constructor(replay: Replay, isLive: boolean);
    get hooks(): Pick<Plugin, "fit" | "request" | "recover">;
    hasReached: (call: ModelCall) => boolean;
    standIn: (model: Model) => Model;
}

type Named = {
    toolCallId: string;
    toolName: string;
    providerExecuted: boolean;
};

interface NoteItem extends ItemBase {
    readonly type: "note";
    readonly event: EventOf<"warning" | "compaction" | "custom" | "run_error" | "run_resume" | "copy">;
}

type Notice = ({
    type: "usage";
} & Pick<Reply, "usage" | "model" | "price">) | {
    type: "queued" | "dequeued";
};

interface ObjectId {
    equals(other: ObjectId): boolean;
}

interface ObjectNamespace {
    idFromName(name: string): ObjectId;
    idFromString?(id: string): ObjectId;
    get(id: ObjectId): {
        fetch(request: unknown): Promise<unknown>;
    };
}

interface ObjectOptions<Env> extends UpkeepOptions, Omit<RouteOptions, "waitUntil"> {
    agent(store: Store, env: Env, address: {
        owner: string;
        threadId?: string;
    }, frontendTools: () => Tool[]): Agent | Promise<Agent>;
    agUi?: boolean | TurnOptions;
    namespace(env: Env): ObjectNamespace;
    context?(thread: Required<Address>, env: Env): unknown;
}

interface ObjectSocket {
    send(message: Uint8Array): void;
    close(code?: number): void;
    serializeAttachment(value: unknown): void;
    deserializeAttachment(): unknown;
}

interface ObjectState {
    id: ObjectId;
    storage: ObjectStorage & {
        getAlarm?(): Promise<number | null>;
        setAlarm(time: number): Promise<void>;
        deleteAlarm(): Promise<void>;
        deleteAll(): Promise<void>;
    };
    waitUntil(work: Promise<unknown>): void;
    acceptWebSocket?(socket: ObjectSocket, tags?: string[]): void;
    getWebSockets?(tag?: string): ObjectSocket[];
    getTags?(socket: ObjectSocket): string[];
    setWebSocketAutoResponse?(pair?: object): void;
}

interface ObjectStorage {
    kv: {
        get<T>(key: string): T | undefined;
        list<T>(options?: {
            prefix?: string;
            startAfter?: string;
            limit?: number;
        }): Iterable<[string, T]>;
        put(key: string, value: unknown): void;
        delete(key: string): unknown;
    };
    transactionSync<T>(work: () => T): T;
}

interface Observation {
    text: string;
    value: unknown;
    isError: boolean;
    outcome?: Outcome;
    edited?: unknown;
    files?: readonly Part[];
}

type On = <Type extends ThreadEvent["type"] | "*">(type: Type, listener: (event: EventOf<Type>) => unknown) => () => void;

type OnDelta = {
    hear(delta: Delta | Notice): void;
}["hear"];

type OnError = (error: unknown) => void;

interface OpenAIOptions extends ConnectionOptions {
    model: string;
}

type Outcome = "failed" | "rejected" | "expired" | "not_run" | "unknown";

type Outcome<Output> = Promise<Result<Output> | undefined>;

interface OutputOptions<S extends Schema> {
    output: S;
    check?(value: Infer<S, unknown>): string | undefined;
    mend?(json: unknown): unknown;
    repairs?: number;
}

type Owner = Someone | undefined | null | false;

declare const PROMPTS: {
    plan: (tools: readonly ToolSpec[]) => string;
    replan: (past: readonly PlanStep[]) => string;
    revise: (plan: string, objection: string) => string;
    step: (step: PlanStep, needed: readonly PlanStep[]) => string;
    answer: (past: readonly PlanStep[]) => string;
};

declare const PROMPTS: {
    lessons: (reflections: readonly string[]) => string;
    judge: (answer: string) => string;
    reflect: (answer: string, feedback: string) => string;
};

declare const PROMPTS: {
    plan: (tools: readonly ToolSpec[]) => string;
    answer: (steps: readonly PlanStep[]) => string;
};

declare const PROMPTS: {
    propose: (path: readonly string[]) => string;
    score: (path: readonly string[]) => string;
    answer: (path: readonly string[]) => string;
};

interface PageCall {
    signal: AbortSignal;
    idempotencyKey: string;
}

type PageTools<Tools extends Tool = Tool> = {
    [Each in Tools as Each["name"]]?: Each extends Tool<infer Input> ? HandlerOf<Input, Each extends Returning<infer Value> ? Value : unknown> : never;
};

type Part = TextPart | ReasoningPart | FilePart | ToolCall | ToolResult | ProviderPart;

interface PartBase {
    provider?: unknown;
}

interface Pending {
    id: string;
    needs: "approval" | "answer";
    name: string;
    input: unknown;
    agent: string;
    role?: string;
    expiresAt?: number;
    claimedBy?: string;
    job?: string;
}

type PerRun<T> = (thread: Omit<CallContext, "agent">) => T | Promise<T>;

interface PlanExecuteOptions {
    executor?: Strategy;
    checkpoint?: boolean;
    replans?: number;
    prompts?: Partial<typeof PROMPTS>;
}

interface PlanItem extends ItemBase {
    readonly type: "plan";
    readonly steps: readonly PlanStep[];
    readonly revised: boolean;
}

interface PlanStep {
    id: string;
    task: string;
    dependsOn: string[];
    status: "pending" | "running" | "done" | "failed";
    result?: string;
}

interface Plugin {
    name: string;
    tools?: readonly Tool[];
    agentTools?: readonly Tool[];
    agents?: readonly AgentDefinition[];
    prompt?(tools: readonly ToolSpec[]): string | undefined;
    memory?: MemorySource;
    input?(parts: readonly (TextPart | FilePart)[], context: CallContext): Maybe<readonly (TextPart | FilePart)[]>;
    result?(result: ToolOutput, context: CallContext & {
        name: string;
        callId: string;
    }): Maybe<ToolOutput>;
    data?(value: unknown, context: CallContext & {
        kind: DataKind;
    }): unknown;
    fit?(call: ModelCall, overflowed: boolean): Maybe<ContextSize>;
    request?(request: ModelRequest, call: ModelCall): Maybe<ModelRequest>;
    stream?(show: (delta: Delta) => void, call: ModelCall): (delta: Delta) => void;
    reply?(reply: Reply, call: ModelCall): Maybe<Reply>;
    recover?(error: SeleError, call: ModelCall): Maybe<Reply>;
    validate?: Validate;
    mend?(input: unknown, schema: JsonSchema): unknown;
    files?(stored: StoredFiles, owner: string, user?: FileUser): FileSession;
    documentText?(path: string, bytes: Uint8Array): Promise<string> | undefined;
    eviction?: Eviction;
    timeZone?: string;
    fitAttachments?(call: ModelCall, overflowed: boolean): boolean | Promise<boolean>;
    summarize?(call: ModelCall, count: number): Promise<PluginEvent[]>;
    record?(request: ModelRequest, call: ModelCall, isStored: (part: string) => boolean): RecordedRequest;
}

type PluginEvent = Extract<EventBody, {
    type: "compaction" | "revision" | "warning" | "custom";
}> | FileChange;

interface PostgresClient {
    query(text: string, values: unknown[]): PromiseLike<{
        rows: unknown[];
    } | unknown[]>;
    on?(event: "error", listener: () => void): unknown;
    off?(event: "error", listener: () => void): unknown;
}

interface Prefix {
    model: string;
    hash: string;
}

interface Price {
    input: number;
    output: number;
    cacheRead?: number;
    cacheWrite?: number;
}

interface Prompts {
    tools?: string;
    summary?: string;
    memory?: string;
}

interface ProviderPart extends PartBase {
    type: "provider";
}

interface ProxiedCall extends Caller {
    model: string;
    usage: Required<Usage>;
    estimated: boolean;
}

interface ReasoningItem extends ItemBase {
    readonly type: "reasoning";
    readonly text: string;
    readonly streaming?: boolean;
}

interface ReasoningPart extends PartBase {
    type: "reasoning";
    text: string;
    unbound?: boolean;
}

type Recorded<Type = DurableEvent["type"]> = Extract<DurableEvent, {
    type: Type;
}> & Bookkeeping;

interface RecordedRequest {
    at: number;
    system: string;
    tools: string;
    output?: string;
    messages: (string | [from: number, to: number])[];
    parts?: Record<string, unknown>;
}

declare class Recording extends LoadedExport {
    #private;
    readonly works: Map<Recorded, Work>;
    readonly callLanes: Map<string, Recorded[]>;
    readonly resumed: Set<Recorded>;
    readonly lostFailures: Set<Recorded>;
    readonly copyEndings: Set<Recorded>;
    constructor(exported: ThreadExport);
    commitOf({ seq }: Recorded): Recorded[];
    toldOfEdit({ id, isError, content }: Recorded<"tool_result">): boolean;
    memoryIn({ start }: Work): string;
    file(seq: number): Promise<FileContent>;
    write(events: Recorded[], files: Files): Promise<void>;
    evictedText({ evicted, seq }: Recorded<"tool_result">): string | undefined;
}

interface ReflexionOptions {
    actor?: Strategy;
    evaluate?(answer: Answer, context: CallbackContext): boolean | Verdict | Promise<boolean | Verdict>;
    trials?: number;
    remember?: number;
    file?: string;
    prompts?: Partial<typeof PROMPTS>;
}

declare class Replay {
    #private;
    readonly recording: Recording;
    readonly matcher: Matcher;
    readonly conductor: Conductor;
    readonly models: Models;
    readonly tools: Tools;
    readonly scopes: Scopes;
    readonly options: CoreOptions;
    readonly screensResults: boolean;
    readonly hidesMounts: boolean;
    readonly failures: Set<unknown>;
    constructor(recording: Recording, given: ReplayOptions);
    noAnswer(lane: Lane, asked: string, expected?: Recorded): Promise<never>;
    fail(lane: Lane, event: Recorded): Promise<never>;
}

interface ReplayOptions<S extends Schema = Schema, T extends Tool = Tool> extends Omit<AgentOptions<S, T>, "model">, Pick<ThreadOptions, "owner" | "context" | "threadContext"> {
    model?: Model;
}

interface ReplayResult<Output = unknown, Tools extends Tool = Tool> {
    differences: Difference[];
    thread: Thread<Output, Tools>;
}

interface Reply {
    content: Part[];
    stop: "end" | "length" | "refusal" | "continue";
    usage?: Usage;
    refusal?: string;
    model?: string;
    price?: Price;
}

interface Result<Output = unknown> {
    threadId: string;
    runId: string;
    status: "done" | "paused" | "stopped";
    text: string;
    output?: Output;
    reason?: StopReason;
    pending: Pending[];
    waits?: Wait[];
    usage: UsageTotals;
}

interface ResumeOptions extends Pick<RunOptions, "signal"> {
    limits?: Pick<Limits, "maxSteps" | "maxTokens" | "maxCost">;
}

interface ResumeOptions extends Omit<WakeOptions, "deadline" | "thread">, KeepOptions {
    every?: number;
}

interface Retry {
    attempt: number;
    error: Failure;
    silent?: boolean;
    queued?: boolean;
    nextAt?: number;
}

interface RetryOptions {
    attempts?: number;
    delay?: number;
}

interface Returning<Result> {
    readonly "~result"?: Result;
}

interface RewooOptions {
    prompts?: Partial<typeof PROMPTS>;
}

interface RouteOptions extends LaunchOptions, ImportOptions, ExportOptions {
    basePath?: string;
}

interface RunOptions {
    signal?: AbortSignal;
    id?: string;
    note?: string;
}

interface RunToolOptions extends Pick<ThreadOptions, "owner" | "context">, Pick<AgentOptions, "mounts" | "plugins" | "subagents"> {
    files?: Record<string, FileContent>;
    tools?: readonly Tool[];
    model?: Model;
    signals?: Record<string, unknown>;
}

interface RunningCall extends Source {
    id: string;
    name: string;
    input: unknown;
    progress?: unknown;
}

declare const STATUSES: readonly ["idle", "running", "interrupted", "paused", "failed", "stopped", "done", "waiting"];

type Schema = StandardSchemaV1 | JsonSchema;

interface Scope {
    readonly task: string;
    readonly path: string;
    readonly tools: readonly ToolSpec[];
    think(): Promise<Turn>;
    act(calls: readonly ToolCall[]): Promise<ToolResult[]>;
    say(input: Input): Promise<void>;
    answer(): Promise<string>;
    answer<S extends Schema>(options: OutputOptions<S>): Promise<Infer<S, unknown>>;
    ask<S extends Schema>(prompt: Input, options: BranchOptions & OutputOptions<S>): Promise<Infer<S, unknown>>;
    ask(prompt: Input, options?: BranchOptions): Promise<string>;
    call(name: string, input: unknown, options?: {
        byModel?: boolean;
    }): Promise<Observation>;
    step<T>(name: string, work: (context: StepContext) => T | Promise<T>): Promise<T>;
    emit(event: StrategyEvent): Promise<void>;
    checkpoint(name: string, input: unknown, schema?: Schema, options?: {
        needs?: Pending["needs"];
    }): Promise<Decision>;
    sleep(ms: number): Promise<void>;
    waitFor<T = unknown>(name: string, options?: {
        timeout?: number;
    }): Promise<T | undefined>;
    branch<T>(key: string, work: (scope: Scope) => Promise<T>, options?: BranchOptions): Promise<T>;
    delegate(key: string, strategy: Strategy, options?: BranchOptions): Promise<Answer>;
    map<Item, T>(items: readonly Item[], work: (item: Item, scope: Scope, index: number) => Promise<T>, options?: {
        concurrency?: number;
    }): Promise<T[]>;
}

declare class Scopes {
    #private;
    constructor(replay: Replay);
    strategy(strategy: Strategy): Strategy;
    options<Options extends BranchOptions | undefined>(options: Options): Options;
    standIn(scope: Scope): Scope;
    skipInside(path: string, before?: number): Recorded[];
}

type Script = (request: ModelRequest) => ScriptedReply | Promise<ScriptedReply>;

interface ScriptedModel extends Model {
    readonly requests: ModelRequest[];
}

interface ScriptedModelOptions {
    id?: string;
    contextWindow?: number;
    price?: Price;
    delay?: number;
}

type ScriptedReply = string | Error | Reply | {
    text?: string;
    reasoning?: string;
    calls?: {
        name: string;
        input?: unknown;
        id?: string;
    }[];
    stop?: Reply["stop"];
    usage?: Usage;
};

interface Section {
    place: string;
    line: number;
    text: string;
}

interface SeleChat extends HTMLElement {
    thread?: Thread;
    tools?: Record<string, ((input: never, call: PageCall) => unknown) | undefined>;
    note?: string | (() => string | undefined);
    renderers?: Record<string, CallRenderer>;
    labels?: ChatLabels;
    choices?: Record<string, Record<string, readonly string[]>>;
    beforeSend?: (message: ChatMessage) => ChatMessage | false | Promise<ChatMessage | false>;
    detailed: boolean;
    readonly: boolean;
    draft: string;
    send(text: string): Promise<boolean>;
}

declare class SeleError extends Error {
    readonly name = "SeleError";
    readonly code: ErrorCode;
    readonly retryable: boolean;
    readonly retryAfter?: number;
    readonly rejected?: boolean;
    readonly reason?: string;
    constructor(code: ErrorCode, message: string, options?: SeleErrorOptions);
}

interface SeleErrorOptions {
    cause?: unknown;
    retryable?: boolean;
    retryAfter?: number;
    rejected?: boolean;
    reason?: string;
}

interface SeleInspector extends HTMLElement {
    thread?: Thread;
    exported?: ThreadExport | string | Blob;
    tabs?: readonly string[];
    tab?: string;
}

interface SendOptions extends Pick<RunOptions, "note"> {
    id?: string;
    at?: number;
}

type SentRequest = Pick<ModelRequest, "system" | "tools" | "messages" | "output">;

type SetReminder = Tool<{
    minutes?: number;
    at?: string;
    note: string;
}, "set_reminder">;

interface SharingOptions {
    lease?: number;
    poll?: number;
}

type ShippedName = `${"read" | "write" | "edit" | "delete"}_file` | ("ls" | "glob" | "grep" | "write_todos" | "task" | "run_code" | "find_tools" | "call_tool");

interface SkillsOptions {
    prompt?: string;
}

interface SmallModelOptions {
    fewerTools?: boolean;
    readFirst?: boolean;
    findFirst?: boolean;
    constrained?: boolean;
    plans?: boolean;
}

type SoFar<T> = T extends readonly (infer Each)[] ? SoFar<Each>[] : T extends object ? {
    [Key in keyof T]?: SoFar<T[Key]>;
} : T extends string ? string : T;

type Someone = string | (Omit<Caller, "context" | "threadContext"> & {
    context?: never;
    threadContext?: never;
});

interface Source {
    agent: string;
    scope: string;
    step?: number | string;
    job?: string;
}

type Source<Output, Tools extends Tool> = Pick<Thread<Output, Tools>, "state" | "subscribe" | "run" | "resume" | "abort" | "steer">;

type SpareKey = [key: string, call: string];

interface SqlOptions extends SharingOptions {
    table?: string;
}

interface SqliteDatabase {
    exec(text: string): unknown;
    prepare(text: string): {
        all(...values: (string | number)[]): unknown[];
        run(...values: (string | number)[]): unknown;
    };
}

interface Stats {
    size: number;
    mode: number;
    mtimeMs: number;
    isFile(): boolean;
    isDirectory(): boolean;
    isSymbolicLink(): boolean;
}

interface StepContext extends CallContext {
    signal: AbortSignal;
    files: Workspace;
}

type StopReason = "aborted" | "superseded" | "max_steps" | "max_tokens" | "max_cost" | "repetition" | "length" | "refusal" | "not_passed" | "incomplete";

interface Store {
    get(key: string): Promise<string | undefined>;
    list(prefix: string, options?: {
        after?: string;
        limit?: number;
    }): Promise<[key: string, value: string][]>;
    write(batch: Batch): Promise<boolean>;
    locks?: Locks;
    channel?: Channel;
    singleProcess?: boolean;
    alarm?(time: number | undefined, thread: {
        threadId: string;
        owner?: string;
    }): void | Promise<void>;
    now?(): number;
    recovers?(thread: {
        threadId: string;
        owner?: string;
    }): boolean;
    erase?(owner: string): Promise<void>;
}

interface StoreCheck {
    name: string;
    run(store: Store): Promise<void>;
}

interface StoredFile extends FileInfo {
    seq: number;
    hash?: string;
}

interface StoredFiles {
    readonly index: ReadonlyMap<string, StoredFile>;
    readonly folders: ReadonlySet<string>;
    blob(seq: number): Promise<string>;
}

interface Strategy {
    name: string;
    run(scope: Scope): Promise<string | Answer>;
}

type StrategyEvent = {
    type: "todos";
    todos: Todo[];
} | {
    type: "plan";
    steps: PlanStep[];
} | {
    type: "plan_step";
    id: string;
    status: PlanStep["status"];
    result?: string;
} | {
    type: "trial";
    trial: number;
} | {
    type: "score";
    trial: number;
    score: number;
    passed: boolean;
    feedback?: string;
} | {
    type: "reflection";
    trial: number;
    text: string;
} | {
    type: "tree_node";
    node: TreeNode;
} | {
    type: "custom";
    name: string;
    data?: unknown;
};

interface Subagent {
    name: string;
    description: string;
    system?: string;
    tools?: readonly Tool[];
    model?: Model;
    strategy?: Strategy;
    background?: boolean;
}

interface TextPart extends PartBase {
    type: "text";
    text: string;
}

interface Thread<Output = unknown, Tools extends Tool = Tool> {
    readonly "~tools"?: Tools;
    readonly id: string;
    readonly state: ThreadState<Tools>;
    readonly files: Files;
    run(input: Input, options?: RunOptions): Promise<Result<Output>>;
    resume(decisions?: readonly Decision[], options?: ResumeOptions): Promise<Result<Output>>;
    stream(input: Input, options?: RunOptions): AsyncIterable<ThreadEvent>;
    abort(): Promise<void>;
    abort(options: {
        runId?: string;
    }): Promise<void>;
    steer(text: string): Promise<void>;
    steer(text: string, options: {
        id?: string;
    }): Promise<void>;
    send(input: Input, options?: SendOptions): Promise<void>;
    signal(name: string, data?: unknown, options?: {
        id?: string;
    }): Promise<void>;
    cancel(id: string): Promise<void>;
    rewind(seq: number): Promise<void>;
    update(changes: {
        title?: string;
        meta?: unknown;
    }): Promise<void>;
    claim(id: string, options: ClaimOptions): Promise<Claim | undefined>;
    holdResults(hold: (result: Result, signal?: AbortSignal) => Promise<Result>): () => void;
    on: On;
    events(options?: EventsOptions): AsyncIterable<ThreadEvent>;
    subscribe(listener: (state: ThreadState<Tools>) => unknown): () => void;
    load(): Promise<ThreadState<Tools>>;
    fork(options?: ForkOptions): Promise<Thread<Output, Tools>>;
    export(): Promise<ThreadExport>;
    exportInParts(): AsyncIterable<ThreadExport>;
    delete(): Promise<void>;
}

interface ThreadConnection {
    readonly reachable: boolean;
    readonly error?: Failure;
    readonly unsent: readonly UnsentCall[];
}

type ThreadEvent = DurableEvent | LiveEvent;

interface ThreadExport {
    format: number;
    id: string;
    events: object[];
    files: Record<string, string>;
}

interface ThreadInfo {
    id: string;
    title: string;
    createdAt: number;
    updatedAt: number;
    status?: ThreadStatus;
    pending?: number;
    jobs?: number;
    meta?: unknown;
}

interface ThreadOptions {
    owner?: string;
    context?: unknown;
    threadContext?: unknown;
    actor?: string;
    roles?: readonly string[];
    turns?: number;
    deadline?: Deadline;
}

interface ThreadPage {
    threads: ThreadInfo[];
    cursor?: string;
}

interface ThreadState<Tools extends Tool = Tool> {
    readonly "~tools"?: Tools;
    readonly status: ThreadStatus;
    readonly messages: readonly (Message & {
        seq: number;
    } & MessageMarks)[];
    readonly events: readonly DurableEvent[];
    readonly earlier?: number;
    readonly drafts: readonly Draft[];
    readonly calls: readonly RunningCall[];
    readonly pending: readonly Pending[];
    readonly waits: readonly Wait[];
    readonly inbox: readonly InboxMessage[];
    readonly jobs: readonly Job[];
    readonly asleep?: boolean;
    readonly retry?: Retry & Source;
    readonly title?: string;
    readonly meta?: unknown;
    readonly todos: readonly Todo[];
    readonly plan: readonly PlanStep[];
    readonly trials: readonly Trial[];
    readonly tree: readonly TreeNode[];
    readonly usage: UsageTotals;
    readonly contextSize?: ContextSize;
    readonly result?: Result;
    readonly error?: Failure;
    readonly connection?: ThreadConnection;
}

type ThreadStatus = "loading" | "idle" | "running" | "running_elsewhere" | "interrupted" | "paused" | "done" | "stopped" | "failed";

interface ThrottleOptions {
    concurrency?: number;
    perMinute?: number;
}

interface TimeLimitOptions {
    timeLimit?: number;
}

type TimelineItem<Tools extends Tool = Tool> = MessageItem | ReasoningItem | CallItem<Tools> | BranchItem<Tools> | TrialItem<Tools> | PlanItem | TreeItem | CheckpointItem | NoteItem | EndItem;

interface Todo {
    task: string;
    status: "pending" | "in_progress" | "completed";
}

interface Tool<Input = unknown, Name extends string = string> {
    name: Name;
    description: string;
    input: Schema;
    run?(input: Input, context: ToolContext): unknown;
    timeout?: number;
    idempotent?: boolean | ((input: never) => boolean);
    readOnly?: boolean;
    undoable?: boolean | ((input: never) => boolean);
    sequential?: boolean;
    steps?(input: Input, scope: Scope, context: ToolContext): unknown;
    finish?(input: Input, state: unknown, scope: Scope, context: ToolContext): unknown;
    branch?(input: Input): BranchOptions;
    delegates?: boolean;
    background?: boolean | ((input: never) => boolean);
    toModel?(result: never): unknown;
    hidden?: boolean;
    via?: string;
    ruledBy?(input: Input): Record<string, unknown>;
    normalize?(input: Input): Input;
    resource?(input: Input): string;
    paged?: boolean;
}

interface ToolCall extends PartBase {
    type: "tool-call";
    id: string;
    name: string;
    input: unknown;
    error?: string;
}

interface ToolContext extends CallContext {
    callId: string;
    signal: AbortSignal;
    idempotencyKey: string;
    files: Workspace;
    timeZone?: string;
    documentText(path: string, bytes: Uint8Array): Promise<string | undefined>;
    model: Pick<Model, "accepts">;
    progress(data: unknown): void;
    budget: number;
    emit(event: StrategyEvent): void;
    needsApproval(name: string, input: unknown): Promise<boolean>;
    screen<Content extends FileContent>(content: Content): Promise<Content>;
    thread: Pick<Thread, "state" | "send" | "signal" | "cancel">;
}

interface ToolDefinition<S extends Schema, Input, Name extends string, Result = unknown> extends Omit<Tool<Input, Name>, "idempotent"> {
    input: S;
    idempotent?: boolean | ((input: Input) => boolean);
    undoable?: boolean | ((input: Input) => boolean);
    run?(input: Input, context: ToolContext): Result;
    steps?(input: Input, scope: Scope, context: ToolContext): Result;
    background?: boolean | ((input: Input) => boolean);
    toModel?(result: Awaited<Result>): unknown;
}

declare class ToolError extends Error {
    readonly name = "ToolError";
    readonly outcome: Outcome;
    constructor(outcome: Outcome, message: string);
}

interface ToolOutput {
    content: readonly Part[];
    value?: unknown;
    isError?: boolean;
}

type ToolPart = Call & ({
    state: "input-streaming";
    rawInput: string;
} | {
    state: "input-available";
} | {
    state: "approval-requested";
    approval: {
        id: string;
    };
} | {
    state: "output-available";
    output: unknown;
    preliminary?: boolean;
} | {
    state: "output-error";
    errorText: string;
} | {
    state: "output-denied";
    approval: {
        id: string;
        approved: false;
        reason?: string;
    };
});

interface ToolResult extends PartBase {
    type: "tool-result";
    id: string;
    content: readonly Part[];
    isError?: boolean;
    outcome?: Outcome;
}

interface ToolRun<Value = unknown> {
    value: Value;
    text: string;
    progress: unknown[];
    thread: Thread;
}

interface ToolSpec {
    name: string;
    description: string;
    input: JsonSchema;
}

declare class Tools {
    #private;
    readonly answered: Set<string>;
    constructor(replay: Replay);
    emptyMount(): FileBackend;
    standIn(tool: Tool, isBuiltIn?: boolean): Tool;
    eviction(usual: Eviction): Eviction;
}

interface TraceOptions {
    tracer: Tracer;
    content?: boolean;
    name?: string;
    provider?: string | ((model: string) => string);
}

interface TreeItem extends ItemBase {
    readonly type: "tree";
    readonly nodes: readonly TreeNode[];
}

interface TreeNode {
    id: string;
    parent?: string;
    depth: number;
    thought: string;
    score: number;
    kept: boolean;
}

interface TreeOfThoughtsOptions {
    breadth?: number;
    depth?: number;
    propose?(path: readonly string[], context: CallbackContext): readonly string[] | Promise<readonly string[]>;
    score?(path: readonly string[], context: CallbackContext): number | Promise<number>;
    stopAt?: number;
    concurrency?: number;
    prompts?: Partial<typeof PROMPTS>;
}

interface Trial {
    trial: number;
    score?: number;
    passed?: boolean;
    feedback?: string;
    reflection?: string;
}

interface TrialItem<Tools extends Tool = Tool> extends ItemBase, Readonly<Trial> {
    readonly type: "trial";
    readonly items: readonly TimelineItem<Tools>[];
}

interface Turn {
    text: string;
    calls: readonly ToolCall[];
}

interface TurnOptions {
    keepRunning?: boolean;
    note?(input: AgUiInput): string | undefined;
}

interface UiMessage {
    id: string;
    role: "user" | "assistant";
    parts: UiPart[];
}

type UiPart = {
    type: "step-start";
} | {
    type: "text" | "reasoning";
    text: string;
    state?: "streaming" | "done";
} | {
    type: "file";
    mediaType: string;
    url: string;
    filename?: string;
} | {
    type: "data-steer";
    data: {
        text: string;
    };
} | ToolPart;

type UncheckedStatus = "streaming" | "queued" | "waiting" | "failed" | "stopped";

declare class Unfinished {
    readonly state: unknown;
    constructor(state?: unknown);
}

type UnsentCall = {
    type: "run";
    id: string;
    input: Input;
    note?: string;
} | {
    type: "resume";
    decisions: readonly Decision[];
} | {
    type: "steer";
    text: string;
} | {
    type: "write_file" | "delete_file";
    path: string;
} | {
    type: "send";
    id: string;
    input: Input;
} | {
    type: "abort" | "fork" | "delete" | "signal" | "cancel" | "rewind" | "update";
};

interface UpkeepOptions extends Pick<WakeOptions, "attempts" | "onError">, KeepOptions {
    alarmEvery?: number;
}

interface UpstreamOptions {
    baseURL: string;
    apiKey?: string;
    headers?: Record<string, string>;
    fetch?: (url: string, init: RequestInit) => Promise<Response>;
}

interface Usage {
    inputTokens: number;
    outputTokens: number;
    cacheReadTokens?: number;
    cacheWriteTokens?: number;
}

interface UsageCount extends Required<Usage> {
    modelCalls: number;
    cost?: number;
}

interface UsageTotals extends UsageCount {
    byAgent: Record<string, UsageCount>;
}

interface UseThread<Output = unknown, Tools extends Tool = Tool> {
    state: ThreadState<Tools>;
    readonly timeline: readonly TimelineItem<Tools>[];
    pending: readonly Pending[];
    jobs: ThreadState["jobs"];
    inbox: ThreadState["inbox"];
    error?: Failure;
    run(input: Input, options?: RunOptions): Outcome<Output>;
    resume(decisions?: readonly Decision[], options?: ResumeOptions): Outcome<Output>;
    approve(id: string): Outcome<Output>;
    edit(id: string, input: unknown): Outcome<Output>;
    reject(id: string, reason?: string): Outcome<Output>;
    answer(id: string, value: unknown): Outcome<Output>;
    steer(text: string): Promise<void>;
    abort(): Promise<void>;
    retry(seq?: number): Outcome<Output>;
    replace(seq: number, input: Input): Outcome<Output>;
    send(input: Input, options?: SendOptions): Promise<void>;
    signal(name: string, data?: unknown, options?: {
        id?: string;
    }): Promise<void>;
    cancel(id: string): Promise<void>;
    update(changes: {
        title?: string;
        meta?: unknown;
    }): Promise<void>;
}

interface UseThreadOptions<Tools extends Tool = Tool> {
    note?(): string | undefined;
    tools?: PageTools<Tools>;
}

declare const VERSIONS: readonly ["v2", "v3", "v4"];

type Validate = (schema: JsonSchema, value: unknown) => string | undefined | Promise<string | undefined>;

type Verdict = string | Caller | undefined | null | false;

interface Verdict {
    passed: boolean;
    score?: number;
    feedback?: string;
}

type Version = (typeof VERSIONS)[number];

interface Wait {
    id: string;
    signal?: string;
    until?: number;
    job?: string;
}

interface WakeOptions {
    context?(thread: {
        threadId: string;
        owner: string;
    }): unknown;
    attempts?: number;
    deadline?: Deadline;
    thread?: {
        threadId: string;
        owner?: string;
    };
    onError?(error: unknown): void;
}

interface WebMcpOptions {
    prefix?: string;
}

type WithDerived<Body> = Body extends {
    type: infer Type extends keyof Derived;
} ? Body & Derived[Type] : Body;

interface Work {
    start?: Recorded;
    lanes: Map<Lane, Recorded[]>;
    calls: ToolCall[];
    isCutOff: boolean;
}

interface Workspace extends Files {
    update(path: string, change: (text: string | undefined) => string): Promise<void>;
    children(dir: string): Promise<FileInfo[]>;
    version(path: string): Promise<number | undefined>;
    readVersion(version: number): Promise<FileContent>;
}

declare function agUiHandler(source: Agent | AgentFactory, options: AgUiOptions): Handler;

declare function aiSdk(model: AiSdkModel, options?: AiSdkOptions): Model;

declare function allThreads(store: Store, options?: AllThreadsOptions): AsyncGenerator<ThreadInfo & {
    owner: string;
}>;

declare function anthropic(options?: AnthropicOptions): Model;

declare const askUser: Tool<{
    question: string;
    options?: string[];
}>;

declare function chatTransport(agent: {
    thread(id: string): Thread;
}, options?: ChatTransportOptions): ChatTransport;

declare function checkOptions<T extends object, Name extends keyof T & string>(what: string, options: T, known: readonly Name[] & Complete<Exclude<keyof T, Name>>): void;

declare function checkStrategy(option: string, strategy: {
    run: unknown;
}): void;

declare function clock(options?: ClockOptions): Plugin;

declare function codeTool(options?: CodeOptions): Tool<Input, "run_code">;

declare function compaction(options?: CompactionOptions): Plugin;

declare function connect<Output = unknown, Tools extends Tool = Tool>(url: string | URL, options?: ConnectOptions): Agent<Output, Tools>;

declare function createAgent<S extends Schema = Schema, T extends Tool = Tool>(options: AgentOptions<S, T>): Agent<Infer<S, unknown>, T>;

declare function createHandler(agent: Agent, options: HandlerOptions): Handler;

declare function deadlineIn(timeLimit: number): Deadline;

declare function demand(condition: unknown, message: string): asserts condition;

declare function denoKvStore(kv: Kv, options?: DenoKvOptions): DenoKvStore;

declare function direct(options?: DirectOptions): Strategy;

declare function directoryFiles(root: FileSystemDirectoryHandle): FileBackend;

declare function diskFiles(fs: FileSystem, root: string): FileBackend;

declare function documents(options?: DocumentsOptions): Plugin;

declare function durableObjectStore(storage: ObjectStorage): Store;

declare function fallback(...models: Model[]): Model;
declare function fallback(...modelsThenOptions: [...Model[], FallbackOptions]): Model;

declare function fileChange(stored: StoredFiles, path: string, content: FileContent): Promise<FileChange>;

declare function files(options?: FilesOptions): Plugin;

declare function fromBase64(text: string): Uint8Array;

declare const get: <T>(kv: Kv, key: Key) => Promise<KvEntry<T>>;

declare function guard(options: GuardOptions): Plugin;

declare function hasDecisions({ messages }: {
    messages: readonly HeldMessage[];
}): boolean;

declare function hash(text: string): string;

declare function hostAgent<Env>(options: HostOptions<Env>): AgentHost<Env>;

declare function indexedDbStore(name?: string): Store;

declare function jobTools(): [SetReminder, ListJobs, CancelJob];

declare function jsonOf(schema: Schema, what?: string): JsonSchema;

declare const jsonSchema: () => Plugin;

declare const list: <T>(kv: Kv, ...args: Parameters<Kv["list"]>) => Promise<(KvEntry<T> & {
    value: T;
})[]>;

declare const loaded: <Module>(importing: Promise<Module>) => Promise<Module>;

declare function mcpTools<Definition extends McpDefinition = McpDefinition>(client: McpClient<Definition>, options?: McpOptions): Promise<McpTool<Definition>[]>;

declare function memoryStore(): Store;

declare function messageOf(error: unknown): string;

declare function modelProxy(options: ModelProxyOptions): (request: Request) => Promise<Response>;

declare function openai(options: OpenAIOptions): Model;

declare function openaiResponses(options: OpenAIOptions): Model;

declare function parseExactJson(text: string): unknown;

declare function planExecute(options?: PlanExecuteOptions): Strategy;

declare function postgresStore(client: PostgresClient, options?: SqlOptions): Store;

declare function publishTools(tools: readonly Tool[]): () => void;

declare const reAct: () => Strategy;

declare function readDocument(bytes: Uint8Array, options?: {
    name?: string;
    limits?: DocumentLimits;
}): Promise<Section[]>;

declare function readExport(source: ExportSource): Promise<ThreadExport>;

declare const readOnly: (backend: FileBackend) => FileBackend;

declare const readVersion: (stored: StoredFiles, version: number) => Promise<FileContent>;

declare function recorder(): Plugin;

declare const recovery: () => Plugin;

declare function reflexion(options?: ReflexionOptions): Strategy;

declare function replay<S extends Schema = Schema, T extends Tool = Tool>(source: ExportSource, options?: ReplayOptions<S, T>): Promise<ReplayResult<Infer<S, unknown>, T>>;

declare function requestAt(source: ExportSource, seq: number): Promise<SentRequest>;

declare function resumeInterrupted(agent: Agent, store: DenoKvStore, options?: ResumeOptions): () => void;

declare function rewoo(options?: RewooOptions): Strategy;

declare function runTool<Input, Value = unknown>(tool: Tool<Input> & Returning<Value>, input: NoInfer<Partial<Input>>, options?: RunToolOptions): Promise<ToolRun<Value>>;

declare function scriptedModel(script: Script | readonly (ScriptedReply | Script)[], options?: ScriptedModelOptions): ScriptedModel;

declare function serveTools<Tools extends Tool = Tool>(source: Thread<unknown, Tools>, tools: NoInfer<PageTools<Tools>>): () => void;

declare function skills(dir: string, options?: SkillsOptions): MemorySource;

declare function smallModel(options?: SmallModelOptions): Plugin;

declare function sqliteStore(db: SqliteDatabase, options?: SqlOptions): Store;

declare function standingEvents<Event extends DurableEvent>(events: readonly Event[]): Event[];

declare function staysDone({ events }: ThreadState, seq: number): Fact[];

declare const storeChecks: () => StoreCheck[];

declare function storeFiles(store: Store, name: string): FileBackend;

declare function subagents(declared?: readonly Subagent[]): Plugin;

declare function textOf(parts: readonly Part[]): string;

declare function throttle(model: Model, options: ThrottleOptions): Model;

declare function timeline<Tools extends Tool = Tool>(state: ThreadState<Tools>): readonly TimelineItem<Tools>[];

declare function toBase64(bytes: Uint8Array): string;

declare function todos(): Plugin;

declare function tool<S extends Schema, Name extends string, Input extends Infer<S, unknown> = Infer<S>, Result = unknown>(definition: ToolDefinition<S, Input, Name, Result>): Tool<Input, Name> & Returning<Awaited<Result>>;

declare function toolSearch(tools: readonly Tool[]): Plugin;

declare function traceAgent(agent: Pick<Agent, "on" | "thread">, options: TraceOptions): () => void;

declare function treeOfThoughts(options?: TreeOfThoughtsOptions): Strategy;

declare function uiMessages<Message = UiMessage>(state: ThreadState): Message[];

declare function useThread<Output = unknown, Tools extends Tool = Tool>(source: Source<Output, Tools>, options?: NoInfer<UseThreadOptions<Tools>>): UseThread<Output, Tools>;

declare function webMcpTools(options?: WebMcpOptions): Promise<Tool<Record<string, unknown>>[]>;
