/** What the server takes and returns. The names are those of the Python SDK. */

export const EventType = {
  MESSAGE_IN: "message_in",
  MESSAGE_OUT: "message_out",
  TOOL_CALL: "tool_call",
  TOOL_RESULT: "tool_result",
  SYSTEM: "system",
} as const;
export type EventType = (typeof EventType)[keyof typeof EventType];

export interface ExtractOptions {
  anima_id?: string;
  session_id?: string;
  role?: string;
  author?: string;
  occurred_at?: Date | string;
  meta?: Record<string, unknown>;
  importance_score?: number;
}

export interface RecallOptions {
  anima_id?: string;
  limit?: number;
  query_variants?: string[];
  topic?: string;
  status?: "active" | "disputed" | "superseded";
  mode?: "search" | "inventory";
  as_of?: Date | string;
  diagnostics?: boolean;
}

export interface InjectOptions {
  anima_id?: string;
  query?: string;
  budget_tokens?: number;
}

export interface CapturedEvent {
  id: string;
  anima_id: string;
  session_id: string | null;
  event_type: EventType;
  role: string | null;
  author: string | null;
  occurred_at: string;
  importance_score: number | null;
  content: string;
  meta: Record<string, unknown> | null;
}

export interface Result {
  id: string;
  kind: "claim" | "fact" | "node" | "inference" | "profile" | "event" | "passage";
  text: string;
  score: number;
  /** Whether it answers what was asked, and is not merely related. */
  supported: boolean;
  why: string;
  status: string;
  confidence: string | null;
  time: string | null;
  citations: string[];
  topic: string | null;
  lens: string | null;
  meta: Record<string, unknown> | null;
}

export interface Recalled {
  status: "strong_match" | "weak_match" | "no_match";
  results: Result[];
  notes: string[];
  diagnostics: Record<string, unknown> | null;
  inventory: { lens: string; topic: string; active: number; disputed: number; updated_at: string }[] | null;
}

export interface Item {
  recordRef: string;
  layer: string;
  type: string;
  importance: number;
  trust: string;
  text: string;
  citations: string[];
}

export interface ContextPack {
  schema: string;
  meta: Record<string, unknown>;
  bundle_text: string;
  items: Item[];
  notes: string[];
  trace: { recordRef: string; reason: string }[];
  /** The memories as quoted data, ready for a model. */
  as_prompt(): string;
}
