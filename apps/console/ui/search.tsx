import type { ReactNode } from "react";
import { MAX_LABEL_CHARS } from "#core";
import { Button } from "./button.tsx";
import { Input } from "./field.tsx";
import { textIn } from "./form.tsx";

interface SearchProps {
  label: string;
  hint?: string;
  onSearch(words: string): void;
}

export function Search({ label, hint, onSearch }: SearchProps): ReactNode {
  return (
    <form
      className="search"
      onSubmit={(event) => {
        event.preventDefault();
        onSearch(textIn(new FormData(event.currentTarget), "words"));
      }}
    >
      <Input label={label} hint={hint} name="words" type="search" maxLength={MAX_LABEL_CHARS} />
      <Button type="submit">Search</Button>
    </form>
  );
}
