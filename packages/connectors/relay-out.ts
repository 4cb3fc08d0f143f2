import { randomUUID } from "node:crypto";
import { CONNECTOR_CLAIM_SECONDS, CONNECTOR_HEARTBEAT_SECONDS, CONNECTOR_SILENCE_SECONDS } from "#core";
import { type AnswerFrame, type Carrier, isLast, type LinkRequest } from "./exchange.ts";
import { type Mailbox, PerhapsPosted } from "./mailbox.ts";
import { isLinked, recordUnreachable } from "./presence.ts";
import type { FromLink, ToLink } from "./relay-messages.ts";

const ignore = (): void => {};

interface Exchange {
  id: number;
  hear(frame: AnswerFrame): void;
  /** The id of its request's row. */
  row: string;
  posting: Promise<void>;
  /** When that had ended. */
  postedAt: number;
  isTaken: boolean;
}

/** Carries this replica's exchanges to a link that another replica has. */
export class RelayOut implements Carrier {
  readonly #address = randomUUID();
  readonly #open = new Map<number, Exchange>();
  readonly #stopListening: () => void;
  #timer: NodeJS.Timeout;
  #lastId = 0;
  #series: string | undefined;
  #received = 0;
  #seconds = 0;
  #silentSeconds = 0;
  #idleSeconds = 0;
  #closing: Promise<void> | undefined;

  /** After `retired` it must be given no more exchanges. */
  constructor(
    private readonly link: string,
    private readonly mailbox: Mailbox,
    private readonly retired: () => void,
  ) {
    this.#stopListening = mailbox.listen<FromLink>(this.#address, (message) => this.#take(message));
    this.#timer = this.#tendSoon();
  }

  open(request: LinkRequest, hear: Exchange["hear"]): () => void {
    const [id, row] = [++this.#lastId, randomUUID()];
    const posting = this.#post({ from: this.#address, type: "request", id, request }, row)
      .catch((error: unknown) => {
        // A request is never posted again. One that may be there is settled as any other is.
        if (!(error instanceof PerhapsPosted))
          this.#pass({ type: "refused", id, reason: "The call could not be relayed to it. Try again." });
      })
      .then(() => {
        exchange.postedAt = Date.now();
      });
    const exchange: Exchange = { id, hear, row, posting, postedAt: Infinity, isTaken: false };
    this.#open.set(id, exchange);
    this.#idleSeconds = 0;
    return () => {
      if (this.#open.delete(id)) posting.then(() => this.#hangUp(exchange)).catch(ignore);
    };
  }

  /** Ends each exchange: as not sent if its request can still be withdrawn, and otherwise as cut off. */
  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    this.retired();
    clearTimeout(this.#timer);
    await Promise.all([...this.#open.values()].map(({ posting }) => posting));
    await this.#withdraw([...this.#open.values()].filter(({ isTaken }) => !isTaken)).catch(ignore);
    await this.mailbox.collect();
    this.#stopListening();
    if (this.#open.size === 0) return;
    for (const id of this.#open.keys()) this.#pass({ type: "end", id, cut: true });
    await this.#check().catch(ignore);
  }

  async #hangUp({ id, row, isTaken }: Exchange): Promise<void> {
    if (isTaken || (await this.mailbox.withdraw(this.link, [row])).length === 0)
      await this.#post({ from: this.#address, type: "abort", id });
  }

  #post(message: ToLink, row?: string): Promise<void> {
    return this.mailbox.post(this.link, message, row);
  }

  #take({ series, number, frames }: FromLink): void {
    this.#series ??= series;
    if (series === this.#series && number < this.#received) return;
    // After a gap no answer can be trusted to be whole.
    if (series !== this.#series || number > this.#received) return void this.close();
    this.#received += 1;
    this.#silentSeconds = 0;
    for (const frame of frames) this.#pass(frame);
  }

  #pass(frame: AnswerFrame): void {
    const exchange = this.#open.get(frame.id);
    if (!exchange) return;
    exchange.isTaken = true;
    if (isLast(frame)) this.#open.delete(frame.id);
    exchange.hear(frame);
  }

  async #withdraw(exchanges: Exchange[]): Promise<void> {
    if (exchanges.length === 0) return;
    const rows = exchanges.map(({ row }) => row);
    const withdrawn = new Set(await this.mailbox.withdraw(this.link, rows));
    if (withdrawn.size > 0) await this.mailbox.write((tx) => recordUnreachable(tx, this.link)).catch(ignore);
    for (const exchange of exchanges) {
      exchange.isTaken = true;
      if (withdrawn.has(exchange.row)) this.#pass({ type: "missed", id: exchange.id });
    }
  }

  #check(): Promise<void> {
    const open = [...this.#open.values()];
    const taken = open.filter(({ isTaken }) => isTaken).map(({ id }) => id);
    return this.#post({
      from: this.#address,
      type: "check",
      lastId: this.#lastId,
      open: [...this.#open.keys()],
      taken,
    });
  }

  #tendSoon(): NodeJS.Timeout {
    const tend = async (): Promise<void> => {
      await this.#tend().catch(ignore);
      if (!this.#closing) this.#timer = this.#tendSoon();
    };
    return setTimeout(tend, 1_000).unref();
  }

  async #tend(): Promise<void> {
    if (this.#open.size === 0) return ++this.#idleSeconds > CONNECTOR_HEARTBEAT_SECONDS ? this.close() : undefined;
    if (!(await this.mailbox.write((tx) => isLinked(tx, this.link)))) return this.close();
    const due = Date.now() - CONNECTOR_CLAIM_SECONDS * 1000;
    await this.#withdraw([...this.#open.values()].filter(({ isTaken, postedAt }) => !isTaken && postedAt < due));
    if (++this.#seconds % CONNECTOR_HEARTBEAT_SECONDS === 0) await this.#check();
    if (this.mailbox.isWorking && ++this.#silentSeconds > CONNECTOR_SILENCE_SECONDS) await this.close();
  }
}
