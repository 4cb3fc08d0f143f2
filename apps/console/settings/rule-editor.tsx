import type { ReactNode } from "react";
import { type Group, NEVER_SELF_CONFIRMED, Rule } from "#api";
import { MAX_APPROVAL_SECONDS, MAX_QUORUM } from "#core";
import { api } from "../api/client.ts";
import type { Member } from "../api/shapes.ts";
import { AskToEdit, ONLY_IF_NEW, sourceAt } from "../saving/editor.tsx";
import { FieldError } from "../saving/faults.ts";
import { useTyped } from "../saving/form-state.ts";
import { Ask } from "../ui/dialog.tsx";
import { Check, Choices, Input, Select } from "../ui/field.tsx";
import { listIn, textIn } from "../ui/form.tsx";
import { PeopleChoices } from "./people.tsx";

const UNITS = { days: 86_400, hours: 3_600, minutes: 60 };

const mayRunOnApproval = (name: string): boolean => name !== "dual_control";
/** Under the others the requester never approves, whatever the rule says. */
const mayBeOwnApprover = (name: string): boolean => !["file_compliance_pack", "dual_control"].includes(name);

/** Whom a rule can name. */
export interface Approvers {
  members: Member[];
  groups: Group[];
}

function ruleIn(form: FormData, name: string, stored: Rule): Rule {
  const approvers = { people: listIn(form, "people"), groups: listIn(form, "groups") };
  if (form.get("who") === "named" && approvers.people.length + approvers.groups.length === 0) {
    throw new FieldError("approvers", "Choose at least one person or group, or let any reviewer approve.");
  }
  return {
    approvers,
    quorum: Number(form.get("quorum")),
    expiresInSeconds: Math.round(Number(form.get("expiry")) * Number(form.get("unit"))),
    requesterMayApprove: mayBeOwnApprover(name) ? form.has("requesterMayApprove") : stored.requesterMayApprove,
    ...(form.has("selfConfirm") && { selfConfirm: true }),
    requirePasskey: form.has("requirePasskey"),
    runOnApproval: mayRunOnApproval(name) ? form.has("runOnApproval") : stored.runOnApproval,
  };
}

function ApproverFields({ chosen, members, groups }: Approvers & { chosen: Rule["approvers"] }): ReactNode {
  const who = chosen.people.length + chosen.groups.length > 0 ? "named" : "any";
  const groupNames = [...new Set([...groups.map(({ name }) => name), ...chosen.groups])];
  return (
    <>
      <Select label="Who may approve" name="who" defaultValue={who}>
        <option value="any">Any reviewer</option>
        <option value="named">Only these people and teams</option>
      </Select>
      {useTyped("who", who) === "named" && (
        <Choices legend="People and teams" path="approvers">
          <PeopleChoices members={members} chosen={chosen.people} />
          {groupNames.map((name) => (
            <Check
              key={name}
              label={name}
              hint="A group"
              name="groups"
              value={name}
              defaultChecked={chosen.groups.includes(name)}
            />
          ))}
        </Choices>
      )}
    </>
  );
}

function RuleFields({ name, rule, ...approvers }: Approvers & { name: string; rule: Rule }): ReactNode {
  const unit = Object.values(UNITS).find((seconds) => rule.expiresInSeconds % seconds === 0) ?? UNITS.minutes;
  const typedUnit = Number(useTyped("unit", String(unit)));
  return (
    <>
      <ApproverFields chosen={rule.approvers} {...approvers} />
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
          path="expiresInSeconds"
          type="number"
          min={1}
          max={MAX_APPROVAL_SECONDS / typedUnit}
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
      {mayRunOnApproval(name) && (
        <Check
          label="Run on approval"
          hint="The requester need not come back to run it."
          name="runOnApproval"
          defaultChecked={rule.runOnApproval}
        />
      )}
      {mayBeOwnApprover(name) && (
        <Check label="Let the requester approve" name="requesterMayApprove" defaultChecked={rule.requesterMayApprove} />
      )}
      {!NEVER_SELF_CONFIRMED.includes(name) && (
        <Check
          label="Let requesters confirm their own calls"
          hint="They need no reviewer role. It takes a fresh sign-in, and counts as one approval."
          name="selfConfirm"
          defaultChecked={rule.selfConfirm}
        />
      )}
    </>
  );
}

export function EditRule({ name, title, ...approvers }: Approvers & { name: string; title: string }): ReactNode {
  return (
    <AskToEdit
      label="Edit the rule"
      about={title}
      formName={`rule ${name}`}
      title={title}
      submit="Save the rule"
      source={sourceAt("GET /rules/:name", { params: { name } })}
      save={async (form, { stored, headers }) =>
        api.call("PUT /rules/:name", { params: { name }, body: ruleIn(form, name, stored), headers })
      }
    >
      {(rule) => <RuleFields name={name} rule={rule} {...approvers} />}
    </AskToEdit>
  );
}

export function NewRule(approvers: Approvers): ReactNode {
  const rule = Rule.parse({});
  function add(form: FormData): Promise<unknown> {
    const name = textIn(form, "name");
    return api.call("PUT /rules/:name", { params: { name }, body: ruleIn(form, name, rule), headers: ONLY_IF_NEW });
  }
  return (
    <Ask
      label="Add a rule for several commands"
      title="A rule for several commands"
      submit="Save the rule"
      send={async (form) => add(form)}
    >
      <Input
        label="Pattern"
        hint="Such as files_write_*, or provider:files for that provider's default."
        name="name"
        pattern=".*\*.*|provider:.+"
        required
      />
      <RuleFields name="*" rule={rule} {...approvers} />
    </Ask>
  );
}
