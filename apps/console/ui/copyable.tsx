import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Verbatim } from "./text.tsx";

export function Copyable({ name, children }: { name: string; children: string }): ReactNode {
  const copy = useMutation({ mutationFn: () => navigator.clipboard.writeText(children) });
  const label = copy.isSuccess ? "Copied" : copy.isError ? "Select it and copy" : "Copy";
  return (
    <div className="copyable">
      <Verbatim>{children}</Verbatim>
      <Button
        icon={copy.isSuccess ? "check" : "copy"}
        aria-label={`${label}: ${name}`}
        aria-live="polite"
        onClick={() => copy.mutate()}
        onBlur={copy.reset}
      >
        {label}
      </Button>
    </div>
  );
}
