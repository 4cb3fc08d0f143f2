import { type ReactNode, useState } from "react";
import type { Group, Rule, RuleState } from "#api";
import { MAX_QUORUM } from "#core";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Check, Input, Select } from "../ui/field.tsx";
import { listIn } from "../ui/form.tsx";
import { Card, Fact } from "../ui/page.tsx";
import { Search } from "../ui/search.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { RuleWarnings } from "./advice.tsx";
import { PeopleChoices, useNames } from "./people.tsx";
import { describeRule } from "./rule-words.ts";

const FIRST_RULES = 8;
const UNITS = { days: 86_400, hours: 3_600, minutes: 60 };
/** Under these the requester never approves, whatever the rule says. */
const ALWAYS_ANOTHER = ["file_compliance_pack", "dual_control"];

function ruleIn(form: FormData): Rule {
  return {
    approvers: { people: listIn(form, "people"), groups: listIn(form, "groups") },
    quorum: Number(form.get("quorum")),
    expiresInSeconds: Math.round(Number(form.get("expiry")) * Number(form.get("unit"))),
    requesterMayApprove: form.has("requesterMayApprove"),
    requirePasskey: form.has("requirePasskey"),
    runOnApproval: form.has("runOnApproval"),
  };
}

function RuleFields({ name, rule, groups }: RuleState & { groups: Group[] }): ReactNode {
  const unit = Object.values(UNITS).find((seconds) => rule.expiresInSeconds % seconds === 0) ?? UNITS.minutes;
  return (
    <>
      <fieldset>
        <legend>Who may approve</legend>
        <p className="aside">With nobody chosen, any reviewer may.</p>
        <PeopleChoices chosen={rule.approvers.people} />
        {groups.map((group) => (
          <Check
            key={group.name}
            label={group.name}
            hint="A group"
            name="groups"
            value={group.name}
            defaultChecked={rule.approvers.groups.includes(group.name)}
          />
        ))}
      </fieldset>
      <Input
        label="Approvals needed"
        name="quorum"
        type="number"
        min={1}
        max={MAX_QUORUM}
        required
        defaultValue={rule.quorum}
      />
      <div className="fields">
        <Input
          label="Time to decide"
          name="expiry"
          type="number"
          min={1}
          step="any"
          required
          defaultValue={rule.expiresInSeconds / unit}
        />
        <Select label="Counted in" name="unit" defaultValue={unit}>
          {Object.entries(UNITS).map(([word, seconds]) => (
            <option key={word} value={seconds}>
              {word}
            </option>
          ))}
        </Select>
      </div>
      <Check
        label="Require a passkey"
        hint="Each approval is then the reviewer's own signature."
        name="requirePasskey"
        defaultChecked={rule.requirePasskey}
      />
      {name !== "dual_control" && (
        <Check
          label="Run on approval"
          hint="The requester need not come back to run it."
          name="runOnApproval"
          defaultChecked={rule.runOnApproval}
        />
      )}
      {!ALWAYS_ANOTHER.includes(name) && (
        <Check label="Let the requester approve" name="requesterMayApprove" defaultChecked={rule.requesterMayApprove} />
      )}
    </>
  );
}

function RuleCard({ state, groups }: { state: RuleState; groups: Group[] }): ReactNode {
  const { name, title, rule } = state;
  const nameOf = useNames();
  const edit = (
    <Ask
      label="Edit the rule"
      about={title}
      title={title}
      submit="Save the rule"
      send={(form) => api.call("PUT /rules/:name", { params: { name }, body: ruleIn(form) })}
    >
      <RuleFields {...state} groups={groups} />
    </Ask>
  );
  return (
    <Card title={title} beside={edit}>
      <p className="aside">
        <Code>{name}</Code>
      </p>
      <RuleWarnings state={state} />
      <dl className="facts">
        {Object.entries(describeRule(rule, nameOf)).map(([term, words]) => (
          <Fact key={term} name={term}>
            <Text>{words}</Text>
          </Fact>
        ))}
      </dl>
    </Card>
  );
}

export function Rules(): ReactNode {
  const [words, setWords] = useState("");
  const [all, setAll] = useState(false);
  const rules = useAll("GET /rules", { query: { q: words } });
  const matches = ({ name, title }: RuleState): boolean =>
    words.split(/\s+/).every((word) => `${name} ${title}`.toLowerCase().includes(word.toLowerCase()));
  // The answer always holds our own rules and the stored ones, whatever was asked for.
  const ordered = (states: RuleState[]): RuleState[] => [
    ...states.filter(matches),
    ...states.filter((state) => !matches(state)),
  ];
  return (
    <>
      <Search
        label="Find a command's rule"
        hint="A command that has no rule of its own needs one reviewer."
        onSearch={setWords}
      />
      <Loaded query={useAll("GET /groups")} noun="the rules">
        {(groups) => (
          <Loaded query={rules} noun="the rules">
            {(states) => (
              <>
                <div className="pair">
                  {ordered(states)
                    .slice(0, all ? undefined : FIRST_RULES)
                    .map((state) => (
                      <RuleCard key={state.name} state={state} groups={groups} />
                    ))}
                </div>
                {!all && states.length > FIRST_RULES && (
                  <div className="more">
                    <Button onClick={() => setAll(true)}>Show more rules</Button>
                  </div>
                )}
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </>
  );
}
