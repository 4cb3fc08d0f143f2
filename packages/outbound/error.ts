/** Its message names no URL, which may be a secret, and is fit to show an admin. */
export class OutboundError extends Error {
  override readonly name = "OutboundError";

  constructor(
    message: string,
    /** Whether any of the request may have reached the other side. */
    readonly sent = false,
  ) {
    super(message);
  }
}
