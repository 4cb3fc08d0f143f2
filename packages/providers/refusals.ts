import { Refusal } from "#core";

/** Refuses one field of a provider's settings. `forPeople` is shown at that field, so it does not name it. */
export const invalidField = (field: string, problem: string, forPeople: string): Refusal =>
  new Refusal("invalid_input", `${field}: ${problem}`, { field, forPeople });

export const secretRequired = (): Refusal =>
  invalidField(
    "credential",
    "give its secret. A stored one is kept only while the origin and the rest of the credential stay the same.",
    "Enter the credential's secret. A stored one is kept only while the service's host and the rest of the credential stay the same.",
  );

export const credentialOfConnector = (): Refusal =>
  invalidField(
    "credential",
    "a connector's server takes none. Its secrets go in the connector's file.",
    "A connector's server takes no credential. Its secrets go in the connector's file.",
  );
