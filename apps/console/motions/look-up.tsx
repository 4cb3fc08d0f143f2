import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { api } from "../api/client.ts";
import { Json } from "../ui/json.tsx";
import { Loaded } from "../ui/states.tsx";
import { Text } from "../ui/text.tsx";

interface Reference {
  title: string;
  read(): Promise<unknown>;
}

const run = (name: string, body: Record<string, string>): Promise<unknown> =>
  api.call("POST /commands/:name", { params: { name }, body });

/** A problem's suggestion is a line for the command line. This reads what that line would print. */
function referenceFor(suggestion: string): Reference {
  const [, verb, name = "", , uri = ""] = suggestion.split(" ");
  if (verb === "describe") {
    return {
      title: `What ${name} takes and gives`,
      async read() {
        const { description, inputSchema, outputSchema } = await api.call("GET /commands/:name", { params: { name } });
        return { description, takes: inputSchema.properties, gives: outputSchema.properties };
      },
    };
  }
  if (name === "read_resource") return { title: "How a motion is written", read: () => run(name, { uri }) };
  if (name === "find_resources") return { title: "The resources that you may read", read: () => run(name, {}) };
  return { title: "The fields that the service describes", read: () => run(name, {}) };
}

export function LookUp({ suggestion }: { suggestion: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const { title, read } = referenceFor(suggestion);
  const found = useQuery({ queryKey: ["look up", suggestion], queryFn: read, enabled: isOpen });
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Text>{title}</Text>
      </summary>
      {isOpen && (
        <Loaded query={found} noun="it">
          {(value) => <Json value={value} />}
        </Loaded>
      )}
    </details>
  );
}
