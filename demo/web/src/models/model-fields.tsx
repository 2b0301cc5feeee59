import { useRef, useState } from "preact/hooks";
import { bytes, messageOf } from "../ui/format.ts";
import type { IconName } from "../ui/icon.tsx";
import type { Settings } from "./connection.ts";

const hub = (name: string) => `https://huggingface.co/unsloth/${name}-GGUF/resolve/main/${name}-Q4_K_M.gguf`;

/** Trained for tool calls, licensed under Apache 2.0, and under the 2 GB that a tab can load. */
const DOWNLOADS = [
  { model: "Qwen3.5 2B", url: hub("Qwen3.5-2B"), size: 1_280_835_840, note: "more able" },
  { model: "Qwen3.5 0.8B", url: hub("Qwen3.5-0.8B"), size: 532_517_120, note: "faster" },
] as const;

export const KINDS: { kind: Settings["kind"]; title: string; note: string; icon: IconName }[] = [
  { kind: "scripted", title: "Scripted", note: "No key, no network", icon: "play" },
  { kind: "tab", title: "In this tab", note: "No server at all", icon: "chip" },
  { kind: "claude", title: "Claude", note: "With your API key", icon: "thought" },
  { kind: "openai", title: "OpenAI-compatible", note: "Ollama, OpenRouter…", icon: "chat" },
  { kind: "worker", title: "Your Worker", note: "An agent on the edge", icon: "bolt" },
];

export const DEFAULTS: Record<Settings["kind"], Settings> = {
  scripted: { kind: "scripted" },
  tab: { kind: "tab", model: DOWNLOADS[0].model, url: DOWNLOADS[0].url },
  claude: { kind: "claude", model: "claude-sonnet-5-6" },
  openai: { kind: "openai", url: "http://localhost:11434/v1" },
  worker: { kind: "worker", url: "http://localhost:8787" },
};

interface Props {
  settings: Settings;
  change(change: Partial<Settings>): void;
}

interface FieldProps extends Props {
  name: "model" | "url" | "key";
  label: string;
  placeholder?: string;
  optional?: boolean;
}

function Field({ settings, change, name, label, placeholder, optional }: FieldProps) {
  const shared = {
    value: settings[name] ?? "",
    required: !optional,
    placeholder,
    autocomplete: "off",
    spellcheck: false,
    onInput: (event: { currentTarget: HTMLInputElement }) =>
      change({ [name]: event.currentTarget.value.trim() }),
  };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: each branch is an input
    <label class="field">
      <span>{optional ? `${label} (optional)` : label}</span>
      {name === "key" && <input type="password" {...shared} />}
      {name === "url" && <input type="url" pattern="https?://.+" {...shared} />}
      {name === "model" && <input type="text" {...shared} />}
    </label>
  );
}

const PRICES = [
  ["inputPrice", "$ for a million tokens in"],
  ["outputPrice", "$ for a million out"],
] as const;

/** With both prices, the page counts what a thread costs. */
const Prices = ({ settings, change }: Props) => (
  <div class="prices">
    {PRICES.map(([name, label]) => (
      <label key={name} class="field">
        <span>{label}</span>
        <input
          type="number"
          min={0}
          step="any"
          placeholder="optional"
          required={PRICES.some(([each]) => settings[each] !== undefined)}
          defaultValue={settings[name]}
          onInput={({ currentTarget: { value } }) => change({ [name]: value ? Number(value) : undefined })}
        />
      </label>
    ))}
  </div>
);

interface CheckProps extends Props {
  name: "keepKey" | "fast" | "small";
  label: string;
  hint: string;
  caution?: boolean;
}

const Check = ({ settings, change, name, label, hint, caution }: CheckProps) => (
  <label class="check">
    <input
      type="checkbox"
      checked={!!settings[name]}
      onChange={(event) => change({ [name]: event.currentTarget.checked })}
    />
    <span>
      {label} <small class={caution ? "caution" : ""}>{hint}</small>
    </span>
  </label>
);

