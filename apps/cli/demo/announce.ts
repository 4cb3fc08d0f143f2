import type { Config } from "#gateway";
import { lastEndedPeriod } from "#kits";
import { emailOf, TENANTS, USERS } from "./cast.ts";
import type { DemoState } from "./state.ts";

const mcpUrl = (config: Config, tenant: string): string => `${config.PUBLIC_URL}/t/${tenant}/mcp`;

/** The one line that programs wait for. */
export function readyLine(config: Config, { passwords }: DemoState, ownerUrl: string): string {
  const { DATABASE_URL, PUBLIC_URL, SECRET_KEY, REDIS_URL, SMTP_URL, MAIL_FROM } = config;
  const tenants = Object.keys(TENANTS).map((tenant) => {
    const users = Object.keys(USERS).map((user) => [
      user,
      { email: emailOf(user, tenant), password: passwords[emailOf(user, tenant)] },
    ]);
    return [tenant, { mcp: mcpUrl(config, tenant), users: Object.fromEntries(users) }];
  });
  const env = {
    DATABASE_URL,
    PUBLIC_URL,
    SECRET_KEY,
    REDIS_URL,
    SMTP_URL,
    MAIL_FROM,
    OUTBOUND_ALLOW: config.OUTBOUND_ALLOW.join(),
    TRUSTED_PROXIES: config.TRUSTED_PROXIES.join() || undefined,
  };
  const ownerEnv = { MIGRATION_DATABASE_URL: ownerUrl, SECRET_KEY };
  return JSON.stringify({ url: PUBLIC_URL, pid: process.pid, env, ownerEnv, tenants: Object.fromEntries(tenants) });
}

export function welcome(config: Config, { passwords }: DemoState, dir: string): string {
  const signIns = Object.entries(USERS).map(([user, { roles }]) => {
    const email = emailOf(user, "acme");
    return `  ${email.padEnd(24)}${passwords[email]}  ${roles.join(", ")}`;
  });
  const period = lastEndedPeriod(new Date());
  return `
Countersign is running. Give your AI host this URL:

  ${mcpUrl(config, "acme")}

Sign-ins for the tenant acme:

${signIns.join("\n")}

Try next:

  1. Connect a host and sign in as the author. With Claude Code:
       claude mcp add --transport http countersign ${mcpUrl(config, "acme")}
  2. Ask it: "Prepare the compliance pack for ${period}, then file it."
     Filing is refused, and you get a review link.
  3. Open the link, sign in as the reviewer and approve. Ask the host to file again.

For another workflow, ask: "Draft this week's release notes for acme/app." The pull requests
are a sample that the demo serves itself, and nothing is sent to GitHub.

Two motions are committed, and off: renewal-risk, which reads stand-ins for a CRM and a service
desk, and quarterly-pack. Ask: "Turn on version 1 of the motion renewal-risk, then run it."
That too needs the reviewer's approval.

The data, the log and the sign-ins of a second tenant, globex, are in ${dir}. Stop with Ctrl-C.`;
}
