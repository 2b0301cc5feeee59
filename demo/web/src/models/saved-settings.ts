// What the browser keeps of the model dialog. It keeps no secret unless the visitor asks.
import { saved } from "../ui/saved.ts";
import type { Settings } from "./connection.ts";

export type Forms = Partial<Record<Settings["kind"], Settings>>;

const inUse = saved<Settings & { lacksKey?: boolean }>("model");
const forms = saved<Forms>("model-forms");

/** Some servers take their key in the URL, as a password or in the query. */
export const publicUrl = (url: string): string => url.replace(/\/\/[^/]*@/, "//").replace(/[?#].*/, "");

export const hasSecret = ({ key, url = "" }: Settings): boolean => !!key || url !== publicUrl(url);

export const withoutSecrets = ({ key, keepKey, file, url, ...rest }: Settings): Settings => ({
  ...rest,
  url: url && publicUrl(url),
});

/** Saves the settings that are now in use, in place of the last ones and their key. */
export function remember(settings: Settings): void {
  inUse.set(
    settings.keepKey
      ? { ...settings, file: undefined }
      : { ...withoutSecrets(settings), lacksKey: hasSecret(settings) },
  );
}

/** The last visit's settings, and whether they are enough to connect without asking. */
export function recall(): { settings: Settings; complete: boolean } {
  const { lacksKey, ...settings } = inUse.get() ?? { kind: "scripted" };
  return { settings, complete: !lacksKey && settings.kind !== "tab" };
}

/** What was last typed for each kind of model, whether or not it was used. */
export const recallForms = (): Forms => forms.get() ?? {};

export function rememberForm(settings: Settings): void {
  // A picked file cannot be saved, and its name alone is of no use.
  if (!settings.file) forms.set({ ...recallForms(), [settings.kind]: withoutSecrets(settings) });
}

/** Fires `forget` when the visitor has the keys forgotten, in this tab or another. */
export const keys = new EventTarget();

const forgetHere = () => keys.dispatchEvent(new Event("forget"));

let otherTabs: BroadcastChannel | undefined;

export function hearOtherTabs(): void {
  otherTabs = new BroadcastChannel("sele-demo:forget");
  otherTabs.onmessage = forgetHere;
}

/** Takes every key out of the browser's storage, and out of the memory of each tab. */
export function forgetKeys(): void {
  const { settings } = recall();
  if (hasSecret(settings)) remember({ ...settings, keepKey: false });
  otherTabs?.postMessage("forget");
  forgetHere();
}
