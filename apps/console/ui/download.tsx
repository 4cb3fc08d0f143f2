import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Text } from "./text.tsx";

/** Long enough for any browser to have begun saving. */
const KEEP_MS = 60_000;

interface DownloadProps {
  filename: string;
  /** Fetches the content, because a plain link could not send the token to the API. */
  from(): Promise<Response | BlobPart>;
  kind?: "primary" | "plain";
  children: ReactNode;
}

async function save({ filename, from }: Pick<DownloadProps, "filename" | "from">): Promise<void> {
  const given = await from();
  const content = given instanceof Response ? await given.blob() : given;
  // A neutral type, because under its own an uploaded HTML file would run as a page of this origin.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_MS);
}

export function Download({ kind, children, ...file }: DownloadProps): ReactNode {
  const saving = useMutation({ mutationFn: save });
  return (
    <>
      <Button kind={kind} icon="download" busy={saving.isPending} onClick={() => saving.mutate(file)}>
        {children}
      </Button>
      {saving.error && (
        <p className="field-error" role="alert">
          <Text>{saving.error.message}</Text>
        </p>
      )}
    </>
  );
}
