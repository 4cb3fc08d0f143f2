import { type Adapter, type AdapterPayload, type ClientMetadata, errors } from "oidc-provider";
import { IDENTITY_METADATA_SECONDS, LAST_GOOD_COPY_SECONDS, MAX_FETCHES_PER_HOST, Refusal } from "#core";
import type { Queries } from "#db";
import { type Outbound, OutboundError } from "#outbound";
import { countAttempt } from "../throttle.ts";
import { normaliseRegistration } from "./normalise.ts";

export interface ClientFetchContext {
  directory: Queries;
  outbound: Outbound;
  /** The last good copy of each metadata document and key set, by its URL. */
  copies: Adapter;
  validate(metadata: ClientMetadata): Promise<unknown>;
}

/** Why a document could not be had, in words for the person who is signing in. */
class Unfetched extends Error {}

function causeOf(failure: unknown): string {
  if (failure instanceof Unfetched || failure instanceof OutboundError || failure instanceof Refusal)
    return failure.message;
  if (failure instanceof errors.InvalidClientMetadata) return `It is not valid: ${failure.error_description}.`;
  return "It is not a JSON object that describes a client.";
}

/** What to tell a person whose host names itself by a metadata document, if that could not be fetched. */
export function explainUnfetched(clientId: unknown, failure: Error): string | undefined {
  if (!(failure instanceof errors.InvalidClient && failure.cause instanceof Unfetched)) return undefined;
  return (
    `Your host names itself by the document at ${clientId}, which Countersign could not use (invalid_client). ` +
    `${failure.cause.message} Have the host register itself instead: in Codex, add the server again with ` +
    "--oauth-client-registration dcr. Or ask an admin to register a client for it, or the operator to let Countersign " +
    "reach that address."
  );
}

/** Normalises a metadata document like a registration. It cannot hold a secret, so by default it is a public client. */
function normaliseDocument(url: string, document: Record<string, unknown>): ClientMetadata {
  const { token_endpoint_auth_method: method } = document;
  if (typeof method === "string" && method.startsWith("client_secret"))
    throw new Unfetched("A metadata document cannot use a secret.");
  return { ...normaliseRegistration({ ...document, token_endpoint_auth_method: method ?? "none" }), client_id: url };
}

/**
 * oidc-provider's `fetch`, for client ID metadata documents and clients' key sets, through the outbound guard. A
 * document that cannot be fetched, as when a CDN blocks us, is replaced by its last good copy; one that is gone is not.
 */
export function clientFetch({
  directory,
  outbound,
  copies,
  validate,
}: ClientFetchContext): (input: string | URL | Request) => Promise<Response> {
  async function fetchFresh(url: string): Promise<Response> {
    // Anyone can choose the URL, so fetches are limited to keep us from flooding a host. A URL that has worked before
    // has its own limit, which made-up URLs on its host cannot use up.
    const budget = (await copies.find(url)) ? url : new URL(url).host;
    await countAttempt(directory, `fetch ${budget}`, MAX_FETCHES_PER_HOST, "fetches");
    const { status, headers, body } = await outbound.send(url, {
      method: "GET",
      headers: { accept: "application/json", "user-agent": "Countersign" },
    });
    if (status === 404 || status === 410) await copies.destroy(url);
    if (status !== 200) throw new Unfetched(`Its server answered with status ${status}.`);
    let json = JSON.parse(body.toString());
    if (json.client_id === url) {
      json = normaliseDocument(url, json);
      await validate(json);
      await copies.upsert(url, json as AdapterPayload, LAST_GOOD_COPY_SECONDS);
    } else if (Array.isArray(json.keys)) {
      await copies.upsert(url, { keys: json.keys }, IDENTITY_METADATA_SECONDS);
    }
    return Response.json(json, { headers: { "cache-control": String(headers["cache-control"] ?? "") } });
  }

  return (input) =>
    fetchFresh(String(input)).catch(async (error: unknown) => {
      const copy = await copies.find(String(input));
      if (!copy) throw new Unfetched(causeOf(error), { cause: error });
      return Response.json(copy);
    });
}
