import type { ReactNode } from "react";
import { isInConnectorFile } from "#api";
import type { Provider } from "../api/shapes.ts";
import { Card, Fact } from "../ui/card.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { Input } from "../ui/field.tsx";
import { textIn } from "../ui/form.tsx";
import { Go } from "../ui/go.tsx";
import { Notice } from "../ui/notice.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { Address } from "./address.tsx";
import { CREDENTIALS, CredentialFields, credentialIn, partOf } from "./credential.tsx";
import { KINDS } from "./health.tsx";
import { keyNames } from "./keys.tsx";
import { EditProvider, saveProvider } from "./saving.tsx";
import { SourceFields, sourceIn } from "./source.tsx";

export interface PartProps {
  provider: Provider;
  /** An auditor only reads. */
  editable: boolean;
}

export function Service({ provider, editable }: PartProps): ReactNode {
  const { name, kind, url, specUrl, namespace, health, connector } = provider;
  const edit = editable && (
    <EditProvider
      provider={name}
      about="the service"
      title="Edit the service"
      save={async (form, edited) =>
        saveProvider(edited, { ...(await sourceIn(form, kind)), namespace: textIn(form, "namespace") })
      }
    >
      {(stored) => (
        <>
          <SourceFields kind={kind} held={stored} />
          <Input
            label="Namespace"
            hint="Left empty, commands keep the service's own names."
            name="namespace"
            defaultValue={stored.namespace}
          />
        </>
      )}
    </EditProvider>
  );
  return (
    <Card title={KINDS[kind]} beside={edit}>
      <dl className="facts">
        <Fact name="Address">
          <Address url={url} /> {connector && <Go to="connectors">See the connector</Go>}
        </Fact>
        {kind === "openapi" && (
          <Fact name="Description">
            {isInConnectorFile(specUrl) ? (
              "The one that the connector's file names"
            ) : specUrl ? (
              <Code>{specUrl}</Code>
            ) : (
              "Uploaded"
            )}
          </Fact>
        )}
        <Fact name="Namespace">{namespace ? <Code>{namespace}</Code> : "None"}</Fact>
        <Fact name="Last checked">{health ? <Moment at={health.checkedAt} /> : "Never"}</Fact>
      </dl>
    </Card>
  );
}

export function StoredCredential({ provider, editable }: PartProps): ReactNode {
  const { name, credential, credentialWarnings, redirectUri } = provider;
  if (provider.connector) {
    return (
      <Card title="Credential">
        <p className="aside">Any secret is in the connector's own file, and never leaves its machine.</p>
      </Card>
    );
  }
  const edit = editable && (
    <EditProvider
      provider={name}
      about="the credential"
      title="Edit the credential"
      save={(form, edited) => saveProvider(edited, { credential: credentialIn(form, edited.stored.credential) })}
    >
      {(stored) => <CredentialFields held={stored.credential} />}
    </EditProvider>
  );
  const { label, parts } = credential ? CREDENTIALS[credential.type] : { label: "None", parts: [] };
  return (
    <Card title="Credential" beside={edit}>
      <dl className="facts">
        <Fact name="Kind">{label}</Fact>
        {credential?.type === "keys" && (
          <Fact name="Keys">
            <Code>{keyNames(credential.keys)}</Code>
          </Fact>
        )}
        {parts
          .filter(({ key }) => partOf(credential, key))
          .map((part) => (
            <Fact key={part.key} name={part.label}>
              <Code>{partOf(credential, part.key) ?? ""}</Code>
            </Fact>
          ))}
      </dl>
      {credentialWarnings.map((warning) => (
        <Notice key={warning} tone="warning" title="An API key is missing">
          <p>
            <Text>{warning}</Text>
          </p>
        </Notice>
      ))}
      {credential && <p className="aside">Secrets are stored encrypted, and never shown again.</p>}
      {credential?.type === "oauth" && (
        <>
          <p>
            Register this redirect address with the service. Each member then{" "}
            <Go to={`connections/${name}`}>connects their account</Go>.
          </p>
          <Copyable name="The redirect address">{redirectUri}</Copyable>
        </>
      )}
    </Card>
  );
}
