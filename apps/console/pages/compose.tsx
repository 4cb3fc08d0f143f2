import { useParams } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { useResource } from "../api/queries.ts";
import type { Motion } from "../api/shapes.ts";
import { Editor } from "../motions/editor.tsx";
import { KitNotice } from "../motions/kit.tsx";
import { useVersion } from "../motions/versions.tsx";
import { AUTHORS } from "../session/member.ts";
import { Back } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";

export function ComposePage(): ReactNode {
  return (
    <Page title="Compose a motion" before={<Back to="motions">Motions</Back>}>
      <KitNotice />
      <OnlyFor roles={AUTHORS}>
        <Editor />
      </OnlyFor>
    </Page>
  );
}

function FromNewest({ name, latestVersion }: Motion): ReactNode {
  // The version is fixed on load, so that someone else's commit does not replace what is being typed.
  const [version] = useState(latestVersion);
  return (
    <Loaded query={useVersion(name, version)} noun="the newest version">
      {(from) => <Editor from={from} />}
    </Loaded>
  );
}

export function EditMotionPage(): ReactNode {
  const { name } = useParams({ from: "/t/$tenant/motions/$name/edit" });
  const motion = useResource("GET /motions/:name", { params: { name } });
  return (
    <Page title={`Edit ${name}`} before={<Back to={`motions/${name}`}>The motion</Back>}>
      <KitNotice />
      <OnlyFor roles={AUTHORS}>
        <Loaded query={motion} noun="the motion">
          {(found) => <FromNewest key={name} {...found} />}
        </Loaded>
      </OnlyFor>
    </Page>
  );
}
