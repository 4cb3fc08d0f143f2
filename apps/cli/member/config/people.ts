import type { Api } from "../api.ts";

/** The file names people by email, so that it can be read, and applied to another tenant. */
export class People {
  private constructor(private readonly members: { id: string; email: string }[]) {}

  static async load(api: Api): Promise<People> {
    return new People(await api.list("GET /members"));
  }

  /** A member who has left stays as an id: to drop a rule's last person would let every reviewer approve. */
  emails(ids: string[]): string[] {
    return ids.map((id) => this.members.find((member) => member.id === id)?.email ?? id).sort();
  }

  ids(
    emails: string[],
    path: PropertyKey[],
    fault: (path: PropertyKey[], message: string) => void,
    held: string[] = [],
  ): string[] {
    const ids = emails.flatMap((email, index) => {
      const id = this.members.find((member) => member.email.toLowerCase() === email.toLowerCase())?.id;
      if (id ?? held.includes(email)) return id ?? email;
      fault([...path, index], `${email} is not a member. Invite them first`);
      return [];
    });
    return [...new Set(ids)].sort();
  }
}