function KeepKey(props: Props) {
  const { keepKey } = props.settings;
  const hint = keepKey
    ? "It will be stored unencrypted. Anyone who uses this browser, its extensions and other pages on this origin can read it."
    : "Otherwise it stays in memory, and is gone when you reload.";
  return (
    <Check {...props} name="keepKey" label="Keep the key on this device" hint={hint} caution={keepKey} />
  );
}

function ClearDownloads() {
  const [outcome, setOutcome] = useState("");
  const clear = () =>
    import("./in-tab.ts")
      .then(({ clearDownloads }) => clearDownloads())
      .then(() => "The downloads are cleared.", messageOf)
      .then(setOutcome);
  return (
    <div class="actions">
      <button type="button" class="button" onClick={clear}>
        Clear the downloads
      </button>
      <small role="status">{outcome}</small>
    </div>
  );
}

function InTab({ settings, change }: Props) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <p>
        llama.cpp runs the model here, on WebAssembly and WebGPU, and nothing that you type leaves the tab.
        Models this small are slow and make mistakes.
      </p>
      {DOWNLOADS.map(({ model, url, size, note }) => (
        <label key={url} class="check">
          <input
            type="radio"
            name="download"
            checked={settings.url === url}
            onChange={() => {
              if (picker.current) picker.current.value = "";
              change({ model, url, file: undefined });
            }}
          />
          <span>
            {model}, {note}
            <small>{bytes(size)} from Hugging Face, downloaded once</small>
          </span>
        </label>
      ))}
      <label class="field">
        <span>Or a GGUF file of your own, under 2 GB</span>
        <input
          ref={picker}
          type="file"
          accept=".gguf"
          onChange={({ currentTarget: { files } }) =>
            files?.[0] && change({ file: files[0], model: files[0].name, url: undefined })
          }
        />
      </label>
      <ClearDownloads />
    </>
  );
}

export function ModelFields(props: Props) {
  const { settings, change } = props;
  switch (settings.kind) {
    case "scripted":
      return (
        <>
          <p>
            A script plays the model's part in the tours. The kernel, tools, files and approvals are real, and
            the script reacts to what they return. It cannot answer anything else.
          </p>
          <Check
            {...props}
            name="fast"
            label="Skip the pauses"
            hint="The script is slowed to reading pace unless you tick this."
          />
        </>
      );
    case "tab":
      return <InTab {...props} />;
    case "claude":
      return (
        <>
          <p>
            Requests go from this page straight to Anthropic, at your cost. Connecting makes one short
            request.
          </p>
          <Field {...props} name="key" label="API key" placeholder="sk-ant-…" />
          <Field {...props} name="model" label="Model" />
          <Prices {...props} />
          <KeepKey {...props} />
        </>
      );
    case "openai":
      return (
        <>
          <Field {...props} name="url" label="Base URL" />
          <Field {...props} name="model" label="Model" placeholder="qwen3" />
          <Field {...props} name="key" label="API key" optional />
          <label class="field">
            <span>Context window in tokens (optional)</span>
            <input
              type="number"
              min={1}
              value={settings.contextWindow ?? ""}
              onInput={(event) => change({ contextWindow: event.currentTarget.valueAsNumber || undefined })}
            />
          </label>
          <Check
            {...props}
            name="small"
            label="Help a small one"
            hint="For a few billion parameters: files are read for it, and its claims checked."
          />
          <Prices {...props} />
          <KeepKey {...props} />
        </>
      );
    case "worker":
      return (
        <>
          <p>
            Deploy <code>demo/worker</code>, and new threads run there, with its tools and its key. They go on
            when you close this tab. The tours stay here, scripted. To try it locally, run{" "}
            <code>npm run demo:worker</code> and use the token <code>demo</code>.
          </p>
          <Field {...props} name="url" label="Worker URL" />
          <Field {...props} name="key" label="Access token" />
          <KeepKey {...props} />
        </>
      );
  }
}
