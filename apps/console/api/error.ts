import type { FieldFault } from "#core";

/** The members that the API adds to a problem, as far as the console reads them. */
export interface ProblemDetails {
  faults?: FieldFault[];
  /** With `approval_required`, the request that the call opened. */
  approvalId?: string;
  /** With `connection_required`, the page that connects the member's own account. */
  connectUrl?: string;
  [other: string]: unknown;
}

/** An RFC 9457 problem, or status 0 if no answer came. Its message says what to do. */
export class ApiError extends Error {
  override readonly name = "ApiError";

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly details: ProblemDetails = {},
  ) {
    super(message);
  }

  get approvalId(): string | undefined {
    return this.details.approvalId;
  }

  /** Whether the same request might work in a moment. */
  get isRetryable(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

export const isRefusal = (error: unknown, code: string): error is ApiError =>
  error instanceof ApiError && error.code === code;

/** What was asked for has been deleted, or the member may no longer see it. */
export const isGone = (error: unknown): boolean => error instanceof ApiError && [403, 404].includes(error.status);

export async function errorIn(response: Response): Promise<ApiError> {
  // A proxy's error page is not a problem document.
  const {
    code = "unknown",
    detail = `The server answered with status ${response.status}. Try again shortly.`,
    forPeople = detail,
    ...details
  } = await response.json().catch(() => ({}));
  return new ApiError(response.status, code, forPeople, details);
}
