import type { ReactNode } from "react";
import type { Validated } from "#api";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { Code, Text } from "../ui/text.tsx";
import { count } from "../ui/time.tsx";
import { LookUp } from "./look-up.tsx";
import { SourceDiagram } from "./source.tsx";
import { Value } from "./value.tsx";

interface VerdictProps {
  checked: Validated & { source: string };
  onLine(line: number): void;
}

export function Verdict({ checked: { source, valid, problems, previews }, onLine }: VerdictProps): ReactNode {
  return (
    <>
      <Notice
        tone={valid ? "good" : "warning"}
        title={valid ? "It is valid" : `It cannot be committed: ${count(problems.length, "problem")}`}
        announce
      />
      {valid ? (
        <SourceDiagram source={source} />
      ) : (
        <ul className="run-steps" aria-label="Problems">
          {problems.map(({ rule, path, line, message, suggestion }) => (
            <li key={`${path} ${message}`}>
              <div className="badges">
                {line ? <Button onClick={() => onLine(line)}>Line {line}</Button> : null}
                <strong>
                  <Text>{rule}</Text>
                </strong>
                <Code>{path}</Code>
              </div>
              <p>
                <Text>{message}</Text>
              </p>
              <LookUp suggestion={suggestion} />
            </li>
          ))}
        </ul>
      )}
      {previews.map(({ path, output }) => (
        <details key={path}>
          <summary>
            <span>
              Preview of <Code>{path}</Code>
            </span>
          </summary>
          <Value name="preview" value={output} />
        </details>
      ))}
    </>
  );
}
