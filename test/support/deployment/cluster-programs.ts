import { findProgram } from "../../../apps/cli/local/programs.ts";

export function findHelm(): Promise<string> {
  return findProgram({
    id: "helm",
    title: "Helm",
    executables: ["helm"],
    versionArgument: "version",
    packages: { conda: "kubernetes-helm", brew: ["helm"] },
  });
}

export function findPromtool(): Promise<string> {
  return findProgram({
    id: "prometheus",
    title: "Prometheus's promtool",
    executables: ["promtool"],
    // conda-forge's package has the server alone.
    packages: { apt: "prometheus", brew: ["prometheus"] },
  });
}
