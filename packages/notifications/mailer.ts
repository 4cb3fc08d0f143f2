import { createTransport } from "nodemailer";
import { OUTBOUND_TIMEOUT_MS } from "#core";

export type Mailer = (to: string, subject: string, text: string) => Promise<void>;

/** A mail was not sent. Its message is safe to show to a tenant's admins. */
export class MailFailure extends Error {}

/** Made from codes alone: the server's own words may quote the message or the login, and ours the server's address. */
function explain({ code, responseCode, command }: { code?: string; responseCode?: number; command?: string }): string {
  const status = responseCode ?? code ?? "no code";
  if (code === "EAUTH" || responseCode === 530)
    return `The mail server did not accept Countersign's login (${status}). Tell your operator.`;
  if (!responseCode) return `The mail server could not be reached (${status}). Tell your operator.`;
  if (responseCode < 500) return `The mail server cannot take the message for now (${status}).`;
  if (command === "RCPT TO") return `The mail server refused the recipient (${status}). Check the address.`;
  return `The mail server refused the message (${status}). Tell your operator.`;
}

/** Plain text only, so nothing in a name can become markup. */
export function createMailer(smtpUrl: string, from: string): Mailer {
  // Given a URL, nodemailer takes its other options from the query.
  const url = new URL(smtpUrl);
  for (const name of ["connectionTimeout", "greetingTimeout", "socketTimeout", "dnsTimeout"]) {
    url.searchParams.set(name, String(OUTBOUND_TIMEOUT_MS));
  }
  const transport = createTransport(url.href);
  return async (to, subject, text) => {
    const sealedOff = {
      disableFileAccess: true,
      disableUrlAccess: true,
      headers: { "Auto-Submitted": "auto-generated" },
    };
    await transport.sendMail({ from, to: { name: "", address: to }, subject, text, ...sealedOff }).catch((error) => {
      throw new MailFailure(explain(error));
    });
  };
}
