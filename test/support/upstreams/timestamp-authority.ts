import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const EXTENSIONS = `
[ca]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
[last_ca]
basicConstraints = critical, CA:true, pathlen:0
[not_ca]
basicConstraints = critical, CA:false
[lists_only]
basicConstraints = critical, CA:true
keyUsage = critical, cRLSign
[enciphers]
extendedKeyUsage = critical, timeStamping
keyUsage = keyAgreement
[puzzling]
extendedKeyUsage = critical, timeStamping
1.2.3.4.5 = critical, ASN1:NULL
[stamps]
extendedKeyUsage = critical, timeStamping
[lax]
extendedKeyUsage = timeStamping
[more]
extendedKeyUsage = critical, timeStamping, serverAuth
`;
const KEYS = { ec: ["ec", "-pkeyopt", "ec_paramgen_curve:P-384"], rsa: ["rsa:2048"] };

/** Certificates and timestamp authorities, all made and run by `openssl`. Each is known by its name. */
export function openAuthorities() {
  const folder = mkdtempSync(join(tmpdir(), "countersign-timestamps-"));
  const openssl = async (...args: string[]) =>
    (await promisify(execFile)("openssl", args, { cwd: folder, encoding: "buffer" })).stdout;
  function saved(content: string | Uint8Array): string {
    const name = randomUUID();
    writeFileSync(join(folder, name), content);
    return name;
  }
  const pathOf = (name: string) => join(folder, `${name}.pem`);
  const pem = (name: string) => readFileSync(pathOf(name), "utf8");
  const config = saved(`[req]\ndistinguished_name = name\n[name]\n${EXTENSIONS}`);
  return {
    openssl,
    saved,
    pem,
    pathOf,
    close: () => rmSync(folder, { recursive: true }),
    certify: (name: string, kind: string, { by = "", key = "ec", days = 30, subject = name, flags = [] } = {}) =>
      openssl(
        ...["req", "-x509", "-config", config, "-extensions", kind, "-subj", `/CN=${subject}`, "-days", `${days}`],
        ...["-newkey", ...KEYS[key], "-nodes", "-keyout", `${name}.key`, "-out", `${name}.pem`],
        ...(by ? ["-CA", `${by}.pem`, "-CAkey", `${by}.key`] : []),
        ...flags,
      ),
    reply(name: string, query: Uint8Array, { chain = [], digests = "sha256", certId = "sha256" } = {}) {
      const settings = `[tsa]\ndefault_tsa = own\n[own]\nserial = ${saved("01")}\ndefault_policy = 1.2.3.4
        signer_digest = sha256\ndigests = ${digests}\ness_cert_id_alg = ${certId}\naccuracy = secs:1
        ordering = yes\nclock_precision_digits = 3\n`;
      return openssl(
        ...["ts", "-reply", "-config", saved(settings), "-queryfile", saved(query)],
        ...["-signer", `${name}.pem`, "-inkey", `${name}.key`],
        ...(chain.length > 0 ? ["-chain", saved(chain.map(pem).join(""))] : []),
      );
    },
    /** The verdict of `openssl ts -verify`. */
    accepts: (response: Uint8Array, file: Uint8Array | string, root: string) =>
      openssl("ts", "-verify", "-data", saved(file), "-in", saved(response), "-CAfile", `${root}.pem`).then(
        () => true,
        () => false,
      ),
  };
}
