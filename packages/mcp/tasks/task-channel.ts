import { randomUUID } from "node:crypto";
import type { HostChannel, Question } from "#catalog";
import type { Json, Principal } from "#core";
import { awaitAnswer, Signals } from "../call.ts";
import type { Mailbox } from "../mailbox.ts";
import type { TaskStore } from "./store.ts";

export const answersTopic = (taskId: string): string => `task ${taskId}`;

/**
 * The way back to the host while a poll's approved call runs. The call may outlast the poll, so its questions are stored
 * with the task, where any replica finds them, and the answers come through the mailbox.
 */
export class TaskChannel extends Signals implements HostChannel {
  readonly wantsProgress = false;
  readonly #open: Record<string, Question> = {};
  #saved = Promise.resolve();

  constructor(
    readonly capabilities: HostChannel["capabilities"],
    private readonly task: { id: string; by: Principal; store: TaskStore; mailbox: Mailbox },
    /** Called when a poll would find a question. */
    private readonly onQuestion: () => void,
  ) {
    super();
  }

  /** The extension has neither progress nor log messages. */
  tell(): void {}

  async ask(questions: Record<string, Question>): Promise<Record<string, Json>> {
    const answers = Object.entries(questions).map(async ([key, question]) => [key, await this.#askOne(question)]);
    return Object.fromEntries((await Promise.all(answers)).filter(([, given]) => given));
  }

  async #askOne(question: Question): Promise<Json | undefined> {
    const { id, by, mailbox } = this.task;
    // A key must be unique in its task, and a server may use its own again in a later round.
    const key = randomUUID();
    this.#open[key] = question;
    const answer = await awaitAnswer<Json>(this.gone, (give) => {
      this.#save().then(this.onQuestion, () => give());
      return mailbox.read<Record<string, Json>>(by, answersTopic(id), (answers) => answers[key] && give(answers[key]));
    });
    delete this.#open[key];
    await this.#save().catch(() => {});
    return answer;
  }

  #save(): Promise<void> {
    const saving = this.#saved.then(() => this.task.store.setQuestions(this.task.id, { ...this.#open }));
    this.#saved = saving.catch(() => {});
    return saving;
  }
}
