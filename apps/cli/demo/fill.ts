/** Fills `{{organisation}}` and dates such as `{{today+30}}`, so that the samples are current when the demo first starts. */
export function fillSample(sample: string, organisation: string): string {
  return sample
    .replaceAll("{{organisation}}", organisation)
    .replace(/\{\{today([+-]\d+)?\}\}/g, (_, days = "0") =>
      new Date(Date.now() + days * 86_400_000).toISOString().slice(0, 10),
    );
}
