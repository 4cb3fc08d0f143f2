import { createTransport } from "nodemailer";
import { OUTBOUND_TIMEOUT_MS } from "#core";

export type Mailer = (to: string, subject: string, text: string) => Promise<void>;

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
      // The server's own words may quote the recipient or the message.
      throw new Error(`The mail server did not take the message (${error.responseCode ?? error.code}).`);
    });
  };
}
