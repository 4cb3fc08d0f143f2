// Puts a TCP server on loopback a little further away: what is sent to it waits for a timer of one millisecond.
import { connect, createServer } from "node:net";

createServer({ noDelay: true }, (client) => {
  const server = connect({ port: Number(process.env.TARGET), host: "127.0.0.1", noDelay: true });
  client.on("data", (chunk) => setTimeout(() => server.write(chunk), 1));
  server.pipe(client);
  client.on("error", () => {}).on("close", () => server.destroy());
  server.on("error", () => {}).on("close", () => client.destroy());
}).listen(Number(process.env.PORT), "127.0.0.1");
