import { useParams } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { MotionEditor } from "../motions/editor.tsx";
import { KitNotice } from "../motions/kit.tsx";
import { AUTHORS } from "../session/member.ts";
import { Back } from "../ui/go.tsx";
import { OnlyFor } from "../ui/only-for.tsx";
import { Page } from "../ui/page.tsx";

export function ComposePage(): ReactNode {
  return (
    <Page title="Compose a motion" before={<Back to="motions">Motions</Back>}>
      <KitNotice />
      <OnlyFor roles={AUTHORS}>
        <MotionEditor />
      </OnlyFor>
    </Page>
  );
}

export function EditMotionPage(): ReactNode {
  const { name } = useParams({ from: "/t/$tenant/motions/$name/edit" });
  return (
    <Page title={`Edit ${name}`} before={<Back to={`motions/${name}`}>The motion</Back>}>
      <KitNotice />
      <OnlyFor roles={AUTHORS}>
        <MotionEditor key={name} name={name} />
      </OnlyFor>
    </Page>
  );
}
