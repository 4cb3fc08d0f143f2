import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useUnchanging } from "../api/queries.ts";
import type { WholeMotion } from "../api/shapes.ts";
import { Difference } from "../documents/diff.tsx";
import { useSession } from "../session/member.ts";
import { Card, Fact } from "../ui/card.tsx";
import { Select } from "../ui/field.tsx";
import { Loaded } from "../ui/states.tsx";
import { Code, Text } from "../ui/text.tsx";
import { Moment } from "../ui/time.tsx";
import { Diagram } from "./diagram.tsx";
import type { MotionVersion } from "./shapes.ts";
import { linesOf } from "./source.tsx";
import { TurnOn } from "./turn-on.tsx";
import { Listing } from "./value.tsx";

export const useVersion = (name: string, version: number): UseQueryResult<MotionVersion> =>
  useUnchanging("GET /motions/:name/versions/:version", { params: { name, version } }) as UseQueryResult<MotionVersion>;

function Changes({ name, version, source }: { name: string } & MotionVersion): ReactNode {
  return (
    <div className="part">
      <h3>Changes since version {version - 1}</h3>
      <Loaded query={useVersion(name, version - 1)} noun="the differences">
        {(before) =>
          before.source === source ? (
            <p className="aside">The text is the same. Its author, or a command's definition, differs.</p>
          ) : (
            <Difference before={linesOf(before.source)} after={linesOf(source)} />
          )
        }
      </Loaded>
    </div>
  );
}

export function Versions({ name, state, activeVersion, latestVersion, versions }: WholeMotion): ReactNode {
  const { me } = useSession();
  const inUse = state === "off" ? null : activeVersion;
  const [chosen, choose] = useState(latestVersion);
  return (
    <Card title="Definition">
      <div className="search">
        <Select label="Version" value={chosen} onChange={({ target }) => choose(Number(target.value))}>
          {versions.map(({ version }) => (
            <option key={version} value={version}>
              Version {version}
              {version === inUse && ` (${state})`}
            </option>
          ))}
        </Select>
      </div>
      <Loaded query={useVersion(name, chosen)} noun="the version">
        {(shown) => (
          <>
            <TurnOn
              key={chosen}
              name={name}
              version={chosen}
              mayAsk={shown.author.id === me.id && !(state === "on" && chosen === inUse)}
            />
            {shown.definition.description && (
              <p>
                <Text>{shown.definition.description}</Text>
              </p>
            )}
            <dl className="facts">
              <Fact name="Committed by">
                <Text>{shown.author.name}</Text>
              </Fact>
              <Fact name="Committed on">
                <Moment at={shown.createdAt} />
              </Fact>
              <Fact name="Digest">
                <Code>{shown.digest}</Code>
              </Fact>
            </dl>
            <div className="pair">
              <Diagram definition={shown.definition} />
              <Listing>{linesOf(shown.source)}</Listing>
            </div>
            {chosen > 1 && <Changes name={name} {...shown} />}
          </>
        )}
      </Loaded>
    </Card>
  );
}
