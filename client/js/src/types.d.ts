/** Opens this origin's outbox and resumes every payment whose outcome is not yet known. */
export function openOutbox(options: Options): Promise<Outbox>;

/** In a service worker: sends saved payments by Background Sync, after the page has closed. */
export function sendInBackground(worker: EventTarget, options: Options): void;

/** A refusal by payonce, or by the outbox itself. */
export class PayonceError extends Error {
  constructor(problem: Problem);
  problem: Problem;
}

export interface Options {
  /** Where payonce is, such as "https://pay.example.com". */
  baseUrl: string;
  /** Fetches a checkout token from your backend. Called for each attempt; the token is never saved. */
  getToken(order: { order_id: string; signal: AbortSignal }): string | Promise<string>;
  /** The IndexedDB database. Give each signed-in person their own. Default "payonce". */
  name?: string;
  /** How long after the tap a payment may still start. Default 15 minutes, at most 23 hours. */
  lifetimeMs?: number;
  /** The limit on one token fetch and on one request. Default 10 s. */
  timeoutMs?: number;
  /** The first pause between attempts, which doubles up to 30 s. Default 500 ms. */
  backoffMs?: number;
  /** Whether sending is worth a try. Default: `navigator.onLine`. */
  isOnline?(): boolean;
  fetch?: typeof fetch;
}

export interface Outbox {
  /** Saves the payment, resolves, and sends it. A repeated tap resolves with the same entry. */
  pay(request: PaymentRequest): Promise<Entry>;
  get(key: string): Promise<Entry | undefined>;
  /** Entries, oldest first: all of them, or one order's. */
  list(orderId?: string): Promise<Entry[]>;
  /** Reports each change, from any tab, until the returned function is called. */
  subscribe(listener: (entry: Entry) => void): () => void;
  /** Resolves once the entry is confirmed, failed or needs attention. */
  outcome(key: string): Promise<Entry>;
  /** Stops an entry from being sent, or cancels its payment. Rejects if payonce refuses or cannot be reached. */
  cancel(key: string): Promise<Entry>;
  /** Deletes an entry. Rejects while the outbox is still working on it. */
  forget(key: string): Promise<void>;
  /** Tries everything unfinished now, as it does by itself when the network or the page returns. */
  resume(): Promise<void>;
  /** Stops all work. Saved payments carry on at the next `openOutbox`. */
  close(): Promise<void>;
}

/** The body of POST /v1/payment_intents. */
export interface PaymentRequest {
  order_id: string;
  /** A decimal string in major units, such as "150.00". */
  amount: string;
  currency: string;
  method: { type: "mobile_money"; phone: string; operator?: string } | { type: "card"; token?: string };
  /** Default: the tap plus `lifetimeMs`. */
  expires_at?: string;
  gateway?: string;
  description?: string;
  email?: string;
  return_url?: string;
  metadata?: Record<string, string>;
}

export type State =
  /** On this device only; payonce does not have it. */
  | "saved"
  /** This tab has a request under way. */
  | "sending"
  /** It may have been paid. Do not offer to pay again. */
  | "pending_confirmation"
  /** The payer must approve a prompt or follow `payment.next_action`. */
  | "needs_payer"
  | "confirmed"
  /** This key took no money. The next tap makes a new one. */
  | "failed"
  /** The device cannot tell how the order stands. Send the payer to the merchant. */
  | "needs_attention";

/** One key and all that this device knows of it. */
export interface Entry {
  key: string;
  state: State;
  request: PaymentRequest & { expires_at: string };
  /** When the payer tapped, in milliseconds since 1970. */
  savedAt: number;
  /** The latest 50 tries at delivering the request. They say nothing of the payment. */
  attempts: Attempt[];
  /** The payment as payonce last reported it. */
  payment: Payment | null;
  /** Why the outbox stopped, when it was not the payment's own end. */
  problem: Problem | null;
}

export interface Attempt {
  number: number;
  at: number;
  /** An attempt is saved as "unanswered" before it leaves, and stays so unless a reply settles it. */
  result: "unanswered" | "accepted" | "replayed" | "refused";
  /** The reply's HTTP status and problem code, if there was a reply. */
  status?: number;
  code?: string;
}

export interface Payment {
  id: string;
  status: "pending" | "requires_action" | "succeeded" | "failed" | "canceled" | "expired";
  pending_reason: "awaiting_payer" | "processing" | "outcome_unknown" | null;
  needs_review: boolean;
  amount: string;
  currency: string;
  amount_refunded: string;
  order_id: string | null;
  description: string | null;
  method: { type: "mobile_money" | "card"; phone?: string; operator?: string };
  gateway: string;
  gateway_id: string | null;
  receipt: string | null;
  abandoned: boolean;
  next_action:
    | { type: "redirect"; url: string }
    | { type: "use_sdk"; step: "collect" | "authenticate"; client_secret: string; publishable_key?: string }
    | null;
  failure: { code: string; message: string; gateway_code?: string | null } | null;
  duplicate_of: string | null;
  resolved_by: "reply" | "webhook" | "poll" | "statement" | "person" | null;
  resolved_at: string | null;
  status_token?: string;
  metadata: Record<string, string>;
  version: number;
  created_at: string;
  updated_at: string;
  expires_at: string;
}

export interface Problem {
  /** One of payonce's codes, or "withdrawn", "in_progress" or "unexpected_reply" from the outbox. */
  code: string;
  detail: string;
  status?: number;
  errors?: { field: string; message: string }[];
  /** With "order_has_payment": the payment that holds the order. */
  payment_intent?: string;
}
