export const FORMAT = `# A motion

\`\`\`yaml
name: weekly-document-check
title: Open an issue for each document that mentions an exception
trigger:
  schedule: { cron: "0 7 * * 1", timeZone: Europe/London }
steps:
  - id: found
    run: find_resources
    with: { query: exception }
  - id: documents
    filter: steps.found.resources
    where: item.uri.startsWith('compliance:')
  - id: issues
    each: steps.documents
    max: 20
    steps:
      - id: issue
        run: create_issue
        with: { title: "= 'Review ' + item.title" }
output: = size(steps.issues)
\`\`\`

A string that begins with = is CEL, and so are filter, where, map, if, each and a join's fields. Expressions read steps.ID,
trigger, item and index, and run (id, now, today, quarter, lastQuarter). addDays(run.today, 90) moves a date.
parseJson(steps.ID.content[0].text) reads JSON that a tool gives as text. Test an optional field with has(). No expression
can choose a command, a mapped field or an operator.

Each step has an id, and one of:
- run, with, and all: true to follow a read's pages.
- filter (a list), where.
- map (a list), to (what each item becomes).
- join: {left, right, on, identity?, expect: one | many}. Gives matched: [{key, left, right}], unmatchedLeft, unmatchedRight
  and ambiguous. Put the last three in the output.
- if, then, else. Gives the last output of the branch.
- each (a list), max, steps. Gives a list of last outputs.
- judge: {instructions, input, schema, maxTokens}. A model gives a value of that JSON Schema. Use it only for what an
  expression cannot decide, on as little data as will do.
- notify: {to (members' email addresses), channels (their names), message}. Tells people, in plain text.

The trigger is one of:
- manual, with trigger.input.
- schedule: {cron, timeZone}.
- change: {uri}, where a final * stands for any text, with trigger.uri.
- webhook: {}, with trigger.body.
- poll: {run, with, everySeconds, start, items, cursor}, where with reads cursor, and items reads result; with trigger.items.
`;
