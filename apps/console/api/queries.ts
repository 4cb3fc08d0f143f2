import {
  focusManager,
  type InfiniteData,
  QueryClient,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import type { Input, Inputs, Item, ListRoute, Output, ReadRoute } from "#api";
import type { Page } from "#core";
import { currentToken } from "../session/tokens.ts";
import { api } from "./client.ts";
import { ApiError, isGone } from "./error.ts";

const PAGE_ITEMS = 25;
const REFRESH_MS = 15_000;

// A background refresh must not redirect the reader to the sign-in page.
export const signedIn = (): boolean => currentToken() !== undefined;

// A hidden tab's refreshes are paused, and would resume on return although the token had ended meanwhile.
document.addEventListener("visibilitychange", () => focusManager.setFocused(signedIn() ? undefined : false));

export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      retry: (failures, error) => failures < 2 && error instanceof ApiError && error.isRetryable,
      refetchOnWindowFocus: signedIn,
      refetchOnReconnect: signedIn,
      networkMode: "always",
    },
    // By default a change made offline is held and sent later, when its author may have gone.
    mutations: { networkMode: "always" },
  },
});

/** A `refetchInterval` for what other people change. It stops before the token ends. */
export function keepFresh(): number | false {
  return (currentToken()?.expiresAt ?? 0) - Date.now() > 2 * REFRESH_MS && REFRESH_MS;
}

export type Paged<T> = UseInfiniteQueryResult<T[]>;

/** Any list of the API, a page at a time. `keep` is for a filter that the API lacks. */
export function usePaged<R extends ListRoute>(
  route: R,
  input?: Input<R>,
  keep?: (item: Item<R>) => boolean,
): Paged<Item<R>> {
  async function pageFrom(cursor: string | undefined): Promise<Page<Item<R>>> {
    const { items, nextCursor } = await api.page(route, input, { limit: PAGE_ITEMS, cursor });
    const kept = keep ? items.filter(keep) : items;
    return kept.length === 0 && nextCursor ? pageFrom(nextCursor) : { items: kept, nextCursor };
  }
  return useInfiniteQuery({
    queryKey: [route, input, "paged", keep?.name],
    queryFn: ({ pageParam }) => pageFrom(pageParam || undefined),
    initialPageParam: "",
    getNextPageParam: (page) => page.nextCursor,
    select: ({ pages }: InfiniteData<Page<Item<R>>>) => pages.flatMap((page) => page.items),
    refetchInterval: keepFresh,
  });
}

/** The options of `useQuery` that read one route. */
export function queryOf<R extends ReadRoute>(
  route: R,
  ...input: Inputs<R>
): { queryKey: unknown[]; queryFn(): Promise<Output<R>> } {
  return { queryKey: [route, ...input], queryFn: () => api.call(route, ...input) };
}

/** The copy from an earlier read is dropped once the thing is gone. */
export function useResource<R extends ReadRoute>(route: R, ...input: Inputs<R>): UseQueryResult<Output<R>> {
  const query = useQuery(queryOf(route, ...input));
  return isGone(query.error) ? ({ ...query, data: undefined } as typeof query) : query;
}

/** For what never changes once it is stored, such as a draft or a version. */
export function useUnchanging<R extends ReadRoute>(route: R, ...input: Inputs<R>): UseQueryResult<Output<R>> {
  return useQuery({ ...queryOf(route, ...input), staleTime: Infinity });
}

/** The whole of a short list, for choosing from and for looking names up in. */
export function useAll<R extends ListRoute>(route: R, ...input: Inputs<R>): UseQueryResult<Item<R>[]> {
  return useQuery({ queryKey: [route, ...input, "all"], queryFn: () => api.list(route, ...input) });
}

export type Change<Result, Given = void> = UseMutationResult<Result, Error, Given>;

/** One change can void requests and break rules, so the page is read again, and no other page's data is kept. */
function readAgain(): Promise<void> {
  queries.removeQueries({ type: "inactive" });
  return queries.invalidateQueries();
}

export function useChange<Result, Given = void>(work: (given: Given) => Promise<Result>): Change<Result, Given> {
  return useMutation({ mutationFn: work, onSettled: readAgain });
}
