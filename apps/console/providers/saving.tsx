import type { ReactNode } from "react";
import type { Given } from "#api";
import { api } from "../api/client.ts";
import type { Provider } from "../api/shapes.ts";
import { AskToEdit, type Edited, sourceAt } from "../saving/editor.tsx";
import type { Opener } from "../ui/dialog.tsx";

/** Whatever `changes` leaves out stays as it is. */
export function saveProvider(
  { stored: { name, kind, url, connector, server }, headers }: Edited<Provider>,
  changes: object,
): Promise<Provider> {
  const body = { kind, ...(connector && server ? { connector, server } : kind === "mcp" && { url }), ...changes };
  return api.call("PUT /providers/:name", { params: { name }, body, headers });
}

export const adjustProvider = (
  { stored: { name }, headers }: Edited<Provider>,
  body: Given<"PATCH /providers/:name", "body">,
): Promise<Provider> => api.call("PATCH /providers/:name", { params: { name }, body, headers });

interface EditProviderProps extends Partial<Opener> {
  provider: string;
  title: string;
  submit?: string;
  save(form: FormData, edited: Edited<Provider>): Promise<unknown>;
  children(stored: Provider): ReactNode;
}

/** A button that opens one part of a provider in a dialog. */
export function EditProvider({
  provider: name,
  label = "Edit",
  submit = "Save",
  ...rest
}: EditProviderProps): ReactNode {
  return (
    <AskToEdit
      label={label}
      submit={submit}
      source={sourceAt("GET /providers/:name", { params: { name } })}
      {...rest}
    />
  );
}
