import storage from "oidc-provider/lib/helpers/als.js";

let underWay = 0;

/**
 * oidc-provider keeps each request in an AsyncLocalStorage. Before Node 24, one that has been used makes every promise
 * of the process slower until it is disabled. Its next use enables it again.
 */
export async function withOidcContext(serve: () => Promise<void>): Promise<void> {
  underWay += 1;
  try {
    await serve();
  } finally {
    if (--underWay === 0) storage.disable();
  }
}
