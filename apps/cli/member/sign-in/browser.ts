import open from "open";
import { tell } from "../terminal/print.ts";

export function sendToBrowser(url: URL, purpose: string, launch: boolean): void {
  tell(`${purpose}\n\n  ${url.href}\n`);
  tell(
    "If your browser is on another machine, its last page will not load. Paste that page's URL here within a minute.",
  );
  if (!launch) return;
  const name = process.env.BROWSER;
  open(url.href, name ? { app: { name } } : {}).catch(() =>
    tell("No browser could be started. Open the URL yourself."),
  );
}
