import type { Credential, KeyDemand } from "#api";

type Key = KeyDemand["ways"][number][number];

function sentBy(credential: Credential | null): Key[] {
  if (!credential) return [];
  if (credential.type === "keys") return credential.keys;
  return [{ in: "header", name: credential.type === "header" ? credential.name : "Authorization" }];
}

/** A cookie's name is inside the secret, so any `Cookie` header counts for it. */
const idOf = ({ in: place, name }: Key): string =>
  place === "query" ? `query ${name}` : `header ${place === "cookie" ? "cookie" : name.toLowerCase()}`;

const inWords = ({ in: place, name }: Key): string => `the ${place === "query" ? "query parameter" : place} ${name}`;

/** A sentence for each demand of a description that this credential does not meet. */
export function missingKeyWarnings(demands: KeyDemand[], credential: Credential | null): string[] {
  const sent = new Set(sentBy(credential).map(idOf));
  const lack = credential ? "The stored credential does not send that" : "No credential is stored";
  return demands
    .filter(({ ways }) => !ways.some((way) => way.every((key) => sent.has(idOf(key)))))
    .map(({ operations, ways }) => {
      const wanted = [...new Set(ways.map((way) => way.map(inWords).join(" and ")))].join(", or ");
      const some = operations === 1 ? "1 operation" : `${operations} operations`;
      return `For ${some}, the description demands ${wanted}. ${lack}, so the service may refuse such calls.`;
    });
}
