import type { ReactNode } from "react";
import type { Me } from "../api/shapes.ts";
import { useSession } from "../session/member.ts";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";

export const passkeysWorkHere = ({ passkeyOrigin }: Me): boolean => passkeyOrigin === location.origin;

export function ContinueWithPasskey(): ReactNode {
  const { passkeyOrigin } = useSession().me;
  return (
    <Notice tone="info" title="Passkeys do not work at an IP address">
      <p>
        <a href={passkeyOrigin + location.pathname}>
          Continue at <Text>{new URL(passkeyOrigin).host}</Text>
        </a>{" "}
        to use one.
      </p>
    </Notice>
  );
}
