import { type Agent, type Model, type Plugin, type Price, SeleError } from "sele";
import type { Attempt } from "./in-tab.ts";
import { hasSecret, keys } from "./saved-settings.ts";

/** What the visitor chose in the model dialog. */
export interface Settings {
  kind: "scripted" | "tab" | "claude" | "openai" | "worker";
  /** The script skips its pauses. */
  fast?: boolean;
  model?: string;
  url?: string;
  contextWindow?: number;
  /** The server's model needs the help of `smallModel`. */
  small?: boolean;
  /** In dollars for a million tokens. */
  inputPrice?: number;
  outputPrice?: number;
  key?: string;
  keepKey?: boolean;
  file?: File;
}

/** With neither a model nor a remote agent, the tours' scripts stand in. */
export interface Connection {
  settings: Settings;
  label: string;
  model?: Model;
  /** What this model needs beyond the standard ones. */
  plugins?: Plugin[];
  remote?: Agent;
  /** Frees the memory of a model in the tab. */
  release?(): void;
}

export const scripted = (fast?: boolean): Connection => ({
  settings: { kind: "scripted", fast },
  label: "Scripted model",
});

export const priceOf = ({ inputPrice: input, outputPrice: output }: Settings): Price | undefined =>
  input === undefined || output === undefined ? undefined : { input, output };

/** The adapters' own default. A model that states it lets Sele say when a silent server will be tried again. */
const IDLE_TIMEOUT = 300_000;

/** A run or a job may outlive the choice of its model, so each request first asks whether the key still stands. */
function keyCheck(settings: Settings): () => void {
  let forgotten = false;
  if (hasSecret(settings)) keys.addEventListener("forget", () => (forgotten = true), { once: true });
  return () => {
    const reason = "The key was forgotten, so nothing was sent.";
    if (forgotten) throw new SeleError("model_auth", reason, { reason });
  };
}

const hosted = (model: Model, checkKey: () => void): Model => ({
  idleTimeout: IDLE_TIMEOUT,
  ...model,
  async generate(request, onDelta) {
    checkKey();
    return model.generate(request, onDelta);
  },
});

async function helpForSmallModel(): Promise<Plugin[]> {
  const { smallModel } = await import("sele/plugins");
  return [smallModel()];
}

/** Each adapter is a download of its own, made when it is chosen. */
export async function connectTo(settings: Settings, attempt: Attempt = {}): Promise<Connection> {
  const { kind, model = "", url = "", key: apiKey, contextWindow, file } = settings;
  // Browsers refuse such a URL, with an error that quotes all of it.
  if (/\/\/[^/]*@/.test(url))
    throw new Error("Take the name and password out of the URL, and use the key's field.");
  const price = priceOf(settings);
  const checkKey = keyCheck(settings);
  switch (kind) {
    case "scripted":
      return scripted(settings.fast);
    case "tab": {
      const { inTabModel } = await import("./in-tab.ts");
      return { settings, label: model, ...(await inTabModel(model, file ?? url, attempt)) };
    }
    case "claude": {
      const { anthropic } = await import("sele/anthropic");
      // The key is the visitor's own. A page that brings one should keep it on a server.
      return {
        settings,
        label: model,
        model: hosted(anthropic({ model, apiKey, price, dangerouslyAllowBrowser: true }), checkKey),
      };
    }
    case "openai": {
      const { openai } = await import("sele/openai");
      return {
        settings,
        label: model,
        model: hosted(openai({ model, apiKey, baseURL: url, contextWindow, price }), checkKey),
        plugins: settings.small ? await helpForSmallModel() : [],
      };
    }
    case "worker": {
      const { connect } = await import("sele/http");
      const headers = () => {
        checkKey();
        return { authorization: `Bearer ${apiKey}` };
      };
      // The list of threads does not wait an outage out, so that the page can say at once that there is one.
      const remote = {
        ...connect(url, { headers }),
        threads: connect(url, { headers, retryFor: 0 }).threads,
      };
      return { settings, label: new URL(url).host, remote };
    }
  }
}
