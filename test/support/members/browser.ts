/** A browser with no JavaScript: it keeps cookies, follows redirects within one origin and submits forms. */
export class Browser {
  #cookies = new Map<string, { pair: string; path: string }>();
  /** The forms that it was shown, in order. */
  forms: string[] = [];

  async #send(url: URL, form?, { lost = false } = {}) {
    const cookies = [...this.#cookies.values()].filter(({ path }) => url.pathname.startsWith(path));
    // RFC 6265 §5.4: of two cookies with one name, that with the longer path comes first.
    cookies.sort((a, b) => b.path.length - a.path.length);
    const response = await fetch(url, {
      method: form ? "POST" : "GET",
      body: form && new URLSearchParams(form),
      headers: { cookie: cookies.map(({ pair }) => pair).join("; "), accept: "text/html" },
      redirect: "manual",
    });
    for (const cookie of lost ? [] : response.headers.getSetCookie()) {
      const [pair] = cookie.split(";");
      const path = /path=([^;]+)/i.exec(cookie)?.[1] ?? "/";
      const key = `${pair.split("=")[0]} ${path}`;
      if (/expires=Thu, 01 Jan 1970/.test(cookie)) this.#cookies.delete(key);
      else this.#cookies.set(key, { pair, path });
    }
    return response;
  }

  /** Stops at a page, or at a redirect to a client. */
  async open(address: string | URL, form?) {
    let url = new URL(address);
    let response = await this.#send(url, form);
    while (response.headers.has("location")) {
      const next = new URL(response.headers.get("location"), url);
      if (next.origin !== url.origin || /\/callback$|\/connections\//.test(next.pathname))
        return { url: next, left: true };
      url = next;
      response = await this.#send(url);
    }
    return { url, left: false, status: response.status, headers: response.headers, html: await response.text() };
  }

  /** Sends a form and follows at most `redirects` redirects. The answer that is then on its way is lost, cookies and all. */
  async abandon(address: string | URL, form, redirects = 0) {
    let url = new URL(address);
    for (let step = 0; step <= redirects && url.origin === new URL(address).origin; step += 1) {
      const response = await this.#send(url, step === 0 ? form : undefined, { lost: step === redirects });
      if (!response.headers.has("location")) break;
      url = new URL(response.headers.get("location"), url);
    }
  }

  /** On a slow link, the second click makes a browser drop the first. */
  async doubleClick(address: string | URL, form, redirects = 0) {
    await this.abandon(address, form, redirects);
    return this.open(address, form);
  }

  /** Signs in and consents as far as asked, and gives the URL that the client is sent. */
  async authorize(address: string | URL, { email, password }, extra = {}) {
    let page = await this.open(address);
    for (let steps = 0; !page.left; steps += 1) {
      if (page.status !== 200 || steps > 4)
        throw new Error(`Sign-in stopped with ${page.status}: ${page.html.split("<body>")[1]}`);
      const asksPassword = page.html.includes('name="password"');
      this.forms.push(asksPassword ? "password" : "consent");
      page = await this.open(page.url, asksPassword ? { email, password, ...extra } : {});
    }
    return page.url;
  }
}
