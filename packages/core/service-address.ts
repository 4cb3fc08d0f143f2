const DOMAIN = "@service.invalid";

/** Every member has an address, so a service account is given one that can reach nobody (RFC 2606). */
export const serviceAddress = (memberId: string): string => memberId + DOMAIN;

export const isServiceAddress = (email: string): boolean => email.endsWith(DOMAIN);

/** What to call a member in a sentence: a person by their address, and a service account by its name. */
export const memberLabel = ({ name, email }: { name: string; email: string }): string =>
  isServiceAddress(email) ? `${name} (service account)` : email;
