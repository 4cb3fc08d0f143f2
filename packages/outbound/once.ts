import type { Dispatcher } from "undici";

// Fetch Standard, "HTTP-network-or-cache fetch": after a 421 it sends the request again, and a 407 becomes an error.
const ACTED_ON_BY_FETCH = [407, 421];

/** Keeps `fetch` from acting on a status, by showing it a 400 instead. `hidden` is given the real one. */
export function hideStatusFromFetch(hidden: (status: number) => void): Dispatcher.DispatcherComposeInterceptor {
  return (dispatch) => (options, handler) =>
    dispatch(options, {
      onRequestStart: (...given) => handler.onRequestStart?.(...given),
      onResponseStart(controller, status, ...rest) {
        const hides = ACTED_ON_BY_FETCH.includes(status);
        if (hides) hidden(status);
        handler.onResponseStart?.(controller, hides ? 400 : status, ...rest);
      },
      onResponseData: (...given) => handler.onResponseData?.(...given),
      onResponseEnd: (...given) => handler.onResponseEnd?.(...given),
      onResponseError: (...given) => handler.onResponseError?.(...given),
    });
}
