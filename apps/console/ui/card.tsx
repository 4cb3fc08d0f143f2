import { type ReactNode, useId } from "react";
import { Text } from "./text.tsx";

interface CardProps {
  title: string;
  beside?: ReactNode;
  children: ReactNode;
}

export function Card({ title, beside, children }: CardProps): ReactNode {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <div className="card-head">
        <h2 id={id}>
          <Text>{title}</Text>
        </h2>
        {beside}
      </div>
      <div className="card-body">{children}</div>
    </section>
  );
}

/** One entry of a `<dl>`. */
export function Fact({ name, children }: { name: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  );
}
