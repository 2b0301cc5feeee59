// sele
//   Agent
//   AgentOptions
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
//   Todo
//   Tool
//   ToolCall
//   ToolContext
//   ToolResult
//   ToolSpec
//   TreeNode
//   TreeOfThoughtsOptions
//   Trial
//   Turn
//   Usage
//   UsageTotals
//   Verdict
//   Wait
//   Workspace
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
//   EventOf
//   Eviction
//   FileBackend
//   FileChange
//   FileContent
//   FileInfo
//   FilePart
//   FileSession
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
//   ToolOutput
//   ToolResult
//   ToolSpec
//   TreeNode
//   Trial
//   Turn
//   Usage
//   UsageTotals
//   Wait
//   Workspace
//   checkOptions
//   checkStrategy
//   createAgent
//   demand
//   fileChange
//   fromBase64
//   jsonSchemaOf
//   memoryStore
//   messageOf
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

// sele/http
//   Authorize
//   Caller
//   ConnectOptions
//   HandlerOptions
//   ThreadConnection
//   UnsentCall
//   connect
//   createHandler

// sele/indexeddb
//   indexedDbStore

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

// sele/plugins
//   CompactionOptions
//   FilesOptions
//   Guard
//   GuardOptions
//   SmallModelOptions
//   Subagent
//   compaction
//   files
//   guard
//   jobTools
//   jsonSchema
//   recovery
//   smallModel
//   subagents
//   todos
//   toolSearch

// sele/react
//   UseThread
//   useThread

// sele/skills
//   SkillsOptions
//   skills

// sele/testing
//   Script
//   ScriptedModel
//   ScriptedReply
//   StoreCheck
//   scriptedModel
//   storeChecks

// sele/timeline
//   BranchItem
//   CallItem
//   CallStatus
//   CheckpointItem
//   EndItem
//   MessageItem
//   NoteItem
//   PlanItem
//   ReasoningItem
//   TimelineItem
//   TreeItem
//   TrialItem
//   timeline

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

interface AgUiOptions extends GuardOptions, LaunchOptions {
    maxBodyBytes?: number;
    keepRunning?: boolean;
}

interface Agent<Output = unknown, Tools extends Tool = Tool> {
    thread(id: string, options?: ThreadOptions): Thread<Output, Tools>;
    run(input: Input, options?: Pick<RunOptions, "signal"> & ThreadOptions): Promise<Result<Output>>;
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
}

interface AiSdkModel {
    readonly specificationVersion: Version;
    readonly provider: string;
    readonly modelId: string;
    doStream(options: never): PromiseLike<{
        stream: ReadableStream<unknown>;
    }>;
}

