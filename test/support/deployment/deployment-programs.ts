import { homedir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../../apps/cli/local/programs.ts";

export function findCaddy(): Promise<string> {
  return findProgram({
    id: "caddy",
    title: "Caddy",
    executables: ["caddy"],
    versionArgument: "version",
    packages: { conda: "caddy", apt: "caddy", brew: ["caddy"] },
  });
}

/** Compose as a program of its own, which reads a file without any engine. */
export function findCompose(): Promise<string> {
  return findProgram({
    id: "docker-compose",
    title: "Docker Compose",
    executables: ["docker-compose"],
    folders: () =>
      ["/usr/libexec/docker", "/usr/lib/docker", "/usr/local/lib/docker", join(homedir(), ".docker")].map((folder) =>
        join(folder, "cli-plugins"),
      ),
    versionArgument: "version",
    packages: { conda: "docker-compose", apt: "docker-compose", brew: ["docker-compose"] },
  });
}
