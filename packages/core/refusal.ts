/** Every reason for which Countersign declines to do something, with its HTTP status. The codes are public. */
export const REFUSAL_STATUS = {
  invalid_input: 400,
  unauthenticated: 401,
  not_eligible: 403,
  passkey_required: 403,
  policy_denied: 403,
  tenant_suspended: 403,
  not_found: 404,
  approval_required: 409,
  approval_rejected: 409,
  approval_not_open: 409,
  digest_mismatch: 409,
  subject_changed: 409,
  draft_incomplete: 409,
  already_filed: 409,
  in_progress: 409,
  outcome_unknown: 409,
  connection_required: 409,
  definition_changed: 409,
  session_lost: 409,
  conflict: 409,
  precondition_failed: 412,
  too_large: 413,
  unreadable_document: 422,
  rate_limited: 429,
  upstream_failed: 502,
} as const;

export type RefusalCode = keyof typeof REFUSAL_STATUS;

/**
 * An expected "no". Its message and details are shown to the caller, so they say why and what to do next. If the message
 * speaks to a model or a program, `details.forPeople` says the same to a person, and the console shows that instead.
 * A message that begins with an input's path, as in `baseUrl: is required.`, is shown at that field.
 */
export class Refusal extends Error {
  override readonly name = "Refusal";

  constructor(
    readonly code: RefusalCode,
    message: string,
    readonly details: Record<string, unknown> = {},
  ) {
    super(message);
  }
}
