export { parseInPieces } from "./parse.ts";
export { changeInPieces, encodeInPieces, isWithin, piecesOf } from "./pieces.ts";
export { inThread, type Order, type Parcel, parcelOf, shareThreads, TaskFailed, THREAD_SHARES } from "./pool.ts";
export { serve, unpack } from "./serve.ts";
export { TimeUp, withinTimeLimit } from "./time-limit.ts";
export { inTurn, inTurns } from "./turns.ts";
