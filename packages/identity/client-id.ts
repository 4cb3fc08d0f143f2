import { isId } from "#core";

/** An admin-registered client's id begins with its tenant's, so the client can be found before anyone has signed in. */
export function tenantOfClient(id: string): string | undefined {
  const [tenantId = "", own = "", ...rest] = id.split(".");
  return isId(tenantId) && isId(own) && rest.length === 0 ? tenantId : undefined;
}
