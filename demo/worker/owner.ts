const digest = async (text: string) =>
  new Uint8Array(await crypto.subtle.digest("SHA-256", new TextEncoder().encode(text))).join();

/** One token, and so one owner. An application would check its own session here, and give the user's id. */
export async function ownerOf(request: Request, token?: string): Promise<string | undefined> {
  if (!token) throw new Error("Set the secret TOKEN, which clients send as their bearer token.");
  // The time that it takes to compare digests tells nothing about the token.
  const matches =
    (await digest(request.headers.get("authorization") ?? "")) === (await digest(`Bearer ${token}`));
  return matches ? "demo" : undefined;
}