interface AiSdkOptions extends Pick<ConnectionOptions, "contextWindow" | "maxTokens" | "price" | "idleTimeout"> {
    options?: Record<string, unknown>;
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

type CallStatus = UncheckedStatus | CheckedStatus;

interface CallbackContext extends StepContext {
    scope: Scope;
}

interface Caller {
    owner: string;
    context?: unknown;
    actor?: string;
    roles?: readonly string[];
}

type CancelJob = Tool<{
    id: string;
}, "cancel_job">;

interface Channel {
    post(topic: string, message: unknown, lossy?: boolean): void;
    listen(topic: string, listener: (message: unknown) => void): () => void;
}

type CheckedStatus = "awaiting_approval" | "awaiting_answer" | "running" | "background" | "rejected" | "done";

interface CheckpointItem extends ItemBase, Pick<CallBase, "pending" | "decision" | "actor"> {
    readonly type: "checkpoint";
    readonly id: string;
    readonly name: string;
    readonly input: unknown;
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
}

interface CorsOptions {
    origin: string | readonly string[];
    credentials?: boolean;
}

type DataKind = "decision" | "signal" | "update" | "file" | "progress" | "custom" | "step" | "error" | "summary";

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
    locks: Leases;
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

interface DirectOptions {
    output?: Schema;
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
}

type ErrorCode = "invalid_config" | "invalid_input" | "invalid_decision" | "invalid_output" | "thread_busy" | "thread_exists" | "nothing_to_resume" | "not_running" | "replay_mismatch" | "unsupported_format" | "strategy_failed" | "blocked" | "inbox_full" | "model_error" | "model_auth" | "model_unreachable" | "model_timeout" | "model_refused" | "model_repeating" | "output_truncated" | "rate_limited" | "context_overflow" | "compaction_failed" | "store_error" | "quota_exceeded" | "invalid_path" | "file_not_found" | "file_too_large" | "file_conflict" | "read_only" | "unauthorized" | "forbidden" | "route_not_found" | "thread_not_found" | "request_too_large" | "server_error" | "server_unreachable";

type EventBody = StrategyEvent | {
    type: "run_start";
    runId: string;
    content: readonly Part[];
    strategy: string;
    messageId?: string;
    fromJob?: string;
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
} | {
    type: "job_end";
    outcome: "done" | "failed" | "cancelled";
} | {
    type: "update";
    title?: string;
    meta?: unknown;
} | {
    type: "rewind";
    from: number;
} | {
    type: "copy";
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

interface Failure {
    code: ErrorCode;
    message: string;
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

interface FileChange {
    type: "file";
    path: string;
    size: number;
    deleted?: boolean;
    blob?: string;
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

interface HandlerOptions extends GuardOptions, RouteOptions {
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

interface LaunchOptions {
    waitUntil?(run: Promise<unknown>): void;
    onError?: OnError;
}

interface Leases extends Locks {
    visitAbandoned(visit: (name: string) => Promise<void>, onError: (error: unknown) => void): Promise<void>;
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
    type: "reset";
} | {
    type: "progress";
    id: string;
    data: unknown;
};

type LiveEvent = LiveBody & Source & Address & {
    seq?: undefined;
};

interface Locks {
    acquire(name: string): Promise<(() => void | Promise<void>) | undefined>;
    held(name: string): Promise<boolean>;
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
    request?(request: never, schema: never): Promise<unknown>;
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
    generate(request: ModelRequest, onDelta: (delta: Delta) => void): Promise<Reply>;
}

interface ModelCall extends CallContext {
    readonly model: Model;
    readonly history: ModelHistory;
    readonly said: readonly string[];
    readonly preamble: string;
    readonly tools: readonly ToolSpec[];
    readonly scopeTools: readonly ToolSpec[];
    readonly output?: JsonSchema;
    readonly size: ContextSize;
    readonly stored: StoredFiles;
    readonly run: object;
    readonly signal: AbortSignal;
    note?: string;
    readonly preface?: string;
    store(...events: PluginEvent[]): Promise<void>;
    emit(...events: PluginEvent[]): void;
    request(changes: readonly PluginEvent[]): Promise<ModelRequest>;
    attempt(changes: readonly PluginEvent[]): Promise<Reply>;
    ask(model: Model, request: Pick<ModelRequest, "system" | "messages">): Promise<Reply & {
        cost?: number;
    }>;
}

interface ModelHistory {
    readonly messages: readonly Message[];
    readonly task?: Message;
    readonly todos: readonly Todo[];
    readonly reported?: {
        messages: number;
        tokens: number;
    };
    readonly seq: number;
}

interface ModelRequest {
    system: string;
    messages: readonly Message[];
    tools: readonly ToolSpec[];
    output?: JsonSchema;
    signal: AbortSignal;
    threadId?: string;
    owner?: string;
    agent?: string;
}

interface NoteItem extends ItemBase {
    readonly type: "note";
    readonly event: EventOf<"warning" | "compaction" | "custom" | "run_error" | "run_resume">;
}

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
    }): Agent | Promise<Agent>;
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
    files?: readonly Part[];
}

type On = <Type extends ThreadEvent["type"] | "*">(type: Type, listener: (event: EventOf<Type>) => unknown) => () => void;

type OnError = (error: unknown) => void;

interface OpenAIOptions extends ConnectionOptions {
    model: string;
}

type Outcome<Output> = Promise<Result<Output> | undefined>;

interface OutputOptions<S extends Schema> {
    output: S;
    check?(value: Infer<S, unknown>): string | undefined;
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
    agents?: readonly AgentDefinition[];
    prompt?(tools: readonly ToolSpec[]): string | undefined;
    memory?: MemorySource;
    input?(parts: readonly (TextPart | FilePart)[], context: CallContext): Maybe<readonly (TextPart | FilePart)[]>;
    result?(result: ToolOutput, context: CallContext & {
        name: string;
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
    files?(stored: StoredFiles, owner: string): FileSession;
    eviction?: Eviction;
}

type PluginEvent = Extract<EventBody, {
    type: "compaction" | "revision" | "warning" | "custom";
}> | FileChange;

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

interface RecoveryOptions {
    attempts?: number;
    onError?: OnError;
}

interface ReflexionOptions {
    actor?: Strategy;
    evaluate?(answer: Answer, context: CallbackContext): boolean | Verdict | Promise<boolean | Verdict>;
    trials?: number;
    remember?: number;
    file?: string;
    prompts?: Partial<typeof PROMPTS>;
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

interface ResumeOptions extends RecoveryOptions, KeepOptions {
    context?(thread: Required<Address>): unknown;
    every?: number;
}

interface Retry {
    attempt: number;
    error: Failure;
    silent?: boolean;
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

interface RouteOptions extends LaunchOptions, ImportOptions {
    basePath?: string;
}

interface RunOptions {
    signal?: AbortSignal;
    id?: string;
}

interface RunningCall extends Source {
    id: string;
    name: string;
    input: unknown;
    progress?: unknown;
}

type Schema = StandardSchemaV1 | JsonSchema;

interface Scope {
    readonly task: string;
    readonly tools: readonly ToolSpec[];
    think(): Promise<Turn>;
    act(calls: readonly ToolCall[]): Promise<ToolResult[]>;
    say(input: Input): Promise<void>;
    answer(): Promise<string>;
    answer<S extends Schema>(options: OutputOptions<S>): Promise<Infer<S, unknown>>;
    ask<S extends Schema>(prompt: Input, options: BranchOptions & OutputOptions<S>): Promise<Infer<S, unknown>>;
    ask(prompt: Input, options?: BranchOptions): Promise<string>;
    call(name: string, input: unknown): Promise<Observation>;
    step<T>(name: string, work: (context: StepContext) => T | Promise<T>): Promise<T>;
    emit(event: StrategyEvent): Promise<void>;
    checkpoint(name: string, input: unknown, schema?: Schema): Promise<Decision>;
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

declare class SeleError extends Error {
    readonly name = "SeleError";
    readonly code: ErrorCode;
    readonly retryable: boolean;
    readonly retryAfter?: number;
    readonly rejected?: boolean;
    constructor(code: ErrorCode, message: string, options?: SeleErrorOptions);
}

interface SeleErrorOptions {
    cause?: unknown;
    retryable?: boolean;
    retryAfter?: number;
    rejected?: boolean;
}

interface SendOptions {
    id?: string;
    at?: number;
}

type SetReminder = Tool<{
    minutes: number;
    note: string;
}, "set_reminder">;

type ShippedName = `${"read" | "write" | "edit" | "delete"}_file` | ("ls" | "glob" | "grep" | "write_todos" | "task" | "run_code" | "find_tools" | "call_tool");

interface SkillsOptions {
    prompt?: string;
}

interface SmallModelOptions {
    fewerTools?: boolean;
    examples?: boolean;
    readFirst?: boolean;
    findFirst?: boolean;
    oneTool?: boolean;
    afterError?: boolean;
    checks?: boolean;
    constrained?: boolean;
    plans?: boolean;
}

type SoFar<T> = T extends readonly (infer Each)[] ? SoFar<Each>[] : T extends object ? {
    [Key in keyof T]?: SoFar<T[Key]>;
} : T extends string ? string : T;

type Someone = string | (Omit<Caller, "context"> & {
    context?: never;
});

interface Source {
    agent: string;
    scope: string;
    step?: number | string;
    job?: string;
}

type Source<Output, Tools extends Tool> = Pick<Thread<Output, Tools>, "state" | "subscribe" | "run" | "resume" | "abort" | "steer">;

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
    alarm?(time: number | undefined, thread: {
        threadId: string;
        owner?: string;
    }): void | Promise<void>;
    erase?(owner: string): Promise<void>;
}

interface StoreCheck {
    name: string;
    run(store: Store): Promise<void>;
}

interface StoredFile extends FileInfo {
    seq: number;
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
    actor?: string;
    roles?: readonly string[];
    turns?: number;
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
    sequential?: boolean;
    steps?(input: Input, scope: Scope, context: ToolContext): unknown;
    branch?(input: Input): BranchOptions;
    delegates?: boolean;
    background?: boolean | ((input: never) => boolean);
    toModel?(result: never): unknown;
    hidden?: boolean;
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
    signal: AbortSignal;
    idempotencyKey: string;
    files: Workspace;
    progress(data: unknown): void;
    budget: number;
    emit(event: StrategyEvent): void;
    thread: Pick<Thread, "state" | "send" | "signal" | "cancel">;
}

interface ToolDefinition<S extends Schema, Input, Name extends string, Result = unknown> extends Omit<Tool<Input, Name>, "idempotent"> {
    input: S;
    idempotent?: boolean | ((input: Input) => boolean);
    run?(input: Input, context: ToolContext): Result;
    steps?(input: Input, scope: Scope, context: ToolContext): Result;
    background?: boolean | ((input: Input) => boolean);
    toModel?(result: Awaited<Result>): unknown;
}

interface ToolOutput {
    content: readonly Part[];
    value?: unknown;
    isError?: boolean;
}

interface ToolResult extends PartBase {
    type: "tool-result";
    id: string;
    content: readonly Part[];
    isError?: boolean;
}

interface ToolSpec {
    name: string;
    description: string;
    input: JsonSchema;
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

type UncheckedStatus = "streaming" | "queued" | "waiting" | "failed" | "stopped";

type UnsentCall = {
    type: "run";
    id: string;
    input: Input;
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

interface UpkeepOptions extends RecoveryOptions, KeepOptions {
    alarmEvery?: number;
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

declare const VERSIONS: readonly ["v2", "v3", "v4"];

type Validate = (schema: JsonSchema, value: unknown) => string | undefined;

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
    onError?(error: unknown): void;
}

type WithDerived<Body> = Body extends {
    type: infer Type extends keyof Derived;
} ? Body & Derived[Type] : Body;

interface Workspace extends Files {
    update(path: string, change: (text: string | undefined) => string): Promise<void>;
    children(dir: string): Promise<FileInfo[]>;
    version(path: string): Promise<number | undefined>;
    readVersion(version: number): Promise<FileContent>;
}

declare function agUiHandler(source: Agent | AgentFactory, options: AgUiOptions): Handler;

declare function aiSdk(model: AiSdkModel, options?: AiSdkOptions): Model;

declare function anthropic(options?: AnthropicOptions): Model;

declare const askUser: Tool<{
    question: string;
    options?: string[];
}>;

declare function checkOptions<T extends object, Name extends keyof T & string>(what: string, options: T, known: readonly Name[] & Complete<Exclude<keyof T, Name>>): void;

declare function checkStrategy(option: string, strategy: {
    run: unknown;
}): void;

declare function codeTool(options?: CodeOptions): Tool<{
    code: string;
}, "run_code">;

declare function compaction(options?: CompactionOptions): Plugin;

declare function connect<Output = unknown, Tools extends Tool = Tool>(url: string | URL, options?: ConnectOptions): Agent<Output, Tools>;

declare function createAgent<S extends Schema = Schema, T extends Tool = Tool>(options: CoreOptions<S, T>): Agent<Infer<S, unknown>, T>;

declare function createAgent<S extends Schema = Schema, T extends Tool = Tool>(options: AgentOptions<S, T>): Agent<Infer<S, unknown>, T>;

declare function createHandler(agent: Agent, options: HandlerOptions): Handler;

declare function demand(condition: unknown, message: string): asserts condition;

declare function denoKvStore(kv: Kv, options?: DenoKvOptions): DenoKvStore;

declare function direct(options?: DirectOptions): Strategy;

declare function directoryFiles(root: FileSystemDirectoryHandle): FileBackend;

declare function diskFiles(fs: FileSystem, root: string): FileBackend;

declare function durableObjectStore(storage: ObjectStorage): Store;

declare function fallback(...models: Model[]): Model;
declare function fallback(...modelsThenOptions: [...Model[], FallbackOptions]): Model;

declare function fileChange(stored: StoredFiles, path: string, content: FileContent): Promise<FileChange>;

declare function files(options?: FilesOptions): Plugin;

declare function fromBase64(text: string): Uint8Array;

declare const get: <T>(kv: Kv, key: Key) => Promise<KvEntry<T>>;

declare function guard(options: GuardOptions): Plugin;

declare function hostAgent<Env>(options: HostOptions<Env>): AgentHost<Env>;

declare function indexedDbStore(name?: string): Store;

declare function jobTools(): [SetReminder, ListJobs, CancelJob];

declare function jsonOf(schema: Schema, what?: string): JsonSchema;

declare const jsonSchema: () => Plugin;

declare const list: <T>(kv: Kv, ...args: Parameters<Kv["list"]>) => Promise<(KvEntry<T> & {
    value: T;
})[]>;

declare function mcpTools<Definition extends McpDefinition = McpDefinition>(client: McpClient<Definition>, options?: McpOptions): Promise<McpTool<Definition>[]>;

declare function memoryStore(): Store;

declare function messageOf(error: unknown): string;

declare function openai(options: OpenAIOptions): Model;

declare function openaiResponses(options: OpenAIOptions): Model;

declare function planExecute(options?: PlanExecuteOptions): Strategy;

declare const reAct: () => Strategy;

declare const readOnly: (backend: FileBackend) => FileBackend;

declare const readVersion: (stored: StoredFiles, version: number) => Promise<FileContent>;

declare const recovery: () => Plugin;

declare function reflexion(options?: ReflexionOptions): Strategy;

declare function resumeInterrupted(agent: Agent, store: DenoKvStore, options?: ResumeOptions): () => void;

declare function rewoo(options?: RewooOptions): Strategy;

declare function scriptedModel(script: Script | readonly (ScriptedReply | Script)[], options?: ScriptedModelOptions): ScriptedModel;

declare function skills(dir: string, options?: SkillsOptions): MemorySource;

declare function smallModel(options?: SmallModelOptions): Plugin;

declare const storeChecks: () => StoreCheck[];

declare function storeFiles(store: Store, name: string): FileBackend;

declare function subagents(declared?: readonly Subagent[]): Plugin;

declare function textOf(parts: readonly Part[]): string;

declare function timeline<Tools extends Tool = Tool>(state: ThreadState<Tools>): readonly TimelineItem<Tools>[];

declare function toBase64(bytes: Uint8Array): string;

declare function todos(): Plugin;

declare function tool<S extends Schema, Name extends string, Input extends Infer<S, unknown> = Infer<S>, Result = unknown>(definition: ToolDefinition<S, Input, Name, Result>): Tool<Input, Name> & Returning<Awaited<Result>>;

declare function toolSearch(tools: readonly Tool[]): Plugin;

declare function traceAgent(agent: Pick<Agent, "on" | "thread">, options: TraceOptions): () => void;

declare function treeOfThoughts(options?: TreeOfThoughtsOptions): Strategy;

declare function useThread<Output = unknown, Tools extends Tool = Tool>(source: Source<Output, Tools>): UseThread<Output, Tools>;
