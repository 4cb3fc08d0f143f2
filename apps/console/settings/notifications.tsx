import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { keepFresh, queryOf } from "../api/queries.ts";
import { Loaded } from "../ui/states.tsx";
import { Channels } from "./channels.tsx";
import { Mail } from "./mail.tsx";

export function Notifications(): ReactNode {
  const query = useQuery({ ...queryOf("GET /notifications"), refetchInterval: keepFresh });
  return (
    <Loaded query={query} noun="the notification settings">
      {({ email, mail, channels }) => (
        <>
          <Mail mail={mail} />
          <Channels channels={channels} hasMail={email} />
        </>
      )}
    </Loaded>
  );
}
