import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, type MockInstance, test, vi } from "vitest";
import { findProgram, type Program } from "./programs.ts";

const widget: Program = {
  id: "widget",
  title: "Widget 2",
  executables: ["countersign-widget"],
  accepts: (_path, version) => version.startsWith("2"),
  packages: { conda: "widget=2", brew: ["widget"] },
};

let dir: string;
let stderr: MockInstance;

async function script(path: string, body: string): Promise<string> {
  await mkdir(dirname(join(dir, path)), { recursive: true });
  await writeFile(join(dir, path), `#!/bin/sh\nPATH=/bin:/usr/bin\n${body}\n`, { mode: 0o755 });
  return join(dir, path);
}

/** A stand-in that records its calls and, asked to install, copies a working widget into `target`. */
async function packageManager(name: string, target: string, status = 0): Promise<void> {
  const source = await script("source/countersign-widget", "echo 2.1");
  await script(
    `bin/${name}`,
    `[ "$1" = --version ] && exit 0
     echo "${name} $*" >> "${dir}/calls"
     mkdir -p "${dir}/${target}" && cp "${source}" "${dir}/${target}"
     exit ${status}`,
  );
}

async function calls(): Promise<string[]> {
  return (await readFile(join(dir, "calls"), "utf8")).trim().split("\n");
}

beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), "countersign-programs-"));
  vi.stubEnv("PATH", `${dir}/bin:${dir}/other`);
  vi.stubEnv("MAMBA_EXE", "");
  vi.stubEnv("COUNTERSIGN_PROGRAMS", join(dir, "programs"));
  stderr = vi.spyOn(process.stderr, "write").mockReturnValue(true);
});

afterEach(async () => {
  vi.unstubAllEnvs();
  stderr.mockRestore();
  await rm(dir, { recursive: true });
});

test("passes over a version that is too old, and says nothing", async () => {
  await script("bin/countersign-widget", "echo 1.9");
  const newer = await script("other/countersign-widget", "echo 2.0");
  expect(await findProgram(widget)).toBe(newer);
  expect(stderr).not.toHaveBeenCalled();
});

test("says that a program is missing and installs it once, from conda-forge alone", async () => {
  await packageManager("micromamba", "programs/widget/bin");
  const installed = join(dir, "programs/widget/bin/countersign-widget");

  expect(await Promise.all([findProgram(widget), findProgram(widget)])).toEqual([installed, installed]);
  expect(stderr).toHaveBeenCalledWith(expect.stringContaining("Widget 2 was not found. Installing it with micromamba"));
  expect(await calls()).toEqual([expect.stringContaining("--override-channels --channel conda-forge widget=2")]);
});

test("distrusts an installation that failed halfway, and tries the next package manager", async () => {
  await packageManager("micromamba", "programs/widget/bin", 1);
  await packageManager("brew", "other");
  expect(await findProgram(widget)).toBe(join(dir, "other/countersign-widget"));
  expect((await calls()).at(-1)).toBe("brew install widget");
});

test("names one command when nothing can install it", async () => {
  await expect(findProgram({ ...widget, packages: { brew: ["widget"] } })).rejects.toThrow(
    "Widget 2 is needed and could not be installed. Run this, then try again: brew install widget",
  );
});
