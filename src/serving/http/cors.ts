// Which other origins may call the handler.

export interface CorsOptions {
  /** The origins whose pages may call the handler, such as `https://app.example.com`, or `*` for all. */
  origin: string | readonly string[];
  /** Lets pages send cookies. It applies only to origins that are named. */
  credentials?: boolean;
}

/** Answers a preflight, or lets an allowed origin read what `respond` gives. */
export async function withCors(
  request: Request,
  cors: CorsOptions | undefined,
  respond: () => Promise<Response>,
): Promise<Response> {
  const preflight = request.method === "OPTIONS";
  const given = preflight ? new Response(null, { status: 204 }) : await respond();
  if (!cors) return given;

  // The headers of a response that was itself fetched cannot be changed.
  const response = new Response(given.body, given);
  const { headers } = response;
  const origin = request.headers.get("origin") ?? "";
  const allowed = [cors.origin].flat().map((each) => each.replace(/\/$/, ""));
  const named = origin !== "" && allowed.includes(origin);
  headers.append("vary", "origin");
  if (!named && !allowed.includes("*")) return response;

  headers.set("access-control-allow-origin", named ? origin : "*");
  if (named && cors.credentials) headers.set("access-control-allow-credentials", "true");
  if (preflight) {
    headers.set("access-control-allow-methods", "GET, POST, PUT, DELETE");
    headers.set("access-control-allow-headers", request.headers.get("access-control-request-headers") ?? "");
    headers.set("access-control-max-age", "7200");
  }
  return response;
}
