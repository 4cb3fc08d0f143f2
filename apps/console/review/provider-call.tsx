import type { ReactNode } from "react";
import { type Credential, connectorPlaceOf } from "#api";
import type { Approval } from "../api/shapes.ts";
import { Address } from "../providers/address.tsx";
import { CREDENTIALS, partOf } from "../providers/credential.tsx";
import { keyNames } from "../providers/keys.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Json } from "../ui/json.tsx";
import { Code, Text } from "../ui/text.tsx";
import { type SessionFacts, UpstreamSession } from "./upstream-session.tsx";

export const isProviderCall = ({ request: { subject }, definition }: Approval): boolean =>
  typeof subject.provider === "string" && "request" in subject && "destination" in definition;

const Named = ({ value }: { value: unknown }): ReactNode =>
  typeof value === "string" ? <Code>{value}</Code> : <Json value={value} />;

const FIRST = ["method", "url", "headers"];

/** Puts the main keys first, because Postgres's jsonb sorts an object's keys by length. */
function inReadingOrder(sent: unknown): unknown {
  if (typeof sent !== "object" || sent === null) return sent;
  const place = (key: string): number => (FIRST.includes(key) ? FIRST.indexOf(key) : FIRST.length);
  return Object.fromEntries(Object.entries(sent).sort(([one], [other]) => place(one) - place(other)));
}

/** A multipart or binary body is given by its size alone. */
const isBytes = (sent: unknown): boolean => typeof (sent as { body?: unknown } | null)?.body === "object";

function CredentialUsed(credential: Credential): ReactNode {
  const { type } = credential;
  const name = type === "keys" ? keyNames(credential.keys) : partOf(credential, "name");
  return (
    <>
      {type === "oauth" ? "The requester's own account" : CREDENTIALS[type].label}:{" "}
      <Named value={name ?? partOf(credential, "username") ?? partOf(credential, "clientId")} />
    </>
  );
}

/** A call to a service behind the gateway. All of it comes from what the digest covers. */
export function ProviderCall({ approval: { request, definition } }: { approval: Approval }): ReactNode {
  const { destination, credential, description } = definition as Record<string, unknown>;
  const session = request.subject.session as SessionFacts | undefined;
  const none = connectorPlaceOf(String(destination)) ? "Any that the connector's file holds" : "None";
  return (
    <Card title="What is asked for">
      <dl className="facts">
        <Fact name="Provider">
          <Named value={request.subject.provider} />
        </Fact>
        <Fact name="Command">
          <Code>{request.command}</Code>
        </Fact>
        <Fact name="Destination">
          {typeof destination === "string" ? <Address url={destination} /> : <Json value={destination} />}
        </Fact>
        <Fact name="Credential">{credential ? <CredentialUsed {...(credential as Credential)} /> : none}</Fact>
      </dl>
      <div className="part">
        <h3>Exactly what is sent</h3>
        <Json value={inReadingOrder(request.subject.request)} />
      </div>
      {session && <UpstreamSession session={session} />}
      {isBytes(request.subject.request) && (
        <div className="part">
          <h3>The values that its body is made from</h3>
          <Json value={request.input} />
        </div>
      )}
      {typeof description === "string" && description && (
        <div className="part">
          <h3>What the service says that it does</h3>
          <p className="comment">
            <Text>{description}</Text>
          </p>
        </div>
      )}
    </Card>
  );
}
