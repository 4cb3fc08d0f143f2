export { freePort } from "../../../apps/cli/local/ports.ts";
