const PATCH = "urn:ietf:params:scim:api:messages:2.0:PatchOp";
const CORE = "urn:ietf:params:scim:schemas:core:2.0";

/** A directory's SCIM client. */
export class Directory {
  constructor(
    readonly baseUrl: string,
    readonly token: string,
  ) {}

  /** With a new token of this admin's. Dual control must be off. */
  static async of(admin, name = "Test directory") {
    const { status, body } = await admin.api("POST", "/scim-tokens", { name });
    if (status !== 200) throw new Error(JSON.stringify(body));
    return new Directory(body.baseUrl, body.token);
  }

  async send(method: string, path: string, body?) {
    const response = await fetch(this.baseUrl + path, {
      method,
      headers: { authorization: `Bearer ${this.token}`, "content-type": "application/scim+json; charset=utf-8" },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text ? JSON.parse(text) : undefined };
  }

  /** The body of an answer that must be a success. */
  async must(method: string, path: string, body?) {
    const answer = await this.send(method, path, body);
    if (answer.status >= 300) throw new Error(`${method} ${path} gave ${answer.status}: ${answer.body?.detail}`);
    return answer.body;
  }

  patch(path: string, ...Operations) {
    return this.must("PATCH", path, { schemas: [PATCH], Operations });
  }

  /**
   * Gives the user's id, which is also their member id. An address that a member has already gives that member. To
   * sign in through an identity provider, a new person's `externalId` must be their subject there, or be left out.
   */
  async addUser(email: string, more = {}): Promise<string> {
    const user = { schemas: [`${CORE}:User`], userName: email, active: true, emails: [{ type: "work", value: email }] };
    return (await this.must("POST", "/Users", { ...user, ...more })).id;
  }

  async addGroup(displayName: string, userIds: string[] = []): Promise<string> {
    const members = userIds.map((value) => ({ value }));
    return (await this.must("POST", "/Groups", { schemas: [`${CORE}:Group`], displayName, members })).id;
  }

  join(groupId: string, ...userIds: string[]) {
    return this.patch(`/Groups/${groupId}`, { op: "Add", path: "members", value: userIds.map((value) => ({ value })) });
  }

  leave(groupId: string, userId: string) {
    return this.patch(`/Groups/${groupId}`, { op: "Remove", path: "members", value: [{ value: userId }] });
  }

  setActive(userId: string, active: boolean) {
    return this.patch(`/Users/${userId}`, { op: "Replace", path: "active", value: active ? "True" : "False" });
  }

  /** Makes `person-0` and so on, with that as their `externalId`, and deals them out to `team-0` and so on. */
  async provision({ people = 500, teams = 20, domain = "corp.example" } = {}) {
    const users = Array.from({ length: people }, (_, at) => ({
      ...{ id: "", name: `person-${at}`, email: `person-${at}@${domain}`, team: `team-${at % teams}` },
    }));
    const waiting = users.values();
    const work = async () => {
      for (const user of waiting)
        user.id = await this.addUser(user.email, { externalId: user.name, displayName: user.name });
    };
    await Promise.all(Array.from({ length: 8 }, work));
    const groups: Record<string, string> = {};
    for (const name of new Set(users.map(({ team }) => team)))
      groups[name] = await this.addGroup(
        name,
        users.filter(({ team }) => team === name).map(({ id }) => id),
      );
    return { users, groups };
  }
}
