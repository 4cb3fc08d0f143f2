import { Webhook } from "standardwebhooks";

/** The three headers of Standard Webhooks. */
export function signatureHeaders(secret: string, id: string, body: string): Record<string, string> {
  const now = new Date();
  const timestamp = String(Math.floor(now.getTime() / 1000));
  return {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": new Webhook(secret).sign(id, now, body),
  };
}
