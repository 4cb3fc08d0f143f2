import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ApiError, isGone } from "../api/error.ts";
import type { Paged } from "../api/queries.ts";
import { Button } from "./button.tsx";
import { Icon, type IconName } from "./icon.tsx";
import { Text } from "./text.tsx";

export function Loading({ children }: { children: string }): ReactNode {
  return (
    <div className="state" role="status">
      <span className="spinner" />
      <p>{children}</p>
    </div>
  );
}

export function Empty({ icon, title, children }: { icon: IconName; title: string; children: ReactNode }): ReactNode {
  return (
    <div className="state">
      <Icon name={icon} />
      <p className="state-title">{title}</p>
      <p>{children}</p>
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry(): void }): ReactNode {
  const signedOut = error instanceof ApiError && error.status === 401;
  return (
    <div className="state" role="alert">
      <Icon name="alert" />
      <p className="state-title">{signedOut ? "You are no longer signed in" : "This could not be loaded"}</p>
      <p>
        <Text>{error.message}</Text>
      </p>
      <Button onClick={() => (signedOut ? location.reload() : retry())}>
        {signedOut ? "Sign in again" : "Try again"}
      </Button>
    </div>
  );
}

interface LoadedProps<T> {
  query: UseQueryResult<T>;
  noun: string;
  /** Shown with the spinner or the failure. */
  instead?: ReactNode;
  children(data: T): ReactNode;
}

export function Loaded<T>({ query, noun, instead, children }: LoadedProps<T>): ReactNode {
  if (query.data !== undefined && !isGone(query.error)) return children(query.data);
  return (
    <>
      {query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading>{`Loading ${noun}…`}</Loading>}
      {instead}
    </>
  );
}

interface PagedListProps<T> {
  list: Paged<T>;
  /** What is listed, in the plural. */
  noun: string;
  empty: ReactNode;
  children(items: T[]): ReactNode;
}

/** A list in each of its states: loading, failed, empty, and with more to fetch. */
export function PagedList<T>({ list, noun, empty, children }: PagedListProps<T>): ReactNode {
  const failure = list.error && <Failure error={list.error} retry={list.refetch} />;
  if (!list.data || isGone(list.error)) return failure ?? <Loading>{`Loading ${noun}…`}</Loading>;
  return (
    <>
      {list.data.length > 0 ? children(list.data) : empty}
      {failure}
      {list.hasNextPage && (
        <div className="more">
          <Button busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
            Show more {noun}
          </Button>
        </div>
      )}
    </>
  );
}
