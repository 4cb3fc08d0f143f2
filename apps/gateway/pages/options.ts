import type { AuthorizationServer } from "#identity";
import type { Services } from "../services.ts";

export interface PageOptions {
  services: Services;
  authorization: AuthorizationServer;
}
