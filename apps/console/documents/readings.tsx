import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import type { Version } from "../api/shapes.ts";
import { AUTHORS, isAmong, useSession } from "../session/member.ts";
import { Ask } from "../ui/dialog.tsx";
import { Select } from "../ui/field.tsx";
import { Notice } from "../ui/notice.tsx";

/** Says that an earlier reader made a version's text, and lets an author have it read again. */
export function ReadAgain({ slug, shown: { version, canReadAgain } }: { slug: string; shown: Version }): ReactNode {
  const { me } = useSession();
  if (!canReadAgain) return null;
  return (
    <Notice tone="info" title="An earlier release read this file">
      <p>
        Its text may lack numbers, crossed-out marks or words that the file shows. An author can have it read again.
      </p>
      {isAmong(me, AUTHORS) && (
        <Ask
          label="Read again"
          title={`Read version ${version} again?`}
          submit="Read again"
          send={() => api.call("POST /documents/:slug/readings", { params: { slug }, query: { version } })}
        >
          <p>
            The file, its earlier text and filed packs stay as they are. If it reads differently, open requests that
            rest on the earlier text become void.
          </p>
        </Ask>
      )}
    </Notice>
  );
}

interface ChoiceProps {
  last: number;
  chosen: number;
  choose(reading: number): void;
}

export function ReadingChoice({ last, chosen, choose }: ChoiceProps): ReactNode {
  if (last === 1) return null;
  return (
    <div className="search">
      <Select label="Reading" value={chosen} onChange={({ target }) => choose(Number(target.value))}>
        {Array.from({ length: last }, (_, at) => last - at).map((reading) => (
          <option key={reading} value={reading}>
            Reading {reading}, {reading === last ? "which hosts get" : "replaced"}
          </option>
        ))}
      </Select>
    </div>
  );
}
