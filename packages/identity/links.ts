export const invitationUrl = (origin: string, tenantSlug: string, secret: string): string =>
  `${origin}/t/${tenantSlug}/invitations/${secret}`;

export const resetUrl = (origin: string, tenantSlug: string, secret: string): string =>
  `${origin}/t/${tenantSlug}/resets/${secret}`;
