import { type Json, MAX_CHECK_MS } from "#core";
import { type Parcel, serve, unpack, withinTimeLimit } from "#threads";
import { checkerOf } from "./schema-checker.ts";

// About how many bytes of memory each character of a schema takes, once it is compiled.
const COMPILED_GROWTH = 100;

const compile = (schema: Json): ReturnType<typeof checkerOf> =>
  withinTimeLimit(() => checkerOf(schema), 4 * MAX_CHECK_MS);

export default serve({
  faults({ value }: { value: unknown }, order) {
    const check = unpack(order, order.parcels.schema as Parcel, COMPILED_GROWTH, compile);
    return withinTimeLimit(() => check(value));
  },
});
