import type { AuthorizationServer } from "#identity";
import type { Services } from "../services.ts";
import type { Repeats } from "./repeats.ts";

export interface PageOptions {
  services: Services;
  authorization: AuthorizationServer;
  repeats: Repeats;
}
