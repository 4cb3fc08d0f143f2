import { expect, it } from "vitest";
import { checkClaims, readClaims } from "./check.ts";
import { claimsIn } from "./claims.ts";

const documents = [{ slug: "risks", current: { asOf: "2026-08-14" }, reviewDue: null }];

function check(narrative, quote?, known = []) {
  const citations = quote && [{ id: "a", quote, found: true }];
  const steps = readClaims(claimsIn(narrative), citations);
  let step = steps.next();
  while (!step.done) step = steps.next();
  return checkClaims({ claims: step.value, citations }, documents, known);
}
const codes = (...given) => check(...given).map(({ code, severity }) => `${code} ${severity}`);

it.each([
  ["All 40 risks are closed.[^a]", "R-40 is open", "40"],
  ["All forty-two risks are closed.[^a]", "40 risks, 2 owners", "forty-two"],
  ["Tested on 3 March 2026.[^a]", "Tested on 2026-03-04, 3 times", "3 March 2026"],
  ["Logs are kept 365 days.[^a]", "kept ~~365~~ 90 days", "365"],
  ["Uptime was 99.9%.[^a]", "99 of 9", "99.9"],
  ["## All 40 risks are closed\n\nSo it is.[^a]", "open", "40"],
  ["| Risk | Count |\n| --- | --- |\n| High[^a] | 7 |", "High", "7"],
])("warns of the figure in %j", (narrative, quote, figure) => {
  expect(check(narrative, quote)).toEqual([
    { code: "figure_unsupported", severity: "warning", message: expect.stringContaining(`have ${figure}:`) },
  ]);
});

it.each([
  ["Tested on 4th March 2026, so in March 2026.[^a]", "2026-03-04T10:00Z"],
  ["Due on September 30, 2026.[^a]", "30/09/2026"],
  ["It cost 1,200.50 and took four hours.[^a]", "1200.5,4"],
  ["## 2. Risks\n\n1. R-12 and A.5.1 of ISO 27001 are one gap.[^a]", "gap"],
  ["In Q3 2026, 12 were open as of 14 August 2026.\n\n[^a]", "open"],
  ["See [the register](compliance://documents/risks).[^a]", "open"],
])("finds nothing in %j", (narrative, quote) => {
  expect(check(narrative, quote, ["2026-Q3", "12"])).toEqual([]);
});

it("takes a figure only from its own paragraph's quotations", () => {
  expect(codes("There are 40.[^a]\n\nAll 40 are closed.", "40 risks")).toEqual([
    "figure_unsupported warning",
    "uncited warning",
  ]);
});

it("warns of each link to no document", () => {
  const narrative = "See [the test](compliance://documents/pen-test) and [this](report.pdf).[^a]";
  expect(codes(narrative, "open")).toEqual(["uncited warning", "uncited warning"]);
});

it("blocks a mark with no citation, unless no citations were given at all", () => {
  expect(codes("So.[^a][^b]", "open")).toEqual(["citation_broken blocking"]);
  expect(codes("So.[^b]")).toEqual(["uncited warning"]);
});
