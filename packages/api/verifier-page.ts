/** The name of the page that verifies a bundle offline: in the build, at the gateway's root and on an auditor's disk. */
export const VERIFIER_PAGE = "countersign-verifier.html";
