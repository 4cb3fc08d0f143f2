import { Failure } from "../member/failure.ts";
import { Issuer } from "../member/sign-in/issuer.ts";
import { type Answer, tell } from "../member/terminal/print.ts";
import { checkIssuerMetadata, checkResourceMetadata, checkUnknownWellKnown, register } from "./discovery.ts";
import { checkAuthorizationHeader, checkChallenge, checkCors, checkReach } from "./endpoint.ts";
import { Fault, Findings } from "./findings.ts";
import { forward } from "./fixes.ts";
import { HOST_NAME } from "./request.ts";
import { checkStream, checkToken } from "./stream.ts";
import { Target } from "./target.ts";

interface DoctorOptions {
  signIn: boolean;
  browser: boolean;
  timeout: number;
}

interface Access {
  token: string;
  end?(): Promise<void>;
}

async function signInAsHost(target: Target, clientId: string, browser: boolean): Promise<Access> {
  try {
    const issuer = await Issuer.discover(target.origin, clientId);
    const purpose = "Checking a stream needs a token. Sign in as any member, and the doctor revokes it afterwards:";
    const { accessToken, refreshToken } = await issuer.signIn({ scope: "mcp", resource: target.url, purpose, browser });
    const end = (): Promise<void> =>
      issuer
        .revoke(refreshToken ?? accessToken)
        .catch((error: Error) => tell(`${error.message} Revoke "${HOST_NAME}" under Account in the console.`));
    return { token: accessToken, end };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Fault(error.message, [
      "If an admin limits which hosts may connect, the doctor needs the entry loopback, or COUNTERSIGN_TOKEN.",
      ...forward("/authorize, /token and their cookies"),
    ]);
  }
}

async function examineWithToken(target: Target, findings: Findings, obtain: () => Promise<Access>): Promise<void> {
  let access: Access = { token: "" };
  try {
    const accepted = await findings.check("sign_in", async () => {
      access = await obtain();
      await checkToken(target, access.token);
      return access.end ? "A new host gets a token that lists the tools." : "COUNTERSIGN_TOKEN lists the tools.";
    });
    if (accepted) await findings.check("stream", () => checkStream(target, access.token));
  } finally {
    await access.end?.();
  }
}

async function examine(target: Target, findings: Findings, options: DoctorOptions, token?: string): Promise<void> {
  if (!(await findings.check("reach", () => checkReach(target)))) return;
  const challenges = await findings.check("challenge", () => checkChallenge(target));
  const resourceFound = await findings.check("resource_metadata", () => checkResourceMetadata(target));
  const issuerFound = await findings.check("issuer_metadata", () => checkIssuerMetadata(target));
  await findings.check("unknown_well_known", () => checkUnknownWellKnown(target));
  await findings.check("cors", () => checkCors(target));
  let clientId = "";
  await findings.check("registration", async () => {
    clientId = await register(target);
    return "A host can register itself.";
  });
  if (!challenges) return findings.skip("authorization_header", "It is told by the challenge, which has a fault.");
  if (!(await findings.check("authorization_header", () => checkAuthorizationHeader(target)))) return;

  if (!options.signIn) return findings.skipTheRest("It needs a token, and --no-sign-in was given.");
  if (token) return examineWithToken(target, findings, async () => ({ token }));
  if (resourceFound && issuerFound && clientId) {
    await examineWithToken(target, findings, () => signInAsHost(target, clientId, options.browser));
  }
}

export async function doctor(url: string, options: DoctorOptions): Promise<Answer> {
  const target = new Target(url, options.timeout);
  const token = process.env.COUNTERSIGN_TOKEN?.trim();
  // `fetch` would quote a malformed header, token and all, in its error.
  if (token && !/^[\w.~+/=-]+$/.test(token)) {
    throw new Failure("invalid_input", "COUNTERSIGN_TOKEN takes an access token alone, without the word Bearer.");
  }
  const findings = new Findings();
  await examine(target, findings, options, token);
  findings.skipTheRest("Fix the faults above first.");
  return findings.answer(target.url);
}
