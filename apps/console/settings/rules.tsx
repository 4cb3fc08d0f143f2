import { type ReactNode, useState } from "react";
import type { RuleState } from "#api";
import { holdsWords } from "#core";
import { api } from "../api/client.ts";
import { useAll } from "../api/queries.ts";
import { Button } from "../ui/button.tsx";
import { Card, Fact } from "../ui/card.tsx";
import { Ask } from "../ui/dialog.tsx";
import { Search } from "../ui/search.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { RuleWarnings } from "./advice.tsx";
import { useNames } from "./people.tsx";
import { EditRule, NewRule } from "./rule-editor.tsx";
import { describeRule } from "./rule-words.ts";

const FIRST_RULES = 8;

function RuleCard({ state }: { state: RuleState }): ReactNode {
  const { name, title, from, rule } = state;
  const nameOf = useNames();
  const [members, groups] = [useAll("GET /members").data, useAll("GET /groups").data];
  return (
    <Card
      title={title}
      beside={members && groups && <EditRule name={name} title={title} members={members} groups={groups} />}
    >
      <p className="aside">
        <Code>{name}</Code>
        {from && from !== name && (
          <>
            , by the rule for <Code>{from}</Code>
          </>
        )}
      </p>
      <RuleWarnings state={state} />
      <dl className="facts">
        {Object.entries(describeRule(rule, nameOf)).map(([term, words]) => (
          <Fact key={term} name={term}>
            <Text>{words}</Text>
          </Fact>
        ))}
      </dl>
      {from === name && (
        <Ask
          label="Remove the rule"
          about={title}
          title={`Remove the rule for ${name}?`}
          submit="Remove"
          danger
          send={() => api.call("DELETE /rules/:name", { params: { name } })}
        >
          <p>A pattern's rule or the provider's then applies. With neither, one reviewer approves.</p>
        </Ask>
      )}
    </Card>
  );
}

function RuleList({ states }: { states: RuleState[] }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (states.length === 0) return <p className="aside">No rule matches.</p>;
  return (
    <>
      <div className="pair">
        {states.slice(0, showsAll ? undefined : FIRST_RULES).map((state) => (
          <RuleCard key={state.name} state={state} />
        ))}
      </div>
      {!showsAll && states.length > FIRST_RULES && (
        <div className="more">
          <Button onClick={() => setShowsAll(true)}>Show more rules</Button>
        </div>
      )}
    </>
  );
}

function AddSharedRule(): ReactNode {
  const [members, groups] = [useAll("GET /members").data, useAll("GET /groups").data];
  return members && groups && <NewRule members={members} groups={groups} />;
}

export function Rules(): ReactNode {
  const [words, setWords] = useState("");
  // The answer always holds our own rules and the stored ones, whatever was asked for.
  const matches = ({ name, title }: RuleState): boolean => holdsWords(`${name} ${title}`, words);
  return (
    <>
      <Search
        label="Find a command's rule"
        hint="A command takes its own rule, else its longest pattern's, else its provider's. With none, one reviewer."
        onSearch={setWords}
      />
      <div className="actions">
        <AddSharedRule />
      </div>
      <Loaded query={useAll("GET /rules", { query: { q: words } })} noun="the rules">
        {(states) => <RuleList states={states.filter(matches)} />}
      </Loaded>
    </>
  );
}
