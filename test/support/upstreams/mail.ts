import { once } from "node:events";
import { simpleParser } from "mailparser";
import { SMTPServer } from "smtp-server";

/**
 * A real SMTP server on loopback. While `failing` is set it answers every message with a temporary error.
 * It answers 550 to each address in `unknown`.
 */
export async function startMailbox() {
  const server = new SMTPServer({
    authOptional: true,
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    closeTimeout: 100,
    onRcptTo({ address }, _session, done) {
      done(mailbox.unknown.has(address) ? Object.assign(new Error("No such user"), { responseCode: 550 }) : undefined);
    },
    async onData(stream, session, done) {
      const { subject, text } = await simpleParser(stream);
      if (mailbox.failing) {
        mailbox.refused += 1;
        return done(Object.assign(new Error("Try later"), { responseCode: 451 }));
      }
      mailbox.messages.push({ to: session.envelope.rcptTo.map(({ address }) => address), subject, text });
      done();
    },
  });
  // A replica that is stopped in the middle of a message resets its connection.
  server.on("error", () => {});
  await once(server.listen(0, "127.0.0.1"), "listening");
  const mailbox = {
    env: {
      SMTP_URL: `smtp://127.0.0.1:${server.server.address().port}`,
      MAIL_FROM: "Countersign <countersign@example.com>",
    },
    messages: [],
    failing: false,
    unknown: new Set<string>(),
    refused: 0,
    stop: () => new Promise((resolve) => server.close(resolve)),
  };
  return mailbox;
}
