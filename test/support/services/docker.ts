/** Whether testcontainers can reach an engine. The `docker` program alone proves nothing: it is only a client. */
export async function dockerRuns(): Promise<boolean> {
  const { getContainerRuntimeClient } = await import("testcontainers");
  return getContainerRuntimeClient().then(
    () => true,
    () => false,
  );
}
