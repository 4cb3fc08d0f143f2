import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import type { IntendedChange } from "#api";
import { api } from "../api/client.ts";
import { FormContext, useFormData } from "../saving/form-state.ts";
import { Notice } from "../ui/notice.tsx";
import { Text } from "../ui/text.tsx";

/** Says, before a change is made, that it would leave a rule with too few approvers. It stops nothing. */
export function Forewarning({ change }: { change: IntendedChange }): ReactNode {
  const { data } = useQuery({
    queryKey: ["/rules/check", change],
    queryFn: () => api.call("POST /rules/check", { body: change }),
  });
  return (
    <div role="status">
      {data?.warning && (
        <Notice tone="warning" title="If you go ahead">
          <p>
            <Text>{data.warning}</Text>
          </p>
        </Notice>
      )}
    </div>
  );
}

/** The same for fields of a form, as they are changed. */
export function Forewarned({
  read,
  children,
}: {
  read(form: FormData): IntendedChange;
  children: ReactNode;
}): ReactNode {
  const form = useFormData();
  const isChanged = use(FormContext)?.draft.isUnsaved;
  return (
    <>
      {children}
      {form && isChanged && <Forewarning change={read(form)} />}
    </>
  );
}
