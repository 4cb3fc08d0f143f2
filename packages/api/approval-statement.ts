// Other people's services check this statement, so claims may be added and never changed.
import { z } from "zod";

/** Holds an ES256 JWT, signed with a key of the issuer's `/jwks`. */
export const APPROVAL_HEADER = "countersign-approval";
export const APPROVAL_STATEMENT_TYPE = "countersign-approval+jwt";

/** The claims of the statement that goes with each approved call to a provider. */
export const ApprovalStatement = z.object({
  /** The gateway's origin. */
  iss: z.string(),
  /** The provider's URL, or `connector://NAME/SERVER`. */
  aud: z.string(),
  /** The requester's member id. */
  sub: z.string(),
  iat: z.int(),
  exp: z.int(),
  tenant: z.object({ id: z.string(), slug: z.string() }),
  /** The request's id. A service runs one call for it. */
  request: z.string(),
  /** The service's own name for the tool or operation. */
  tool: z.string(),
  /** The digest of the input as the service gets it: `toolCallDigest` or `httpInputDigest`, in `#core`. */
  input: z.string(),
  approvers: z.array(z.object({ id: z.string(), email: z.string().nullable() })).min(1),
  /** Only for a connector: the one instance that may run the call. */
  process: z.string().optional(),
});
export type ApprovalStatement = z.infer<typeof ApprovalStatement>;
