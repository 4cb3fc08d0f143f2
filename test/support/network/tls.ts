import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A self-signed certificate for 127.0.0.1. A process trusts it when given `env`. */
export function loopbackCertificate() {
  const dir = mkdtempSync(join(tmpdir(), "countersign-tls-"));
  const [key, cert] = [join(dir, "key.pem"), join(dir, "cert.pem")];
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync(
    "openssl",
    ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-keyout", key, "-out", cert, ...subject],
    { stdio: "pipe" },
  );
  return {
    key: readFileSync(key),
    cert: readFileSync(cert),
    env: { NODE_EXTRA_CA_CERTS: cert },
    remove: () => rmSync(dir, { recursive: true }),
  };
}
