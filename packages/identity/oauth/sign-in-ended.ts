import { Refusal } from "#core";

/** The sign-in that a page belongs to is finished or expired, or is another browser's. */
export class SignInEnded extends Refusal {
  constructor() {
    super("invalid_input", "This sign-in is finished, has expired, or was started in another browser.");
  }
}
