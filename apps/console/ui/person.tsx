import type { ReactNode } from "react";
import { isServiceAddress } from "#core";
import { Text } from "./text.tsx";

interface PersonProps {
  name: string;
  email: string;
  /** Within a sentence. Otherwise the address stands below the name. */
  inline?: boolean;
}

/** A name alone, for where an address would crowd the page. */
export const nameOf = ({ name, left }: { name: string; left: boolean }): string => (left ? `${name} (left)` : name);

/** Every member is shown through this, because a service account's address is made up. For plain text, use `memberLabel`. */
export function Person({ name, email, inline }: PersonProps): ReactNode {
  const detail = isServiceAddress(email) ? "Service account" : <Text>{email}</Text>;
  return (
    <>
      <Text>{name}</Text>
      {inline ? <> ({detail})</> : <span className="aside">{detail}</span>}
    </>
  );
}
