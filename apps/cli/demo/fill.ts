/**
 * Fills `{{organisation}}` and dates. One that is past, such as `{{today-30}}`, counts from the day that the sample is as
 * of. One to come, such as `{{today+30}}`, counts from today, so that nothing is overdue when the demo first starts.
 */
export function fillSample(sample: string, organisation: string, asOf = new Date()): string {
  return sample.replaceAll("{{organisation}}", organisation).replace(/\{\{today([+-]\d+)?\}\}/g, (_, days = "0") => {
    const from = Number(days) > 0 ? Date.now() : asOf.getTime();
    return new Date(from + days * 86_400_000).toISOString().slice(0, 10);
  });
}
