export const EFFECTS = ["read", "write", "consequential"] as const;

export type Effect = (typeof EFFECTS)[number];
