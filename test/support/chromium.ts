import { type Browser, chromium } from "playwright-core";
import { findChromium } from "../../apps/cli/local/programs.ts";

export async function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: await findChromium(), args: ["--disable-gpu", "--disable-quic"] });
}
