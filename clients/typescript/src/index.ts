/** Long-term memory for an agent, through a running `elephas serve`. */

import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";

import type { CapturedEvent, ContextPack, EventType, ExtractOptions, InjectOptions, Recalled, RecallOptions } from "./types.js";

export * from "./types.js";

export interface Settings {
  /** Default: ELEPHAS_URL, else http://127.0.0.1:3001. */
  url?: string;
  /** Default: ELEPHAS_TOKEN, else for a server on this machine the token of ELEPHAS_ROOT or ~/openclaw. */
  token?: string;
  /** Default: ELEPHAS_ANIMA_ID, else the server's. */
  anima_id?: string;
  /** Default: 30,000. */
  timeout_ms?: number;
}

/** A refusal, with its HTTP status, or a server that did not answer, with none. */
export class ElephasError extends Error {
  override name = "ElephasError";

  constructor(message: string, readonly status?: number, options?: ErrorOptions) {
    super(message, options);
  }
}

export class Elephas {
  readonly #settings: Settings;

  constructor(settings: Settings = {}) {
    this.#settings = settings;
  }

  /** Capture one event. It is on disk when this resolves. */
  extract(event_type: EventType, content: string, options: ExtractOptions = {}): Promise<CapturedEvent> {
    return this.#post("extract", { ...options, event_type, content });
  }

  /** The few things that bear on a question, and whether they answer it. */
  recall(query: string, options: RecallOptions = {}): Promise<Recalled> {
    return this.#post("recall", { ...options, query });
  }

  /** What to have in mind for the next turn, or null if nothing is remembered. */
  async inject(options: InjectOptions = {}): Promise<ContextPack | null> {
    const { pack, prompt } = await this.#post<{ pack: ContextPack | null; prompt: string }>("inject", { ...options });
    return pack && { ...pack, as_prompt: () => prompt };
  }

  async #post<T>(name: string, body: Record<string, unknown>): Promise<T> {
    const { env } = process;
    const {
      url = env.ELEPHAS_URL || "http://127.0.0.1:3001",
      token = env.ELEPHAS_TOKEN || (await tokenOfRoot(url)),
      anima_id = env.ELEPHAS_ANIMA_ID || undefined,
      timeout_ms = 30_000,
    } = this.#settings;
    const response = await fetch(`${url.replace(/\/$/, "")}/api/${name}`, {
      method: "POST",
      headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ ...body, anima_id: body.anima_id ?? anima_id }, wholeCharacters),
      redirect: "error",
      signal: AbortSignal.timeout(timeout_ms),
    }).catch((cause: unknown) => {
      throw new ElephasError(`No answer from ${url}. Is \`elephas serve\` running?`, undefined, { cause });
    });
    if (response.ok) return (await response.json()) as T;
    const refusal = (await response.json().catch(() => ({}))) as { error?: string };
    throw new ElephasError(refusal.error ?? response.statusText, response.status);
  }
}

/** Read the token that a server on this machine keeps under its root. It is never sent to another host. */
async function tokenOfRoot(url: string): Promise<string | undefined> {
  if (!/^https?:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/|$)/.test(url)) return undefined;
  const root = (process.env.ELEPHAS_ROOT || "~/openclaw").replace(/^~(?=\/|$)/, homedir);
  // Without it the request still goes out: the server may be open, and otherwise its refusal says what to do.
  return readFile(join(root, "db", "ocas-elephas", "token"), "utf8").then((text) => text.trim(), () => undefined);
}

/** Text that was cut short with `slice` may end in half a character, which the server would refuse. */
function wholeCharacters(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\ufffd") : value;
}

const shared = new Elephas();
export const extract = shared.extract.bind(shared);
export const inject = shared.inject.bind(shared);
export const recall = shared.recall.bind(shared);
