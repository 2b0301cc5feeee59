// What the Code tab's program may have to ask its user. The page copies this source, and does not run it.

/** Asks once in each tab, so that no secret is written in the program. */
export function askForSecret(name: string): string {
  sessionStorage[name] ||= prompt(name) ?? "";
  return sessionStorage[name];
}

export function askForFile(): Promise<File> {
  const input = Object.assign(document.createElement("input"), { type: "file", accept: ".gguf" });
  document.body.replaceChildren("Pick the model's file: ", input);
  return new Promise((resolve) => input.addEventListener("change", () => resolve(input.files?.[0] as File)));
}
