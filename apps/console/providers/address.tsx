import type { ReactNode } from "react";
import { connectorPlaceOf } from "#api";
import { Code } from "../ui/text.tsx";

/** A provider's address. One that leads through a connector is also put in words. */
export function Address({ url }: { url: string }): ReactNode {
  const behind = connectorPlaceOf(url);
  if (!behind) return <Code>{url}</Code>;
  return (
    <>
      The server <Code>{behind.server}</Code> of the connector <Code>{behind.connector}</Code>
    </>
  );
}
