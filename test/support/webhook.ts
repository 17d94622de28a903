/** A receiver on loopback. It answers with `status`, and keeps what it accepted. */
export function webhook() {
  const hook = { status: 200, tries: 0, received: [] };
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const body = await request.text();
      hook.tries++;
      if (hook.status < 300)
        hook.received.push({ body, headers: request.headers, path: new URL(request.url).pathname });
      return new Response(null, { status: hook.status, headers: { location: "/elsewhere" } });
    },
  });
  const url = `http://127.0.0.1:${server.port}/hook`;
  return Object.assign(hook, {
    url,
    config: { type: "webhook", url, timeout: "2m" },
    events: () => hook.received.map(({ body }) => JSON.parse(body)),
    [Symbol.dispose]: () => void server.stop(true),
  });
}
