/** A statement or a fragment of one. Values only ever travel as parameters. */
export class Sql {
  constructor(
    private readonly strings: readonly string[],
    private readonly values: readonly unknown[],
  ) {}

  compile(values: unknown[] = []): { text: string; values: unknown[] } {
    let text = this.strings[0] ?? "";
    this.values.forEach((value, index) => {
      text += value instanceof Sql ? value.compile(values).text : `$${values.push(value)}`;
      text += this.strings[index + 1];
    });
    return { text, values };
  }
}

export function sql(strings: TemplateStringsArray, ...values: unknown[]): Sql {
  return new Sql(strings, values);
}

/** A quoted SQL identifier. Several names are joined with dots. */
export function identifier(...names: string[]): Sql {
  return new Sql([names.map((name) => `"${name.replaceAll('"', '""')}"`).join(".")], []);
}

export const NOTHING: Sql = sql``;
